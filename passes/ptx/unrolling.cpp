#include "ptx/unrolling.h"

#include "common/primitives.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft::ptx {
namespace {

/// The instructions that the unrolled loop may have.
constexpr uint64_t privateBudget = 4096, localBudget = 1024;
/// Half of a thread's registers. A larger array would only be spilled again.
constexpr uint64_t largestPrivateBytes = 512;

uint64_t budgetFor(Instruction &access, const Loop &loop, ScalarEvolution &evolution) {
  Value *pointer = getLoadStorePointerOperand(&access);
  if (!pointer || !evolution.hasComputableLoopEvolution(evolution.getSCEV(pointer), &loop))
    return 0;
  if (pointer->getType()->getPointerAddressSpace() == AddressSpace::Local) return localBudget;
  const auto *array = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
  const auto bytes = array ? array->getAllocationSize(access.getDataLayout()) : std::nullopt;
  return bytes && *bytes <= largestPrivateBytes ? privateBudget : 0;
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
