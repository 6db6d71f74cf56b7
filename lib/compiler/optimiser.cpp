#include "optimiser.h"

#include "common/address_space_alias.h"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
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

/// LLVM 22's InstCombine merges a masked load into the select that uses it, and so moves it past
/// any stores between them. It leaves alone a load with a second use, which each has while it runs.
struct CombinePass : PassInfoMixin<CombinePass> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    SmallVector<WeakVH> marks;
    for (Instruction &instruction : instructions(function))
      if (match(&instruction, PatternMatch::m_Intrinsic<Intrinsic::masked_load>()))
        marks.emplace_back(IRBuilder<>(instruction.getNextNode())
                               .CreateCall(Intrinsic::getOrInsertDeclaration(function.getParent(),
                                                                             Intrinsic::fake_use),
                                           &instruction));
    if (marks.empty()) return InstCombinePass().run(function, analyses);

    analyses.invalidate(function, PreservedAnalyses::allInSet<CFGAnalyses>());
    InstCombinePass().run(function, analyses);
    for (Value *mark : marks)
      if (mark) cast<Instruction>(mark)->eraseFromParent();
    return PreservedAnalyses::none();
  }
};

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

} // namespace

Optimiser::Optimiser(TargetMachine &machine) {
  functions_.registerPass([] { return AddressSpaceAlias(); });
  functions_.registerPass([] {
    AAManager aliases;
    aliases.registerFunctionAnalysis<AddressSpaceAlias>();
    aliases.registerFunctionAnalysis<BasicAA>();
    aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
    return aliases;
  });

  const auto builder = std::make_shared<PassBuilder>(&machine);
  builder->registerModuleAnalyses(modules_);
  builder->registerCGSCCAnalyses(components_);
  builder->registerFunctionAnalyses(functions_);
  builder->registerLoopAnalyses(loops_);
  builder->crossRegisterProxies(loops_, functions_, components_, modules_);
  registry_ = builder;
}

void Optimiser::forget() {
  loops_.clear();
  functions_.clear();
  modules_.clear();
}

void Optimiser::inlineInto(Function &kernel) {
  Module &module = *kernel.getParent();
  for (Function &function : module) {
    if (function.isDeclaration() || &function == &kernel) continue;
    function.setLinkage(Function::InternalLinkage);
    if (!function.hasFnAttribute(Attribute::NoInline)) function.addFnAttr(Attribute::AlwaysInline);
  }
  // Callees are made small first, since each may be copied many times.
  forget();
  sequence<ModulePassManager>(
      createModuleToFunctionPassAdaptor(
          sequence(LowerExpectIntrinsicPass(), promote(), EarlyCSEPass(), SimplifyCFGPass())),
      AlwaysInlinerPass(), GlobalDCEPass(),
      createModuleToFunctionPassAdaptor(sequence(promote(), LowerConstantIntrinsicsPass())))
      .run(module, modules_);
}

void Optimiser::simplifyKernel(Function &kernel, bool keepVectors) {
  const auto splitVectors = [&] { return keepVectors ? sequence() : sequence(ScalarizerPass()); };
  run(sequence(InferAddressSpacesPass(AddressSpace::Generic), splitVectors(), EarlyCSEPass(true),
               SimplifyCFGPass(), CombinePass(), ReassociatePass(),
               eachLoop(true, LoopRotatePass(), hoist()), SimplifyCFGPass(),
               // Wider counters would double the vectors of those that vary.
               eachLoop(false, IndVarSimplifyPass(/*WidenIndVars=*/false), LoopDeletionPass(),
                        LoopFullUnrollPass(3)),
               promote(), GVNPass(GVNOptions().setPRE(false).setLoadPRE(false)),
               // Again, for the pointers that have only now left memory.
               InferAddressSpacesPass(AddressSpace::Generic), CombinePass(), DSEPass(),
               eachLoop(true, hoist()), SimplifyCFGPass(), ForwardStoresPass(), splitVectors(),
               EarlyCSEPass(), ADCEPass()),
      kernel);
}

void Optimiser::simplifyBriefly(Function &kernel) {
  run(sequence(InferAddressSpacesPass(AddressSpace::Generic), ScalarizerPass(), EarlyCSEPass(),
               SimplifyCFGPass(), ADCEPass()),
      kernel);
}

void Optimiser::promoteArrays(Function &kernel) {
  run(sequence(ADCEPass(), promote(), CombinePass(), SimplifyCFGPass()), kernel);
}

void Optimiser::removeDeadCode(Function &function) { run(ADCEPass(), function); }

void Optimiser::tidy(Function &function) {
  run(sequence(promote(), EarlyCSEPass(), ADCEPass(), SimplifyCFGPass()), function);
}

void Optimiser::simplifyLoops(Function &function) {
  run(sequence(promote(), ADCEPass(), SimplifyCFGPass(), EarlyCSEPass(true), CombinePass(),
               eachLoop(true, hoist()), eachLoop(false, IndVarSimplifyPass()), SimplifyCFGPass()),
      function);
}

void Optimiser::vectoriseWithin(Function &function) {
  run(sequence(LoopVectorizePass(), CombinePass(), SimplifyCFGPass(), SLPVectorizerPass(),
               CombinePass()),
      function);
}

void Optimiser::removeUnused(Module &module) {
  forget();
  GlobalDCEPass().run(module, modules_);
}

} // namespace weft
