#include "workgroup/passes.h"

#include "analysis/shape_analysis.h"
#include "common/primitives.h"
#include "thresholds.h"
#include "workgroup/added_barriers.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {
namespace {

bool isMultipleOfRange(Value *value, unsigned depth = 0) {
  const auto primitive = calledPrimitive(*value);
  if (primitive) return primitive == Primitive::GlobalSize || primitive == Primitive::GroupCount;
  const auto *step = dyn_cast<Instruction>(value);
  return step && depth < 6 &&
         (step->isCast() ||
          is_contained({Instruction::Mul, Instruction::Shl, Instruction::And, Instruction::AShr},
                       step->getOpcode())) &&
         any_of(step->operands(), [&](Value *part) { return isMultipleOfRange(part, depth + 1); });
}

bool stridesOverRange(const Loop &loop) {
  const auto phis = loop.getHeader()->phis();
  return std::distance(phis.begin(), phis.end()) <= 1 + thresholds::maxGridStrideValues &&
         any_of(phis, [&](PHINode &phi) {
           return any_of(phi.incoming_values(), [&](Value *next) {
             Value *step = nullptr;
             return (match(next, m_c_Add(m_Specific(&phi), m_Value(step))) ||
                     match(next, m_GEP(m_Specific(&phi), m_Value(step)))) &&
                    isMultipleOfRange(step);
           });
         });
}

bool reachesGlobalMemory(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &access) {
    return isa<LoadInst, StoreInst>(access) &&
           getLoadStoreAddressSpace(&access) == AddressSpace::Global;
  });
}

bool isCandidate(const Loop *loop) {
  return stridesOverRange(*loop) && any_of(loop->blocks(), reachesGlobalMemory) &&
         none_of(loop->blocks(), [](const BasicBlock *block) { return any_of(*block, isBarrier); });
}

/// Work-items that return before a barrier could not be waited for after a loop.
bool barriersConverge(const Function &kernel, const Schedule &schedule) {
  return all_of(instructions(kernel), [&](const Instruction &instruction) {
    return !isBarrier(instruction) || schedule.isConvergent(*instruction.getParent());
  });
}

} // namespace

bool hasGridStrideLoops(Function &kernel, FunctionAnalysisManager &analyses) {
  return any_of(analyses.getResult<LoopAnalysis>(kernel), isCandidate);
}

bool interchangeGridStrideLoops(Function &kernel, FunctionAnalysisManager &analyses) {
  const ShapeInfo &shapes = groupShapes(kernel, analyses);
  const Schedule &schedule = shapes.schedule();
  if (!mayAddBarriers(kernel, schedule.loops(), 0) || !barriersConverge(kernel, schedule))
    return false;

  const PostDominatorTree postDominators(kernel);
  SmallPtrSet<const BasicBlock *, 4> taken;
  for (const Loop *loop : make_filter_range(schedule.loops(), isCandidate)) {
    BasicBlock *header = loop->getHeader(), *after = header;
    auto *before = loop->getLoopPreheader();
    while (!schedule.isConvergent(*before))
      before = const_cast<BasicBlock *>(schedule.parentOf(*before));
    const bool partsHere = before == loop->getLoopPreheader() || shapes.diverges(*before);
    if (!partsHere || schedule.loops().getLoopFor(before) || !taken.insert(before).second) continue;

    const bool isHeaderConvergent = schedule.isConvergent(*header);
    addBarrier(header->getFirstInsertionPt(),
               isHeaderConvergent ? BarrierKind::Convergent : BarrierKind::PerIteration);
    if (isHeaderConvergent) continue;
    while (!schedule.isConvergent(*after)) after = postDominators[after]->getIDom()->getBlock();
    addBarrier(before->getTerminator()->getIterator());
    addBarrier(after->getFirstInsertionPt());
  }
  return !taken.empty();
}

} // namespace weft
