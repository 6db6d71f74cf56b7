// The PTX pipeline, in order. docs/ptx.md describes it.

#include "ptx_pipeline.h"

#include "common/contraction.h"
#include "common/guard_division.h"
#include "common/sub_groups.h"
#include "common/wrapping_products.h"
#include "front_end.h"
#include "images/lower_images.h"
#include "optimiser.h"
#include "pipeline.h"
#include "ptx/address_spaces.h"
#include "ptx/arguments.h"
#include "ptx/atomics.h"
#include "ptx/block_copies.h"
#include "ptx/division.h"
#include "ptx/entry.h"
#include "ptx/generic_pointers.h"
#include "ptx/indices.h"
#include "ptx/initialisers.h"
#include "ptx/shared_memory.h"
#include "ptx/unrolling.h"
#include "ptx/warps.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

using namespace llvm;

namespace weft {
namespace {

/// LLVM's -O3, with the passes and the alias analysis that the target adds to it.
void runStandardPipeline(llvm::Module &module, TargetMachine &machine) {
  // A thread has no vector unit. The code generator makes the vector loads and stores.
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  PassBuilder builder(&machine, tuning);
  builder.registerLateLoopOptimizationsEPCallback([](LoopPassManager &passes, OptimizationLevel) {
    passes.addPass(ptx::RequestUnrollingPass());
  });
  // Again for the last unroller: loops shrink as the arrays in them turn into registers.
  builder.registerVectorizerStartEPCallback([](FunctionPassManager &passes, OptimizationLevel) {
    passes.addPass(createFunctionToLoopPassAdaptor(ptx::RequestUnrollingPass()));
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
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(module, modules);
}

class PtxPipeline {
public:
  PtxPipeline(llvm::Module &module, const KernelInfo &info, const Variant &variant,
              const PtxTarget &target)
      : module_(module), info_(info), variant_(variant), optimise_(wantsOptimisation(module)),
        machine_(target.createMachine(optimise_)), optimiser_(*machine_) {}

  void link() { optimiser_.removeUnused(module_); }

  void prepare() {
    ptx::placeLocalVariables(kernel(), info_);
    retargetModule(module_, *machine_);
    ptx::mapAddressSpaces(module_);
    runOnEach(GuardDivisionPass());
    runOnEach(ResolveContractionPass(/*hasFma=*/true, /*hasHalfFma=*/true));
    const auto restricted = ptx::settleAliasing(kernel(), info_, variant_);
    // The inliner's copy of a struct argument can only be dropped if it is no more aligned.
    const DataLayout layout = module_.getDataLayout();
    module_.setDataLayout(layout.getStringRepresentation() + "-a:0:8");
    pinCollectiveLoops(module_);
    optimiser_.inlineInto(kernel());
    unpinBranches(kernel());
    optimiser_.run(WrapProductsPass(), kernel());
    module_.setDataLayout(layout);
    ptx::lowerGenericPointers(kernel(), info_);
    optimiser_.run(LowerImagesPass({.alignedPixels = true}), kernel());
    for (const unsigned index : restricted) ptx::markIfOnlyRead(*kernel().getArg(index));
  }

  void enter() {
    if (info_.uses.subGroups) optimiser_.run(ptx::LowerSubGroupsPass(), kernel());
    ptx::buildEntry(kernel(), info_, variant_);
    runOnEach(ptx::ScopeAtomicsPass());
    optimiser_.removeUnused(module_);
  }

  void optimise() {
    runOnEach(ScalarizerPass());
    if (optimise_) runStandardPipeline(module_, *machine_);
    runOnEach(ScalarizerPass());
    runOnEach(ptx::RelaxDivisionPass());
    runOnEach(ptx::ExpandBlockCopiesPass());
    runOnEach(ptx::FreezeWrappingIndicesPass());
    ptx::padInitialisers(module_);
  }

  std::string emit() { return emitCode(module_, *machine_, CodeGenFileType::AssemblyFile, info_); }

private:
  Function &kernel() { return *module_.getFunction(info_.name); }

  template <class Pass> void runOnEach(const Pass &pass) {
    for (Function &function : module_)
      if (!function.isDeclaration()) optimiser_.run(pass, function);
  }

  llvm::Module &module_;
  const KernelInfo &info_;
  const Variant &variant_;
  bool optimise_;
  std::unique_ptr<TargetMachine> machine_;
  Optimiser optimiser_;
};

constexpr IrStage<PtxPipeline> irStages[] = {
    {{"linked", "the front end's IR with its built-ins"}, &PtxPipeline::link},
    {{"prepared", "inlined, in PTX's address spaces"}, &PtxPipeline::prepare},
    {{"entry", "with the launch's parameters, ids and barriers"}, &PtxPipeline::enter},
    {{"final", "optimised, as the code generator gets it"}, &PtxPipeline::optimise},
};

} // namespace

std::vector<Stage> ptxStages() { return listStages(irStages, "PTX"); }

std::string runPtxPipeline(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                           const PtxTarget &target, std::string_view lastStage) {
  PtxPipeline pipeline(module, kernel, variant, target);
  if (auto text = runStages(pipeline, irStages, module, lastStage)) return *text;
  return pipeline.emit();
}

} // namespace weft
