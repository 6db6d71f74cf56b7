#include "ptx/passes.h"

#include "common/primitives.h"
#include "thresholds.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft::ptx {
namespace {

uint64_t budgetFor(Instruction &access, const Loop &loop, ScalarEvolution &evolution) {
  Value *pointer = getLoadStorePointerOperand(&access);
  if (!pointer || !evolution.hasComputableLoopEvolution(evolution.getSCEV(pointer), &loop))
    return 0;
  if (pointer->getType()->getPointerAddressSpace() == AddressSpace::Local)
    return thresholds::localUnrollSize;
  const auto *array = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
  const auto bytes = array ? array->getAllocationSize(access.getDataLayout()) : std::nullopt;
  return bytes && *bytes <= thresholds::maxUnrolledArrayBytes ? thresholds::privateUnrollSize : 0;
}

} // namespace

PreservedAnalyses RequestUnrollingPass::run(Loop &loop, LoopAnalysisManager &,
                                            LoopStandardAnalysisResults &analyses, LPMUpdater &) {
  const uint64_t trips = analyses.SE.getSmallConstantTripCount(&loop);
  if (!trips || hasUnrollTransformation(&loop) != TM_Unspecified) return PreservedAnalyses::all();

  uint64_t size = 0, budget = 0;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block) {
      ++size;
      budget = std::max(budget, budgetFor(instruction, loop, analyses.SE));
    }
  if (trips * size <= budget) {
    LLVMContext &context = loop.getHeader()->getContext();
    MDNode *request = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"));
    loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, {request}));
  }
  return PreservedAnalyses::all();
}

} // namespace weft::ptx
