// Every pass, with what it needs and leaves. `lib/compiler/targets/{cpu,ptx}.cpp` have the order.

#include "registry.h"

#include "checks/add_checks.h"
#include "checks/verbatim.h"
#include "common/arithmetic.h"
#include "common/call_graph.h"
#include "common/facts.h"
#include "common/inlining.h"
#include "common/llvm_passes.h"
#include "common/retarget.h"
#include "common/sub_groups.h"
#include "cpu/passes.h"
#include "debug/loud_poison.h"
#include "debug/passes.h"
#include "images/passes.h"
#include "ptx/passes.h"
#include "vectoriser/passes.h"
#include "weft/driver/choices.h"
#include "weft/support/error.h"
#include "workarounds/workarounds.h"
#include "workgroup/huge_kernels.h"
#include "workgroup/passes.h"

#include <llvm/Transforms/Scalar/Scalarizer.h>

using namespace llvm;

namespace weft {
namespace {

using enum Invariant;

// The actions of the table below, whose function is `f` and whose compilation is `c`.
#define ON(...) []([[maybe_unused]] Function &f, [[maybe_unused]] Compilation &c) { __VA_ARGS__; }
#define WHEN(...) ON(return bool(__VA_ARGS__))
#define RUN(...) ON(return __VA_ARGS__)
#define REWRITE(...) ON(__VA_ARGS__; return PreservedAnalyses::none())
// Some of LLVM's own passes make small changes and yet claim to preserve all.
#define RUN_LLVM(...) REWRITE((__VA_ARGS__).run(f, c.analyses))
#define DECIDE(...) ON(__VA_ARGS__; return PreservedAnalyses::all())

/// For a pass that replaces the kernel by one with other arguments.
void redescribe(Compilation &c, std::optional<KernelInfo> info) {
  if (info) c.info = std::move(*info);
  c.kernel = c.module.getFunction(c.info.name);
}

/// Unrolling and hoisting would multiply the tests that checked code keeps across barriers.
bool maySimplify(const Compilation &c) {
  return c.options.optimises && (!c.variant.checked || c.info.uses.subGroups);
}

/// Private arrays are worth the full time, as unrolling may move them into registers.
bool isTooBranchy(const Function &kernel) {
  return hasManyBranches(kernel) && none_of(kernel.getEntryBlock(), IsaPred<AllocaInst>);
}

Inlining inliningFor(const Compilation &c) {
  if (c.variant.quick) return Inlining::Least;
  return c.debugInfo ? Inlining::All : Inlining::Usual;
}

bool hasFewItems(const Compilation &c) { return c.variant.reversedChoices & choices::anyWidening; }

bool mayReorder(const Compilation &c) {
  return c.options.optimises && !hasFewItems(c) && !c.keepsOrder() && !c.info.uses.subGroups &&
         !c.items.isHuge;
}

/// Why the options leave a region scalar. One with sub-group functions is widened regardless.
std::optional<Reason> forbiddenWidening(const Compilation &c) {
  if (c.variant.checked) return Reason::Checked;
  if (c.options.keepsVariables) return Reason::Debugged;
  if (!c.options.optimises) return Reason::NotOptimised;
  if (c.isDisabled("widen")) return Reason::Disabled;
  if (hasFewItems(c)) return Reason::FewItems;
  return std::nullopt;
}

bool mayWiden(Function &, Compilation &c) {
  return !c.region->hasCollectives && !forbiddenWidening(c);
}

VectorPlanner planner(Function &region, Compilation &c) {
  return {region, c.items.variant, c.items.order, c.items.isHuge, c.analyses};
}

void classifySizes(Compilation &c) {
  // Quick code is linear in time as it is.
  c.items.isHuge = isHuge(*c.kernel) && !c.options.keepsVariables && !c.variant.quick;
  for (Function &function : c.module)
    if (isSubroutine(function) && isHuge(function)) requestFastCodeGen(function);
}

void wrapRegions(Compilation &c) {
  c.hasScalarRegion =
      any_of(c.graph.regions, [](const Region &region) { return region.main.step.isScalar(); });
  if (any_of(c.module, [](const Function &code) {
        return code.getIntrinsicID() == Intrinsic::masked_gather && !code.use_empty();
      }))
    c.graph.items.doubts |= choices::gathers;
  c.kernel = &buildGroupLoops(*c.kernel, std::exchange(c.graph, {}), c.info, c.variant);
}

// clang-format off
constexpr RegisteredPass passes[] = {
  // For every target.
  {.name = "bind-images", .description = "Turns image and sampler arguments into ordinary ones",
   .unit = Unit::Module, .needs = NotInlined,
   .run = REWRITE(redescribe(c, bindImages(c.module, c.info, c.variant)))},
  {.name = "remove-unused", .description = "Removes the functions and variables that nothing uses",
   .unit = Unit::Module, .run = REWRITE(removeUnused(c.module, c.moduleAnalyses))},
  {.name = "retarget", .description = "Gives the module the target's triple and layout",
   .unit = Unit::Module, .needs = NotInlined,
   .run = REWRITE(retarget(c.module, c.machine, c.options.tuning))},
  {.name = "safe-division", .description = "Keeps integer division from trapping",
   .unit = Unit::Function, .needs = NotInlined, .run = RUN(makeDivisionSafe(f))},
  {.name = "safe-conversions",
   .description = "Makes a conversion to an integer that cannot hold it give some number",
   .unit = Unit::Function, .needs = NotInlined, .run = RUN(freezeConversions(f))},
  {.name = "pin-collective-loops",
   .description = "Keeps the shape of loops that call sub-group functions",
   .unit = Unit::Module, .needs = NotInlined, .run = REWRITE(pinCollectiveLoops(c.module))},
  {.name = "unpin-branches", .description = "Removes the marks that kept the shape of those loops",
   .needs = Inlined, .run = REWRITE(unpinBranches(f))},
  {.name = "wrap-products", .description = "Lets signed hashes wrap",
   .needs = Inlined | NotSimplified, .run = RUN(wrapProducts(f))},

  // One work-item on a CPU.
  {.name = "contraction", .description = "Decides which products and sums are fused",
   .unit = Unit::Function, .needs = NotInlined,
   .run = RUN(resolveContraction(f, c.hasFeature("+fma"), /*hasHalfFma=*/false))},
  {.name = "narrow-conversions", .description = "Converts to char and short by way of int",
   .unit = Unit::Function, .needs = NotInlined, .run = RUN(widenConversions(f))},
  {.name = "arguments", .description = "Applies what the launch knows of the arguments",
   .unit = Unit::Module, .needs = NotInlined,
   .run = REWRITE(prepareArguments(f, c.info, c.variant))},
  {.name = "forget-address-claims", .description = "Drops what the source claims of alignment",
   .unit = Unit::Module, .needs = NotInlined, .run = REWRITE(forgetAddressClaims(c.module))},
  {.name = "inline", .description = "Inlines calls, or makes subroutines of their functions",
   .unit = Unit::Module, .gives = Inlined, .ends = NotInlined,
   .run = REWRITE(inlineInto(f, inliningFor(c), c.moduleAnalyses))},
  {.name = "generic-pointers", .description = "Answers to_local and its kin",
   .unit = Unit::Kernel, .needs = Inlined | NotSimplified, .gives = SpacesResolved,
   .run = REWRITE(lowerGenericPointers(f))},
  {.name = "lower-images", .description = "Turns image functions into loads and stores",
   .unit = Unit::Kernel, .needs = Inlined, .gives = ImagesLowered,
   .run = RUN(lowerImages(f, {.hasFma = c.hasFeature("+fma"),
                   .smallImages = c.variant.smallBuffers}))},
  {.name = "launch-facts", .description = "Applies what the launch knows of the range",
   .unit = Unit::Kernel, .needs = Inlined, .gives = ConstantDimensions,
   .run = RUN(foldLaunchFacts(f, c.variant))},
  {.name = "sub-groups", .description = "Lays each sub-group along dimension 0",
   .unit = Unit::Kernel, .needs = ConstantDimensions, .applies = WHEN(c.info.uses.subGroups),
   .run = REWRITE(lineUpSubGroups(f, c.info.subGroupSize, c.items))},
  {.name = "whole-vectors", .description = "Decides whether the source's vectors stay whole",
   .isOptional = true, .needs = ConstantDimensions,
   .applies = WHEN(maySimplify(c) && !isTooBranchy(f)),
   .run = DECIDE(if (hasFewItems(c) ||
                     prefersWholeVectors(f, c.items.variant, isHuge(f), c.analyses))
                   c.withWholeVectors.insert(&f))},
  {.name = "simplify", .description = "LLVM's optimisation of one work-item",
   .isOptional = true, .needs = Inlined | Simplifiable, .ends = NotSimplified,
   .applies = WHEN(maySimplify(c) && !isTooBranchy(f)),
   .run = RUN_LLVM(kernelSimplification(c.withWholeVectors.contains(&f)))},
  {.name = "short-arrays",
   .description = "Turns a divergent index into a short private array into selects",
   .unit = Unit::Kernel, .isOptional = true,
   .needs = ConstantDimensions | Simplifiable | NormalForm,
   .applies = WHEN(maySimplify(c) && !hasFewItems(c) && !isHuge(f) &&
                   hasShortArrays(f, c.analyses)),
   .run = REWRITE(selectFromShortArrays(f, c.analyses))},

  // Regions.
  {.name = "classify-size", .description = "Decides whether build time matters more than speed",
   .unit = Unit::Kernel, .run = REWRITE(classifySizes(c))},
  {.name = "retry-loops",
   .description = "Makes subroutines of compare-and-swap loops, which lanes then call in turn",
   .unit = Unit::Module, .isOptional = true, .needs = ConstantDimensions | PrivateOnStack,
   .applies = WHEN(c.info.uses.synchronisation && mayReorder(c) && !forbiddenWidening(c) &&
                   !c.debugInfo && hasRetryLoops(f, c.analyses)),
   .run = REWRITE(outlineRetryLoops(f, c.analyses))},
  {.name = "narrow-counters", .description = "Counts in 32 bits where only those are read",
   .unit = Unit::Kernel, .isOptional = true, .needs = ConstantDimensions,
   .applies = WHEN(c.options.optimises && c.info.uses.loops && !c.items.isHuge),
   .run = RUN(narrowCounters(f, c.analyses))},
  {.name = "pieces", .description = "Adds barriers that cut a huge kernel into pieces",
   .unit = Unit::Kernel, .isOptional = true,
   .needs = ConstantDimensions | PrivateOnStack | NormalForm,
   .applies = WHEN(c.items.isHuge && !c.info.uses.subGroups),
   .run = REWRITE(cutIntoPieces(f, c.analyses))},
  {.name = "dimension-order", .description = "Decides along which dimension the lanes run",
   .unit = Unit::Kernel, .isOptional = true, .needs = ConstantDimensions | NormalForm,
   .applies = WHEN(mayReorder(c) && !otherDimensionOrders(f, c.items.variant).empty()),
   .run = DECIDE(c.items.order = chooseDimensionOrder(f, c.items.variant, c.analyses))},
  {.name = "grid-stride", .description = "Moves grid-stride loops outside the work-item loops",
   .unit = Unit::Kernel, .isOptional = true,
   .needs = ConstantDimensions | PrivateOnStack | NormalForm,
   .applies = WHEN(mayReorder(c) && hasGridStrideLoops(f, c.analyses)),
   .run = REWRITE(interchangeGridStrideLoops(f, c.items, c.analyses))},
  {.name = "call-frames",
   .description = "Moves the variables of subroutines from the stack to scratch memory",
   .unit = Unit::Module, .needs = ConstantDimensions | PrivateOnStack,
   .applies = WHEN(any_of(c.module, isSubroutine)),
   .run = REWRITE(removeUnused(c.module, c.moduleAnalyses); placeCallFrames(f, c.items))},
  {.name = "private-memory",
   .description = "Moves private arrays from the stack to scratch memory",
   .unit = Unit::Kernel, .needs = ConstantDimensions, .gives = NoAllocas, .ends = PrivateOnStack,
   .run = REWRITE(placePrivateMemory(f, c.items))},
  {.name = "regions", .description = "Cuts the kernel at its barriers",
   .unit = Unit::Module, .needs = SpacesResolved | ImagesLowered | NoAllocas, .gives = Regions,
   .ends = NoAllocas, .run = REWRITE(c.graph = formRegions(f, c.items, c.analyses))},
  {.name = "tidy-regions", .description = "Removes what the cut left redundant",
   .needs = Regions | Simplifiable, .applies = WHEN(!c.variant.quick && !isSubroutine(f)),
   .run = RUN_LLVM(tidying())},
  {.name = "sub-group-lanes", .description = "Gives each work-item its place in its sub-group",
   .unit = Unit::Region, .needs = Regions, .applies = WHEN(c.info.uses.subGroups),
   .run = REWRITE(c.region->hasCollectives = hasCollectives(f); lowerSubGroupLanes(f, c.items))},

  // The vectoriser.
  {.name = "waiting-loops", .description = "Lets the lanes of a sub-group take turns at a lock",
   .unit = Unit::Region, .needs = Regions, .applies = WHEN(c.region->hasCollectives),
   .run = REWRITE(prepareForLockStep(f, c.analyses))},
  {.name = "prepare-subroutines", .description = "Puts subroutines into normal form, to be widened",
   .isOptional = true, .needs = Regions | NormalForm,
   .applies = WHEN(isSubroutine(f) && !usesFastCodeGen(f) && !forbiddenWidening(c)),
   .run = DECIDE()},
  {.name = "merge-neighbours",
   .description = "Merges a work-item's adjacent accesses into short vectors",
   .unit = Unit::Region, .isOptional = true, .needs = Regions | NormalForm, .applies = mayWiden,
   .run = RUN(mergeNeighbours(planner(f, c)))},
  {.name = "plan-factor", .description = "Decides whether to vectorise, and by what factor",
   .unit = Unit::Region, .needs = Regions | NormalForm, .gives = Planned, .applies = mayWiden,
   .run = DECIDE(c.region->plan = planner(f, c).planFactor();
                 c.graph.items.doubts |= c.region->plan.doubts)},
  {.name = "plan-sub-groups", .description = "Decides on a step of one sub-group",
   .unit = Unit::Region, .needs = Planned | NormalForm, .applies = WHEN(c.region->hasCollectives),
   .run = DECIDE(c.region->plan = planner(f, c).planSubGroups(c.items.subGroupWidth))},
  {.name = "plan-interleave", .description = "Decides how many vectors and rows run together",
   .unit = Unit::Region, .isOptional = true, .needs = Planned, .applies = mayWiden,
   .run = DECIDE(planner(f, c).planInterleave(c.region->plan))},
  {.name = "plan-guards", .description = "Decides which branches are tested once for a whole step",
   .unit = Unit::Region, .isOptional = true, .needs = Planned,
   .run = DECIDE(planner(f, c).planGuards(c.region->plan))},
  {.name = "plan-layouts", .description = "Decides which of the source's vectors stay packed",
   .unit = Unit::Region, .isOptional = true, .needs = Planned,
   .run = DECIDE(planner(f, c).planLayouts(c.region->plan))},
  {.name = "widen-sub-groups",
   .description = "Carries out the plan of a region with sub-group functions",
   .unit = Unit::Region, .needs = Planned, .gives = NoCollectives,
   .applies = WHEN(c.region->hasCollectives),
   .run = REWRITE(widenRegion(*c.region, c.items.variant, c.analyses))},
  {.name = "widen", .description = "Carries out the plan of any other region",
   .unit = Unit::Region, .isOptional = true, .needs = Planned, .ends = Planned,
   .applies = WHEN(!c.region->hasCollectives && c.region->plan.main),
   .run = REWRITE(widenRegion(*c.region, c.items.variant, c.analyses))},

  // A whole group on a CPU.
  {.name = "group-loops", .description = "Wraps the regions in loops over work-items and groups",
   .unit = Unit::Module, .needs = Regions | NoCollectives, .gives = NoPrimitives, .ends = Regions,
   .run = REWRITE(wrapRegions(c))},
  {.name = "relax-memory", .description = "Makes atomics on local memory plain",
   .needs = NoPrimitives, .run = RUN(relaxMemory(f))},
  {.name = "idle-updates", .description = "Skips atomic updates that would change nothing",
   .isOptional = true, .needs = NoPrimitives,
   .applies = WHEN(c.options.optimises && c.info.uses.synchronisation && !c.variant.checked),
   .run = RUN(skipIdleUpdates(f))},
  {.name = "tidy-loops", .description = "LLVM's least clean-up, for loops that are not optimised",
   .needs = NoPrimitives | Simplifiable,
   .applies = WHEN(!c.variant.quick &&
                   (!c.options.optimises || usesFastCodeGen(f) || c.isDisabled("simplify-loops"))),
   .run = RUN_LLVM(tidying())},
  {.name = "simplify-loops", .description = "LLVM's optimisation of the work-item loops",
   .isOptional = true, .needs = NoPrimitives | Simplifiable,
   .applies = WHEN(c.options.optimises && !usesFastCodeGen(f)),
   .run = RUN_LLVM(loopSimplification())},
  {.name = "vectorise-within",
   .description = "LLVM's loop and SLP vectorisers, if a region is scalar",
   .isOptional = true, .needs = NoPrimitives | Simplifiable,
   .applies = WHEN(c.options.optimises && !c.keepsOrder() && !c.items.isHuge && c.hasScalarRegion &&
                   !usesFastCodeGen(f)),
   .run = RUN_LLVM(innerVectorisation())},
  {.name = "widen-masks",
   .description = "Keeps masks in 32-bit lanes, where there are no mask registers",
   .isOptional = true, .needs = NoPrimitives, .ends = Simplifiable,
   .applies = WHEN(c.options.optimises), .run = RUN(widenMasks(f, c.analyses))},
  {.name = "batch-chains", .description = "Runs independent chains of arithmetic a few at a time",
   .isOptional = true, .needs = NoPrimitives, .ends = Simplifiable,
   .applies = WHEN(c.options.optimises), .run = RUN(batchChains(f, c.analyses))},
  {.name = "lower-halves", .description = "Does arithmetic on half in float",
   .ends = Simplifiable, .run = RUN(lowerHalves(f, c.hasFeature("+f16c")))},
  {.name = "outline-loops",
   .description = "Makes functions of a long kernel's loops, to be generated in parallel",
   .unit = Unit::Module, .isOptional = true, .needs = NoPrimitives, .ends = Simplifiable,
   .applies = WHEN(c.options.optimises && !c.debugInfo && !c.items.isHuge && !c.variant.checked),
   .run = REWRITE(outlineLoops(f))},
  {.name = "split-long-blocks", .description = "Splits blocks that would slow the code generator",
   .isOptional = true, .ends = Simplifiable, .run = RUN(splitLongBlocks(f))},
  {.name = "fast-code-generation",
   .description = "Asks for LLVM's quickest code generator, for pieces without loops",
   .ends = Simplifiable, .applies = WHEN(usesFastCodeGen(f)),
   .run = REWRITE(f.addFnAttr(Attribute::OptimizeNone))},

  // Checked mode, debugging, explanations and tests.
  {.name = "check-argument", .description = "Adds the argument through which checked code reports",
   .unit = Unit::Module, .needs = NotInlined, .applies = WHEN(c.variant.checked),
   .run = REWRITE(redescribe(c, addCheckArgument(c.module, c.info)))},
  {.name = "source-lines", .description = "Prepares source lines for checks, explanations and gdb",
   .unit = Unit::Module, .needs = NotInlined, .applies = WHEN(f.getSubprogram()),
   .run = REWRITE(prepareLines(c))},
  {.name = "perturb",
   .description = "Takes other choices where OpenCL leaves them open, for --verify",
   .unit = Unit::Module, .needs = NotInlined, .applies = WHEN(c.variant.perturbed),
   .run = REWRITE(perturb(c.module, c.info))},
  {.name = "inline-verbatim", .description = "Inlines without optimising, for checks and gdb",
   .unit = Unit::Module, .needs = NotInlined,
   .applies = WHEN(c.variant.checked || (c.debugInfo && c.options.keepsVariables)),
   .run = REWRITE(inlineVerbatim(f, c.analyses))},
  {.name = "keep-variables", .description = "Keeps variables in memory, for gdb",
   .unit = Unit::Module, .needs = NotInlined,
   .applies = WHEN(c.debugInfo && c.options.keepsVariables),
   .run = REWRITE(c.debugInfo->keepVariables(f, c.info.uses.groups))},
  {.name = "add-checks", .description = "Adds the tests of checked mode, as calls",
   .unit = Unit::Module, .needs = NotInlined,
   .applies = WHEN(c.variant.checked && !c.options.explains),
   .run = REWRITE(addChecks(f, c.info, c.analyses))},
  {.name = "keep-only-lines",
   .description = "Drops the debug information that later passes cannot carry",
   .unit = Unit::Module, .needs = NotInlined,
   .applies = WHEN(c.module.getNamedMetadata("llvm.dbg.cu")), .run = REWRITE(keepOnlyLines(c))},
  {.name = "region-lines",
   .description = "Lets a breakpoint stop in each region that has its line",
   .unit = Unit::Module, .needs = Regions, .applies = WHEN(c.debugInfo),
   .run = REWRITE(c.debugInfo->separateRegions(c.graph))},
  {.name = "explain", .description = "Puts the plans into words, for weft explain",
   .unit = Unit::Module, .needs = Planned, .applies = WHEN(c.options.explains),
   .run = DECIDE(c.explanation = explainPlans(c, forbiddenWidening(c)))},
  {.name = "loud-poison",
   .description = "Makes an operation whose flags do not hold give junk, for tests",
   .needs = NoPrimitives, .applies = WHEN(c.module.getModuleFlag(loudPoisonFlag)),
   .run = RUN(makePoisonLoud(f))},
  {.name = "lower-checks", .description = "Turns the tests of checked mode into branches",
   .unit = Unit::Kernel, .needs = NoPrimitives, .applies = WHEN(c.variant.checked),
   .run = RUN(lowerChecks(f))},
  {.name = "attach-lines", .description = "Describes the finished loops to gdb",
   .unit = Unit::Module, .needs = NoPrimitives, .applies = WHEN(c.debugInfo),
   .run = REWRITE(c.debugInfo->attach(f))},

  // PTX.
  {.name = "ptx-lines", .description = "Keeps source lines for NVIDIA's tools",
   .unit = Unit::Module, .needs = NotInlined, .applies = WHEN(f.getSubprogram()),
   .run = REWRITE(ptx::keepLines(f))},
  {.name = "ptx-shared-memory", .description = "Places local variables in shared memory",
   .unit = Unit::Module, .needs = NotInlined, .run = REWRITE(ptx::placeLocalVariables(f, c.info))},
  {.name = "ptx-address-spaces", .description = "Renumbers the address spaces",
   .unit = Unit::Module, .needs = NotInlined,
   .run = REWRITE(ptx::mapAddressSpaces(c.module); redescribe(c, {}))},
  {.name = "ptx-contraction", .description = "Fuses every product and sum that may be",
   .unit = Unit::Function, .needs = NotInlined,
   .run = RUN(resolveContraction(f, /*hasFma=*/true, /*hasHalfFma=*/true))},
  {.name = "ptx-aliasing", .description = "Leaves noalias only where it holds for all threads",
   .unit = Unit::Module, .needs = NotInlined,
   .run = REWRITE(c.restrictedArguments = ptx::restrictNoAlias(f, c.info, c.variant))},
  {.name = "ptx-inline", .description = "Inlines calls, or makes subroutines of their functions",
   .unit = Unit::Module, .gives = Inlined, .ends = NotInlined,
   .run = REWRITE(ptx::inlineInto(f, c.moduleAnalyses))},
  {.name = "ptx-generic-pointers",
   .description = "Answers to_local and its kin, and keeps null pointers null",
   .needs = Inlined | NotSimplified, .gives = SpacesResolved,
   .run = REWRITE(ptx::lowerGenericPointers(f, c.info))},
  {.name = "ptx-images", .description = "Turns image functions into loads and stores",
   .unit = Unit::Kernel, .needs = Inlined, .gives = ImagesLowered,
   .run = RUN(lowerImages(f, {.alignedPixels = true}))},
  {.name = "ptx-read-only",
   .description = "Marks the buffers that may go through the read-only cache",
   .unit = Unit::Kernel, .isOptional = true, .needs = ImagesLowered,
   .run = REWRITE(ptx::markReadOnly(f, c.restrictedArguments, c.info, c.variant))},
  {.name = "ptx-warps", .description = "Makes sub-groups of warps",
   .unit = Unit::Kernel, .needs = Inlined, .gives = NoCollectives,
   .applies = WHEN(c.info.uses.subGroups),
   .run = RUN(ptx::lowerSubGroups(f, c.machine, c.analyses))},
  {.name = "ptx-entry",
   .description = "Gives the kernel the launch's parameters, ids and barriers",
   .unit = Unit::Module, .needs = SpacesResolved | NoCollectives, .gives = NoPrimitives,
   .run = REWRITE(c.kernel = &ptx::buildEntry(f, c.info, c.variant))},
  {.name = "ptx-atomics", .description = "Gives atomics and fences PTX's scopes and order",
   .unit = Unit::Function, .needs = NotSimplified, .run = RUN(ptx::scopeAtomics(f))},
  {.name = "ptx-split-vectors", .description = "Splits vectors into scalars",
   .unit = Unit::Function, .needs = Simplifiable, .gives = ScalarDivisions,
   .run = RUN_LLVM(ScalarizerPass())},
  {.name = "ptx-optimise",
   .description = "LLVM's -O3, with loops over private and local arrays unrolled",
   .unit = Unit::Module, .isOptional = true, .needs = NoPrimitives | Simplifiable,
   .ends = NotSimplified | ScalarDivisions, .applies = WHEN(c.options.optimises),
   .run = REWRITE(ptx::optimise(f, c.machine))},
  {.name = "ptx-pointer-induction",
   .description = "Gives a pointer to each address that a loop advances evenly",
   .isOptional = true, .needs = NoPrimitives, .applies = WHEN(c.options.optimises),
   .run = RUN(ptx::inducePointers(f, c.analyses))},
  {.name = "ptx-division", .description = "Divides floats no more exactly than the program asks",
   .unit = Unit::Function, .isOptional = true, .needs = ScalarDivisions, .ends = Simplifiable,
   .run = RUN(ptx::relaxDivision(f))},
  {.name = "ptx-block-copies", .description = "Turns long copies into loops over wide pieces",
   .unit = Unit::Function, .isOptional = true, .ends = Simplifiable,
   .run = RUN(ptx::expandBlockCopies(f))},
  {.name = "ptx-constant-bank",
   .description = "Moves tables whose index is uniform into the constant bank",
   .unit = Unit::Kernel, .isOptional = true, .needs = NoPrimitives, .ends = Simplifiable,
   .run = RUN(ptx::useConstantBank(f, c.analyses))},

  // Workarounds for the code generators.
  {.name = "truncating-stores",
   .description = "Works around LLVM's masked stores of truncated values",
   .ends = Simplifiable, .applies = WHEN(truncatingStores.isNeededBy(c.machine)),
   .run = RUN(keepTruncations(f))},
  {.name = "narrowed-shuffles", .description = "Works around LLVM's narrowing of shuffles",
   .ends = Simplifiable, .applies = WHEN(narrowedShuffles.isNeededBy(c.machine)),
   .run = RUN(keepShufflesWide(f))},
  {.name = "byte-shuffles", .description = "Works around LLVM's endless splitting of byte shuffles",
   .ends = Simplifiable, .applies = WHEN(byteShuffles.isNeededBy(c.machine)),
   .run = RUN(isolateByteShuffles(f))},
  {.name = "half-selects", .description = "Works around LLVM's selects of halves on an overflow",
   .ends = Simplifiable, .applies = WHEN(halfSelects.isNeededBy(c.machine)),
   .run = RUN(selectHalvesAsIntegers(f))},
  {.name = "short-products",
   .description = "Works around LLVM's 64-bit products of 16-bit numbers",
   .ends = Simplifiable, .applies = WHEN(shortProducts.isNeededBy(c.machine)),
   .run = RUN(hideShortProducts(f, c.analyses))},
  {.name = "wrapping-indices", .description = "Works around LLVM's splitting of indices that wrap",
   .unit = Unit::Function, .ends = Simplifiable,
   .applies = WHEN(wrappingIndices.isNeededBy(c.machine)),
   .run = RUN(freezeWrappingIndices(f))},
  {.name = "vector-initialisers",
   .description = "Works around LLVM's layout of arrays of 3-vectors",
   .unit = Unit::Module, .ends = Simplifiable,
   .applies = WHEN(vectorInitialisers.isNeededBy(c.machine)),
   .run = REWRITE(padInitialisers(c.module))},
};
// clang-format on

} // namespace

ArrayRef<RegisteredPass> allPasses() { return passes; }

const RegisteredPass &getPass(StringRef name) {
  if (const RegisteredPass *pass = findPass(name)) return *pass;
  throw weft::Error(CL_COMPILER_NOT_AVAILABLE, "the registry has no pass '{}'", name.str());
}

const RegisteredPass *findPass(StringRef name) {
  const auto *found = std::ranges::find(passes, name, &RegisteredPass::name);
  return found == std::end(passes) ? nullptr : found;
}

} // namespace weft
