#include "vectoriser/passes.h"

#include "analysis/access.h"
#include "analysis/linear_address.h"
#include "common/normal_form.h"
#include "thresholds.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <map>

using namespace llvm;

namespace weft {
namespace {

/// How far an access is moved at most, which keeps the search linear in a huge block.
constexpr unsigned maxDistance = 256;

/// A load or store of a scalar that would be gathered or scattered.
struct Element {
  Instruction *access;
  unsigned position;
  int64_t size, stride;
  LinearAddress address;
};

std::optional<Element> asElement(Instruction &instruction, unsigned position,
                                 const ShapeInfo &shapes) {
  if (!isa<LoadInst, StoreInst>(instruction) || instruction.isVolatile()) return std::nullopt;
  Type *type = getLoadStoreType(&instruction);
  const Access access = classifyAccess(instruction, shapes);
  if (type->isVectorTy() || type->isPointerTy() || !access.smallObject || access.guess ||
      !is_contained({Access::Interleaved, Access::Strided, Access::Scattered}, access.pattern))
    return std::nullopt;
  return Element{&instruction, position, type->getScalarSizeInBits() / 8, access.stride,
                 LinearAddress(getLoadStorePointerOperand(&instruction))};
}

class Merger {
public:
  explicit Merger(AAResults &aliases) : aliases_(aliases) {}

  /// Takes the elements of one block that differ only in their constant offsets.
  void merge(ArrayRef<Element> family) {
    std::map<int32_t, const Element *> byOffset;
    for (const Element &element : family) byOffset.try_emplace(element.address.constant, &element);
    const auto sorted = to_vector(make_second_range(byOffset));
    for (ArrayRef<const Element *> rest = sorted; !rest.empty();) {
      const ArrayRef<const Element *> run = rest.take_front(runLength(rest));
      if (run.size() > 1) isa<LoadInst>(run.front()->access) ? mergeLoads(run) : mergeStores(run);
      rest = rest.drop_front(run.size());
    }
  }

  /// The old accesses stay until the end, so that each later move is checked against both places.
  bool removeMerged() {
    for (const auto &[access, value] : replacements_) {
      if (value) access->replaceAllUsesWith(value);
      access->eraseFromParent();
    }
    return !replacements_.empty();
  }

private:
  static unsigned runLength(ArrayRef<const Element *> elements) {
    const Element &first = *elements.front();
    unsigned count = 1;
    while (count < elements.size() && count < thresholds::maxMergedElements &&
           (count + 1) * first.size <= thresholds::maxMergedBytes &&
           elements[count]->address.constant - first.address.constant == count * first.size)
      ++count;
    // Merge three elements only if they fill the whole stride between lanes.
    return count == 3 && first.stride != 3 * first.size ? 2 : count;
  }

  /// The run's first and last access in the block.
  static std::pair<const Element *, const Element *> endsOf(ArrayRef<const Element *> run) {
    const auto [first, last] = std::ranges::minmax(run, {}, &Element::position);
    return {first, last};
  }

  /// Whether `access` keeps its meaning when it moves past the instructions in [from, to).
  bool canPass(const Instruction &access, Instruction *from, Instruction *to) {
    const MemoryLocation place = MemoryLocation::get(&access);
    return none_of(make_range(from->getIterator(), to->getIterator()), [&](Instruction &other) {
      if (!other.mayReadOrWriteMemory()) return false;
      if (other.isAtomic() || other.isVolatile()) return true;
      const ModRefInfo effect = aliases_.getModRefInfo(&other, place);
      return isa<LoadInst>(access) ? isModSet(effect) : isModOrRefSet(effect);
    });
  }

  static Value *startOf(IRBuilderBase &builder, ArrayRef<const Element *> run,
                        const Element &anchor) {
    const int32_t distance = run.front()->address.constant - anchor.address.constant;
    Value *pointer = getLoadStorePointerOperand(anchor.access);
    return distance ? builder.CreatePtrAdd(pointer, builder.getInt64(distance)) : pointer;
  }

  static Type *typeOf(ArrayRef<const Element *> run) {
    return FixedVectorType::get(getLoadStoreType(run.front()->access), run.size());
  }

  void mergeLoads(ArrayRef<const Element *> run) {
    const auto [first, last] = endsOf(run);
    if (last->position - first->position > maxDistance) return;
    for (const Element *element : run)
      if (!canPass(*element->access, first->access, element->access)) return;

    IRBuilder<> builder(first->access);
    Value *all = builder.CreateAlignedLoad(typeOf(run), startOf(builder, run, *first),
                                           getLoadStoreAlignment(run.front()->access));
    for (const auto &[index, element] : enumerate(run))
      replacements_.emplace_back(element->access, builder.CreateExtractElement(all, index));
  }

  void mergeStores(ArrayRef<const Element *> run) {
    const auto [first, last] = endsOf(run);
    if (last->position - first->position > maxDistance) return;
    for (const Element *element : run)
      if (element != last &&
          !canPass(*element->access, element->access->getNextNode(), last->access))
        return;

    IRBuilder<> builder(last->access);
    Value *all = PoisonValue::get(typeOf(run));
    for (const auto &[index, element] : enumerate(run))
      all = builder.CreateInsertElement(all, element->access->getOperand(0), index);
    builder.CreateAlignedStore(all, startOf(builder, run, *last),
                               getLoadStoreAlignment(run.front()->access));
    for (const Element *element : run) replacements_.emplace_back(element->access, nullptr);
  }

  AAResults &aliases_;
  SmallVector<std::pair<Instruction *, Value *>> replacements_;
};

/// Unrolls the small loops in which each work-item walks along a row of its own, so that several of
/// its elements are in one iteration.
bool unrollRowWalks(Function &function, const ShapeInfo &shapes,
                    FunctionAnalysisManager &analyses) {
  SmallVector<BasicBlock *> bodies;
  for (const Loop *loop : shapes.schedule().loops().getLoopsInPreorder()) {
    BasicBlock *body = loop->getHeader();
    if (loop->getNumBlocks() == 1 && body->size() <= thresholds::maxRowWalkSize &&
        !shapes.schedule().isDivergent(*loop) && any_of(*body, [&](Instruction &instruction) {
          const auto element = asElement(instruction, 0, shapes);
          return element && element->address.advanceIn(*loop) == element->size;
        }))
      bodies.push_back(body);
  }
  if (bodies.empty()) return false;

  LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  OptimizationRemarkEmitter remarks(&function);
  for (BasicBlock *body : bodies) {
    Loop *loop = loops.getLoopFor(body);
    UnrollLoopOptions options{};
    options.Count = thresholds::maxMergedElements;
    options.Runtime =
        evolution.getSmallConstantTripMultiple(loop) % thresholds::maxMergedElements != 0;
    options.SCEVExpansionBudget = 8;
    UnrollLoop(loop, options, &loops, &evolution,
               &analyses.getResult<DominatorTreeAnalysis>(function),
               &analyses.getResult<AssumptionAnalysis>(function),
               &analyses.getResult<TargetIRAnalysis>(function), &remarks, /*PreserveLCSSA=*/true);
  }
  return true;
}

bool mergeAccesses(Function &function, const ShapeInfo &shapes, FunctionAnalysisManager &analyses) {
  std::vector<SmallVector<Element, 1>> families;
  for (BasicBlock &block : function) {
    const size_t firstOfBlock = families.size();
    for (const auto &[position, instruction] : enumerate(block)) {
      const auto element = asElement(instruction, position, shapes);
      if (!element) continue;
      auto recent = MutableArrayRef(families).drop_front(firstOfBlock).take_back(maxDistance);
      auto *family = find_if(recent, [&](ArrayRef<Element> members) {
        Instruction *known = members.front().access;
        return known->getOpcode() == element->access->getOpcode() &&
               getLoadStoreType(known) == getLoadStoreType(element->access) &&
               members.front().address.movesWith(element->address);
      });
      (family == recent.end() ? families.emplace_back() : *family).push_back(*element);
    }
  }

  Merger merger(analyses.getResult<AAManager>(function));
  for (const auto &family : families) merger.merge(family);
  return merger.removeMerged();
}

} // namespace

PreservedAnalyses mergeNeighbours(const VectorPlanner &planner) {
  PreservedAnalyses preserved = PreservedAnalyses::all();
  if (!planner.planFactor().main) return preserved;
  for (const auto improve : {unrollRowWalks, mergeAccesses}) {
    if (!improve(planner.region, planner.shapes(planner.singleVector()), planner.analyses))
      continue;
    (preserved = PreservedAnalyses::none()).preserve<NormalFormAnalysis>();
    if (!normalise(planner.region, planner.analyses)) break;
  }
  return preserved;
}

} // namespace weft
