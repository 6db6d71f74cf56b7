#include "ptx/passes.h"

#include "common/primitives.h"
#include "thresholds.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::ptx {
namespace {

/// The accesses of a loop whose addresses differ by constants.
struct Walk {
  const SCEVAddRecExpr *address;
  SmallVector<std::pair<Use *, APInt>> uses; ///< Each with its distance from `address`.
};

class LoopWalks {
public:
  LoopWalks(Loop &loop, ScalarEvolution &evolution)
      : loop(loop), evolution(evolution), expander(evolution, "walk"),
        wide(Type::getInt64Ty(loop.getHeader()->getContext())) {}

  /// Notes an access that every iteration makes, if its address advances evenly.
  void consider(Instruction &access) {
    const auto *address = dyn_cast_or_null<SCEVAddRecExpr>(
        addressOf(dyn_cast_or_null<GetElementPtrInst>(getLoadStorePointerOperand(&access))));
    if (!address || address->getLoop() != &loop || !address->isAffine() ||
        !all_of(address->operands(), [&](const SCEV *part) {
          return expander.isSafeToExpandAt(part, loop.getLoopPreheader()->getTerminator());
        }))
      return;
    std::optional<APInt> distance;
    Walk *walk = find_if(walks, [&](const Walk &one) {
      return (distance = evolution.computeConstantDifference(address, one.address)).has_value();
    });
    if (walk == walks.end()) walk = &walks.emplace_back(address);
    walk->uses.emplace_back(&access.getOperandUse(isa<StoreInst>(access)),
                            distance.value_or(APInt(64, 0)));
  }

  bool areTooMany() const { return walks.size() > thresholds::maxWalkingPointers; }

  void rewrite() {
    BasicBlock *preheader = loop.getLoopPreheader(), *latch = loop.getLoopLatch();
    const auto expand = [&](const SCEV *value) {
      return expander.expandCodeFor(value, value->getType(), preheader->getTerminator());
    };
    for (const auto &[address, uses] : walks) {
      Value *start = expand(address->getStart()), *step = expand(address->getOperand(1));
      IRBuilder<> builder(&loop.getHeader()->front());
      PHINode *pointer = builder.CreatePHI(address->getType(), 2, "walk");
      pointer->addIncoming(start, preheader);
      builder.SetInsertPoint(latch->getTerminator());
      pointer->addIncoming(builder.CreatePtrAdd(pointer, step), latch);
      for (const auto &[use, distance] : uses) {
        builder.SetInsertPoint(cast<Instruction>(use->getUser()));
        use->set(builder.CreatePtrAdd(pointer, builder.getInt(distance)));
      }
    }
  }

private:
  /// The address of an element of a buffer whose index is an `int`, or null. LLVM itself copes
  /// with an index that is just the counter.
  const SCEV *addressOf(GetElementPtrInst *element) {
    Value *index = nullptr;
    if (!element || element->getAddressSpace() != AddressSpace::Global ||
        element->getNumIndices() != 1 || !isa<Argument>(getUnderlyingObject(element)) ||
        !match(element->getOperand(1), m_SExt(m_Value(index))) || isa<PHINode>(index))
      return nullptr;
    const SCEV *size = evolution.getSizeOfExpr(wide, element->getSourceElementType());
    return evolution.getAddExpr(evolution.getSCEV(element->getPointerOperand()),
                                evolution.getMulExpr(extend(index, 0), size));
  }

  /// The sign extension of `value`, wherever that is not poison.
  const SCEV *extend(Value *value, unsigned depth) {
    const SCEV *narrow = evolution.getSCEV(value);
    Value *a = nullptr, *b = nullptr;
    if (depth < MaxAnalysisRecursionDepth && !evolution.isLoopInvariant(narrow, &loop)) {
      if (match(value, m_NSWAdd(m_Value(a), m_Value(b))))
        return evolution.getAddExpr(extend(a, depth + 1), extend(b, depth + 1));
      if (match(value, m_NSWSub(m_Value(a), m_Value(b))))
        return evolution.getMinusSCEV(extend(a, depth + 1), extend(b, depth + 1));
      if (match(value, m_NSWMul(m_Value(a), m_Value(b))))
        return evolution.getMulExpr(extend(a, depth + 1), extend(b, depth + 1));
    }
    return evolution.getTruncateOrSignExtend(narrow, wide);
  }

  Loop &loop;
  ScalarEvolution &evolution;
  SCEVExpander expander;
  Type *wide;
  SmallVector<Walk> walks;
};

} // namespace

PreservedAnalyses inducePointers(Function &kernel, FunctionAnalysisManager &analyses) {
  analyses.invalidate(kernel, LoopSimplifyPass().run(kernel, analyses));
  const DominatorTree &dominators = analyses.getResult<DominatorTreeAnalysis>(kernel);
  for (Loop *loop : analyses.getResult<LoopAnalysis>(kernel).getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->isLoopSimplifyForm()) continue;
    LoopWalks walks(*loop, analyses.getResult<ScalarEvolutionAnalysis>(kernel));
    for (BasicBlock *block : loop->blocks())
      if (dominators.dominates(block, loop->getLoopLatch()))
        for (Instruction &access : *block)
          if (!walks.areTooMany()) walks.consider(access);
    if (!walks.areTooMany()) walks.rewrite();
  }
  return PreservedAnalyses::none();
}

} // namespace weft::ptx
