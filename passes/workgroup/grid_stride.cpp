#include "workgroup/passes.h"

#include "analysis/shape_analysis.h"
#include "common/primitives.h"
#include "thresholds.h"
#include "weft/driver/choices.h"
#include "workgroup/added_barriers.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

/// How a loop goes through memory, from the least likely to gain by being moved.
enum class Walk { Other, Columns, LongStride, GridStride };

bool mentions(const SCEV *expression, std::initializer_list<Primitive> primitives) {
  return SCEVExprContains(expression, [&](const SCEV *part) {
    const auto *leaf = dyn_cast<SCEVUnknown>(part);
    return leaf && is_contained(primitives, calledPrimitive(*leaf->getValue()));
  });
}

bool mentionsId(const SCEV *expression) {
  return mentions(expression, {Primitive::GlobalId, Primitive::LocalId});
}

/// Judges a loop by what it computes, in the lowest 32 bits, where the type of a counter makes no
/// difference. The answer only guides a choice.
class WalkFinder {
public:
  WalkFinder(const Loop &loop, ScalarEvolution &evolution)
      : loop_(loop), evolution_(evolution), word_(Type::getInt32Ty(evolution.getContext())) {}

  Walk find() {
    SmallVector<Value *> addresses;
    for (BasicBlock *block : loop_.blocks())
      for (Instruction &instruction : *block) {
        if (isBarrier(instruction)) return Walk::Other;
        if (isa<LoadInst, StoreInst>(instruction) &&
            getLoadStoreAddressSpace(&instruction) == AddressSpace::Global)
          addresses.push_back(getLoadStorePointerOperand(&instruction));
      }
    const auto phis = loop_.getHeader()->phis();
    if (addresses.empty() || range_size(phis) > 1 + thresholds::maxGridStrideValues)
      return Walk::Other;
    Walk walk = Walk::Other;
    for (PHINode &phi : phis) walk = std::max(walk, walkOf(phi));
    return walk == Walk::Other && walksColumns(addresses) ? Walk::Columns : walk;
  }

private:
  /// ScalarEvolution itself moves a truncation into a sum only where that leaves one.
  const SCEV *lowBits(const SCEV *value) {
    if (const SCEV *known = lowBits_.lookup(value)) return known;
    if (value->getType()->isPointerTy()) return lowBits(evolution_.removePointerBase(value));
    const SCEV *low = evolution_.getTruncateOrZeroExtend(value, word_);
    if (isa<SCEVIntegralCastExpr, SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr>(value) &&
        evolution_.getTypeSizeInBits(value->operands().front()->getType()) >= 32) {
      SmallVector<const SCEV *> parts;
      for (const SCEV *part : value->operands()) parts.push_back(lowBits(part));
      if (const auto *series = dyn_cast<SCEVAddRecExpr>(value))
        low = evolution_.getAddRecExpr(parts, series->getLoop(), SCEV::FlagAnyWrap);
      else
        low = isa<SCEVMulExpr>(value) ? evolution_.getMulExpr(parts) : evolution_.getAddExpr(parts);
    }
    return lowBits_[value] = low;
  }
  const SCEV *lowBits(Value *value) { return lowBits(evolution_.getSCEV(value)); }

  /// How far apart neighbouring work-items are in `start`, or 0 if that is far or not known.
  static uint64_t distanceOfNeighbours(const SCEV *start) {
    if (isa<SCEVAddExpr>(start))
      return *max_element(to_vector(map_range(start->operands(), distanceOfNeighbours)));
    if (!isa<SCEVMulExpr>(start)) return isa<SCEVCastExpr>(start) && mentionsId(start);
    const auto *factor = dyn_cast<SCEVConstant>(start->operands().front());
    if (!factor || start->operands().size() > 2) return 0;
    const uint64_t distance =
        factor->getAPInt().getZExtValue() * distanceOfNeighbours(start->operands().back());
    return distance <= thresholds::maxNeighbourDistance ? distance : 0;
  }

  /// Whether neighbours start side by side, and each step may leap over many groups of them.
  static bool leaps(const SCEV *start, const SCEV *step, uint64_t shortestLeap) {
    const uint64_t distance = distanceOfNeighbours(start);
    if (!distance || mentionsId(step) || mentions(step, {Primitive::LocalSize})) return false;
    const auto *known = dyn_cast<SCEVConstant>(step);
    return !known || known->getAPInt().abs().getZExtValue() / distance >= shortestLeap;
  }

  Walk walkOf(PHINode &phi) {
    BasicBlock *before = loop_.getLoopPreheader(), *latch = loop_.getLoopLatch();
    if (!before || !latch || !evolution_.isSCEVable(phi.getType())) return Walk::Other;
    const SCEV *step =
        evolution_.getMinusSCEV(lowBits(phi.getIncomingValueForBlock(latch)), lowBits(&phi));
    if (!evolution_.isLoopInvariant(step, &loop_)) return Walk::Other;
    if (mentions(step, {Primitive::GlobalSize, Primitive::GroupCount})) return Walk::GridStride;
    const bool endsLoop = !phi.getType()->isPointerTy() && isComparedInLoop(phi, *latch);
    return endsLoop && leaps(lowBits(phi.getIncomingValueForBlock(before)), step,
                             thresholds::largestGroupStride + 1)
               ? Walk::LongStride
               : Walk::Other;
  }

  /// Whether the branch of a block that leaves the loop is decided by the counter.
  bool isComparedInLoop(PHINode &counter, BasicBlock &latch) {
    const SCEV *now = lowBits(&counter), *next = lowBits(counter.getIncomingValueForBlock(&latch));
    return any_of(loop_.blocks(), [&](BasicBlock *block) {
      auto *branch = dyn_cast<BranchInst>(block->getTerminator());
      auto *test = branch && branch->isConditional() && loop_.isLoopExiting(block)
                       ? dyn_cast<ICmpInst>(branch->getCondition())
                       : nullptr;
      return test && any_of(test->operand_values(),
                            [&](Value *side) { return is_contained({now, next}, lowBits(side)); });
    });
  }

  /// Whether every address that differs among work-items goes down a column.
  bool walksColumns(ArrayRef<Value *> addresses) {
    bool walks = false;
    for (Value *address : addresses) {
      const SCEV *offset = lowBits(address);
      const auto *series = dyn_cast<SCEVAddRecExpr>(offset);
      if (!series || series->getLoop() != &loop_) return false;
      if (!mentionsId(series)) continue;
      if (!leaps(series->getStart(), series->getStepRecurrence(evolution_),
                 thresholds::largestGroupStride / 2))
        return false;
      walks = true;
    }
    return walks;
  }

  const Loop &loop_;
  ScalarEvolution &evolution_;
  Type *word_;
  DenseMap<const SCEV *, const SCEV *> lowBits_;
};

/// By their headers, those of the outermost loops that may gain.
DenseMap<const BasicBlock *, Walk> findWalks(Function &kernel, FunctionAnalysisManager &analyses) {
  DenseMap<const BasicBlock *, Walk> walks;
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(kernel))
    if (const Walk walk =
            WalkFinder(*loop, analyses.getResult<ScalarEvolutionAnalysis>(kernel)).find();
        walk != Walk::Other)
      walks[loop->getHeader()] = walk;
  return walks;
}

/// Work-items that return before a barrier could not be waited for after a loop.
bool barriersConverge(const Function &kernel, const Schedule &schedule) {
  return all_of(instructions(kernel), [&](const Instruction &instruction) {
    return !isBarrier(instruction) || schedule.isConvergent(*instruction.getParent());
  });
}

} // namespace

bool hasGridStrideLoops(Function &kernel, FunctionAnalysisManager &analyses) {
  return !findWalks(kernel, analyses).empty();
}

void interchangeGridStrideLoops(Function &kernel, WorkItemLayout &items,
                                FunctionAnalysisManager &analyses) {
  const auto walks = findWalks(kernel, analyses);
  const ShapeInfo &shapes = groupShapes(kernel, analyses);
  const Schedule &schedule = shapes.schedule();
  if (!mayAddBarriers(kernel, schedule.loops(), 0, items.variant) ||
      !barriersConverge(kernel, schedule))
    return;

  const bool isReversed = items.variant.reversedChoices & choices::loopOrder;
  const PostDominatorTree postDominators(kernel);
  SmallPtrSet<const BasicBlock *, 4> taken;
  for (const Loop *loop : schedule.loops()) {
    const Walk walk = walks.lookup(loop->getHeader());
    if (walk == Walk::Other) continue;
    BasicBlock *header = loop->getHeader(), *after = header;
    auto *before = loop->getLoopPreheader();
    while (!schedule.isConvergent(*before))
      before = const_cast<BasicBlock *>(schedule.parentOf(*before));
    const bool partsHere = before == loop->getLoopPreheader() || shapes.diverges(*before);
    if (!partsHere || schedule.loops().getLoopFor(before) || taken.contains(before)) continue;
    if (walk != Walk::GridStride) items.doubts |= choices::loopOrder;
    if (walk == (isReversed ? Walk::LongStride : Walk::Columns)) continue;
    taken.insert(before);

    const bool isHeaderConvergent = schedule.isConvergent(*header);
    addBarrier(header->getFirstInsertionPt(),
               isHeaderConvergent ? BarrierKind::Convergent : BarrierKind::PerIteration);
    if (isHeaderConvergent) continue;
    while (!schedule.isConvergent(*after)) after = postDominators[after]->getIDom()->getBlock();
    addBarrier(before->getTerminator()->getIterator());
    addBarrier(after->getFirstInsertionPt());
  }
  items.stridesOverRange = !taken.empty();
}

} // namespace weft
