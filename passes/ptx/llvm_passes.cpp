#include "ptx/passes.h"

#include "common/busy_arrays.h"
#include "common/inlining.h"

#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace weft::ptx {

void inlineInto(Function &kernel, ModuleAnalysisManager &analyses) {
  // The inliner's copy of a struct argument can only be dropped if it is no more aligned.
  Module &module = *kernel.getParent();
  const DataLayout layout = module.getDataLayout();
  module.setDataLayout(layout.getStringRepresentation() + "-a:0:8");
  weft::inlineInto(kernel, Inlining::Usual, analyses);
  module.setDataLayout(layout);
}

void optimise(Function &kernel, TargetMachine &machine) {
  const HiddenArrays hidden(kernel);
  // A thread has no vector unit. The code generator makes the vector loads and stores.
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  PassBuilder builder(&machine, tuning);
  builder.registerLateLoopOptimizationsEPCallback(
      [](LoopPassManager &passes, OptimizationLevel) { passes.addPass(RequestUnrollingPass()); });
  // Again for the last unroller: loops shrink as the arrays in them turn into registers.
  builder.registerVectorizerStartEPCallback([](FunctionPassManager &passes, OptimizationLevel) {
    passes.addPass(createFunctionToLoopPassAdaptor(RequestUnrollingPass()));
  });
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(*kernel.getParent(), modules);
}

} // namespace weft::ptx
