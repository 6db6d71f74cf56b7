#include "common/llvm_passes.h"

#include "common/primitives.h"
#include "workarounds/workarounds.h"

#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/DeadStoreElimination.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/GVN.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopDeletion.h>
#include <llvm/Transforms/Scalar/LoopLoadElimination.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/LowerConstantIntrinsics.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Scalar/Reassociate.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

using namespace llvm;

namespace weft {
namespace {

template <class Manager = FunctionPassManager, class... Passes> Manager sequence(Passes... passes) {
  Manager manager;
  (manager.addPass(std::move(passes)), ...);
  return manager;
}

template <class... Passes> auto eachLoop(bool useMemorySsa, Passes... passes) {
  return createFunctionToLoopPassAdaptor(sequence<LoopPassManager>(std::move(passes)...),
                                         useMemorySsa);
}

SROAPass promote() { return {SROAOptions::ModifyCFG}; }

LICMPass hoist() { return {LICMOptions()}; }

/// Keeps in a register what one iteration stores and the next loads, as in `a[i] += a[i - 1]`.
struct ForwardStoresPass : PassInfoMixin<ForwardStoresPass> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    // Otherwise LLVM would copy loops, behind tests for overlap on which work-items may diverge.
    function.addFnAttr(Attribute::OptimizeForSize);
    const PreservedAnalyses preserved = LoopLoadEliminationPass().run(function, analyses);
    function.removeFnAttr(Attribute::OptimizeForSize);
    return preserved;
  }
};

/// The loops over work-items and groups already count in 64 bits, and LLVM would spend a tenth of a
/// short kernel's build on proving what else is known of them.
struct WidenCountersPass : PassInfoMixin<WidenCountersPass> {
  static PreservedAnalyses run(Loop &loop, LoopAnalysisManager &analyses,
                               LoopStandardAnalysisResults &results, LPMUpdater &updater) {
    const auto isWord = [](const PHINode &phi) { return phi.getType()->isIntegerTy(64); };
    if (all_of(loop.getHeader()->phis(), isWord)) return PreservedAnalyses::all();
    return IndVarSimplifyPass().run(loop, analyses, results, updater);
  }
};

} // namespace

void tidyBeforeInlining(Module &module, bool isQuick, ModuleAnalysisManager &analyses) {
  sequence<ModulePassManager>(
      GlobalDCEPass(),
      createModuleToFunctionPassAdaptor(isQuick ? sequence(LowerExpectIntrinsicPass(), promote())
                                                : sequence(LowerExpectIntrinsicPass(), promote(),
                                                           EarlyCSEPass(), SimplifyCFGPass())))
      .run(module, analyses);
}

void inlineMarked(Module &module, ModuleAnalysisManager &analyses) {
  sequence<ModulePassManager>(
      AlwaysInlinerPass(), GlobalDCEPass(),
      createModuleToFunctionPassAdaptor(sequence(promote(), LowerConstantIntrinsicsPass())))
      .run(module, analyses);
}

FunctionPassManager kernelSimplification(bool keepVectors) {
  const auto splitVectors = [&] { return keepVectors ? sequence() : sequence(ScalarizerPass()); };
  return sequence(InferAddressSpacesPass(AddressSpace::Generic), splitVectors(), EarlyCSEPass(true),
                  SimplifyCFGPass(), CombinePass(), ReassociatePass(),
                  eachLoop(true, LoopRotatePass(), hoist()), SimplifyCFGPass(),
                  // Widening an induction variable that varies would double its vector registers.
                  eachLoop(false, IndVarSimplifyPass(/*WidenIndVars=*/false), LoopDeletionPass(),
                           LoopFullUnrollPass(3)),
                  promote(), GVNPass(GVNOptions().setPRE(false).setLoadPRE(false)),
                  // Again, for the pointers that have just been promoted to registers.
                  InferAddressSpacesPass(AddressSpace::Generic), CombinePass(), DSEPass(),
                  eachLoop(true, hoist()), SimplifyCFGPass(), ForwardStoresPass(), splitVectors(),
                  EarlyCSEPass(), ADCEPass());
}

FunctionPassManager arrayPromotion() {
  return sequence(ADCEPass(), promote(), CombinePass(), SimplifyCFGPass());
}

FunctionPassManager tidying() {
  return sequence(promote(), EarlyCSEPass(), ADCEPass(), SimplifyCFGPass());
}

FunctionPassManager loopSimplification() {
  return sequence(promote(), ADCEPass(), SimplifyCFGPass(), EarlyCSEPass(true), CombinePass(),
                  eachLoop(true, hoist()), eachLoop(false, WidenCountersPass()), SimplifyCFGPass());
}

FunctionPassManager innerVectorisation() {
  return sequence(LoopVectorizePass(), CombinePass(), SimplifyCFGPass(), SLPVectorizerPass(),
                  CombinePass());
}

void removeUnused(Module &module, ModuleAnalysisManager &analyses) {
  GlobalDCEPass().run(module, analyses);
}

} // namespace weft
