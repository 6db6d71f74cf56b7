// The CPU pipeline, in order. docs/architecture.md follows a kernel through it.

#include "cpu_pipeline.h"

#include "checks/add_checks.h"
#include "common/contraction.h"
#include "common/facts.h"
#include "common/guard_division.h"
#include "common/sub_groups.h"
#include "common/wrapping_products.h"
#include "cpu/arguments.h"
#include "cpu/choose_steps.h"
#include "cpu/generic_pointers.h"
#include "cpu/group_loops.h"
#include "cpu/huge_kernels.h"
#include "cpu/launch_facts.h"
#include "cpu/loop_order.h"
#include "cpu/lower_halves.h"
#include "cpu/masked_stores.h"
#include "cpu/private_memory.h"
#include "cpu/relax_memory.h"
#include "cpu/short_arrays.h"
#include "cpu/short_products.h"
#include "cpu/shuffles.h"
#include "cpu/sub_groups.h"
#include "cpu_instruments.h"
#include "debug/loud_poison.h"
#include "front_end.h"
#include "images/lower_images.h"
#include "optimiser.h"
#include "pipeline.h"
#include "vectoriser/batch_chains.h"
#include "vectoriser/packing.h"
#include "vectoriser/widen_masks.h"
#include "verification/perturb.h"
#include "weft/sub_groups.h"

using namespace llvm;

namespace weft {
namespace {

class CpuPipeline {
public:
  CpuPipeline(llvm::Module &module, const KernelInfo &info, const Variant &variant,
              const CpuTarget &target, bool explains)
      : module_(module), info_(info), variant_(variant), target_(target),
        instruments_(*module.getFunction(info.name), info, variant, explains),
        optimise_(wantsOptimisation(module) && !instruments_.wantsVariables() &&
                  !variant.reference),
        machine_(target.createMachine(optimise_)), optimiser_(*machine_),
        function_(module.getFunction(info.name)), items_{variant} {}

  void link() { optimiser_.removeUnused(module_); }

  void prepare() {
    target_.retarget(module_, *machine_);
    if (variant_.perturbed) perturb(module_, info_);
    for (Function &function : module_) {
      if (function.isDeclaration()) continue;
      optimiser_.run(GuardDivisionPass(), function);
      optimiser_.run(ResolveContractionPass(target_.hasFma), function);
    }
    prepareArguments(*function_, info_, items_.variant);
    instruments_.beforeInlining(*function_, optimiser_.analyses());
    forgetAddressClaims(module_);
    pinCollectiveLoops(module_);
    optimiser_.inlineInto(*function_);
    optimiser_.run(WrapProductsPass(), *function_);
    lowerGenericPointers(*function_);
    const ImageOptions images{.hasFma = target_.hasFma, .smallImages = items_.variant.smallBuffers};
    optimiser_.run(LowerImagesPass(images), *function_);
    optimiser_.run(FoldLaunchFactsPass(items_.variant), *function_);
    if (info_.uses.subGroups)
      lineUpSubGroups(*function_, subGroupWidth(info_, TargetKind::Cpu), items_);
    // Unrolling and hoisting would multiply the tests that checked code keeps across barriers.
    if (!optimise_ || (variant_.checked && !info_.uses.subGroups)) return;
    // Private arrays are worth the time, as unrolling may move them into registers.
    if (hasManyBranches(*function_) && none_of(function_->getEntryBlock(), IsaPred<AllocaInst>)) {
      optimiser_.simplifyBriefly(*function_);
      if (hasManyBranches(*function_)) return;
    }
    const bool keepVectors =
        prefersWholeVectors(*function_, items_.variant, isHuge(*function_), optimiser_.analyses());
    optimiser_.simplifyKernel(*function_, keepVectors);
    if (!isHuge(*function_) && sweepShortArrays(*function_, optimiser_.analyses()))
      optimiser_.promoteArrays(*function_);
  }

  void cut() {
    items_.isHuge = isHuge(*function_) && !instruments_.wantsVariables();
    if (items_.isHuge && !info_.uses.subGroups) cutIntoPieces(*function_, optimiser_.analyses());
    const bool mayReorder =
        optimise_ && !info_.uses.subGroups && !items_.isHuge && !instruments_.keepsOrder();
    if (mayReorder)
      items_.order = chooseDimensionOrder(*function_, items_.variant, optimiser_.analyses());
    const bool strides = mayReorder && pauseGridStrideLoops(*function_, optimiser_.analyses());
    placePrivateMemory(*function_, items_);
    graph_ = cutAtBarriers(*function_, items_, optimiser_.analyses());
    graph_.stridesOverRange = strides;
    for (const Region &region : graph_.regions) {
      optimiser_.tidy(*region.main.function);
      // Only now is it settled which regions call a sub-group function.
      if (info_.uses.subGroups) lowerSubGroupLanes(*region.main.function, items_);
      unpinBranches(*region.main.function);
    }
    instruments_.afterCutting(graph_);
  }

  void vectorise() {
    const bool mayWiden = optimise_ && !instruments_.keepsOrder();
    for (Region &region : graph_.regions) {
      // A sub-group is a vector, whatever the options say.
      if (!mayWiden && !hasCollectives(*region.main.function)) continue;
      optimiser_.forget();
      vectoriseRegion(region, items_, optimiser_.analyses());
    }
  }

  void wrap() {
    function_ = &buildGroupLoops(*function_, graph_, info_, variant_);
    for (Function *function : kernelCode()) {
      if (module_.getModuleFlag(loudPoisonFlag)) optimiser_.run(LoudPoisonPass(), *function);
      optimiser_.run(RelaxMemoryPass(), *function);
      instruments_.afterWrapping(*function, optimiser_.analyses());
    }
  }

  void finish() {
    const auto isScalar = [](const Region &region) { return region.main.step.isScalar(); };
    for (Function *function : kernelCode()) {
      if (optimise_) {
        isHurried(*function) ? optimiser_.tidy(*function) : optimiser_.simplifyLoops(*function);
        if (!items_.isHuge && !instruments_.keepsOrder() && any_of(graph_.regions, isScalar))
          optimiser_.vectoriseWithin(*function);
        optimiser_.run(WidenMasksPass(), *function);
        optimiser_.removeDeadCode(*function);
        optimiser_.run(BatchChainsPass(), *function);
      } else {
        optimiser_.tidy(*function);
      }
      optimiser_.run(LowerHalvesPass(target_.convertsHalves()), *function);
      optimiser_.run(SplitLongBlocksPass(), *function);
      optimiser_.run(GuardMaskedStoresPass(), *function);
      optimiser_.run(GuardShufflesPass(), *function);
      optimiser_.run(GuardShortProductsPass(), *function);
      if (isHurried(*function)) function->addFnAttr(Attribute::OptimizeNone);
    }
    instruments_.atEnd(*function_);
    optimiser_.removeUnused(module_);
  }

  std::string explanation() const { return instruments_.explanation(); }

  std::string emit(CodeGenFileType type) { return emitCode(module_, *machine_, type, info_); }

private:
  /// The function with the loops, and the pieces of a huge kernel.
  SmallVector<Function *> kernelCode() const {
    SmallVector<Function *> code{function_};
    for (Function &function : module_)
      if (isPiece(function)) code.push_back(&function);
    return code;
  }

  llvm::Module &module_;
  const KernelInfo &info_;
  const Variant &variant_;
  const CpuTarget &target_;
  CpuInstruments instruments_;
  bool optimise_;
  std::unique_ptr<TargetMachine> machine_;
  Optimiser optimiser_;
  Function *function_; ///< The kernel, and later its loops.
  ItemNumbering items_;
  RegionGraph graph_;
};

constexpr IrStage<CpuPipeline> irStages[] = {
    {{"linked", "the front end's IR with its built-ins"}, &CpuPipeline::link},
    {{"prepared", "one work-item, inlined and optimised for the launch"}, &CpuPipeline::prepare},
    {{"regions", "cut at barriers"}, &CpuPipeline::cut},
    {{"vectorised", "each region widened across work-items"}, &CpuPipeline::vectorise},
    {{"loops", "wrapped in work-item and work-group loops"}, &CpuPipeline::wrap},
    {{"final", "as the code generator gets it"}, &CpuPipeline::finish},
};

} // namespace

std::vector<Stage> cpuStages() { return listStages(irStages, "assembly"); }

std::string runCpuPipeline(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                           const CpuTarget &target, std::string_view lastStage) {
  std::optional<KernelInfo> checked;
  if (variant.checked) checked = addCheckArgument(module, kernel);
  const bool explains = lastStage == explanationStage;
  CpuPipeline pipeline(module, checked ? *checked : kernel, variant, target, explains);
  if (explains) {
    runStages(pipeline, irStages, module, "vectorised");
    return pipeline.explanation();
  }
  if (auto text = runStages(pipeline, irStages, module, lastStage)) return *text;
  return pipeline.emit(lastStage.empty() ? CodeGenFileType::ObjectFile
                                         : CodeGenFileType::AssemblyFile);
}

} // namespace weft
