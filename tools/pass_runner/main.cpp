// weft-opt: runs Weft's passes and LLVM's on an IR file, one by one, and prints the result.

#include "common/check_program.h"
#include "common/facts.h"
#include "common/guard_division.h"
#include "common/kernel_metadata.h"
#include "common/normal_form.h"
#include "common/variables.h"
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
#include "cpu/waiting_loops.h"
#include "debug/loud_poison.h"
#include "images/bind_images.h"
#include "images/lower_images.h"
#include "ptx/address_spaces.h"
#include "ptx/arguments.h"
#include "ptx/atomics.h"
#include "ptx/block_copies.h"
#include "ptx/division.h"
#include "ptx/entry.h"
#include "ptx/generic_pointers.h"
#include "ptx/indices.h"
#include "ptx/shared_memory.h"
#include "ptx/unrolling.h"
#include "ptx/warps.h"
#include "vectoriser/batch_chains.h"
#include "vectoriser/guards.h"
#include "vectoriser/neighbours.h"
#include "vectoriser/vectorise.h"
#include "vectoriser/widen_masks.h"
#include "weft/sub_groups.h"

#include <fmt/format.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <map>

using namespace llvm;
using namespace weft;

namespace {

cl::OptionCategory category("weft-opt");
cl::opt<std::string> input(cl::Positional, cl::desc("FILE.ll"), cl::init("-"), cl::cat(category));
cl::list<std::string> passes("run", cl::desc("Weft's passes, or LLVM's function passes"),
                             cl::CommaSeparated, cl::cat(category));
cl::opt<std::string> triple("triple", cl::init("x86_64-unknown-linux-gnu"), cl::cat(category));
cl::opt<std::string> features("features", cl::init("+avx2,+fma"), cl::cat(category));
cl::opt<unsigned> lanes("lanes", cl::desc("Lanes of a vector"), cl::init(4), cl::cat(category));
cl::opt<unsigned> vectors("vectors", cl::desc("Vectors in a row"), cl::init(1), cl::cat(category));
cl::opt<unsigned> rows("rows", cl::desc("Rows in a step"), cl::init(1), cl::cat(category));
cl::opt<bool> partial("partial", cl::desc("Rows may end inside a step"), cl::cat(category));
cl::opt<bool> guards("guards", cl::desc("Treat guards as uniform"), cl::cat(category));
cl::opt<bool> ordinary("ordinary-launch", cl::desc("No offset, small ids, small distinct buffers"),
                       cl::cat(category));
cl::list<unsigned> localSize("local-size", cl::CommaSeparated, cl::cat(category));
cl::list<uint32_t> imageFacts("image-facts", cl::desc("Format codes and sampler bits"),
                              cl::CommaSeparated, cl::cat(category));

Variant chosenVariant() {
  Variant variant{.zeroOffset = ordinary,
                  .smallIds = ordinary,
                  .smallBuffers = ordinary,
                  .distinctBuffers = ordinary,
                  .imageFacts = imageFacts};
  for (unsigned d = 0; d < 3 && !localSize.empty(); ++d)
    variant.localSize[d] = d < localSize.size() ? localSize[d] : 1;
  return variant;
}

void printMetadata(const KernelInfo &kernel) {
  const auto size = [](const std::optional<Size3> &value) {
    return value ? fmt::format("{}", fmt::join(*value, "x")) : "none";
  };
  outs() << fmt::format("kernel {}: required {}, hint {}, type '{}', local {}, private {}, "
                        "barriers {}, groups {}, synchronisation {}, printf {}, "
                        "stored pointers {}\n",
                        kernel.name, size(kernel.requiredGroupSize), size(kernel.groupSizeHint),
                        kernel.vectorTypeHint, kernel.localBytes, kernel.privateBytes,
                        kernel.uses.barriers, kernel.uses.groups, kernel.uses.synchronisation,
                        kernel.uses.printf, kernel.uses.storedPointers);
  for (const ArgumentInfo &argument : kernel.arguments)
    outs() << fmt::format("  {} {}: {} bytes at {}{}\n", argument.typeName, argument.name,
                          argument.size, argument.offset,
                          argument.isIncrement ? ", an increment" : "");
}

/// Takes one function through the passes. After `regions`, each pass runs on every region.
struct Runner {
  Runner(Function &kernel, const KernelInfo &info, PassBuilder &builder)
      : kernel(kernel), info(info), builder(builder), current{&kernel} {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(analyses);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, analyses, components, modules);
  }

  void run(StringRef pass);

  ShapeAnalysis analyse(Function &function) {
    if (!normalise(function, analyses)) reportFatalUsageError("the function has no normal form");
    const Step step{items.order, lanes, vectors, rows, partial};
    ShapeAnalysis shapes(function, step, items.variant);
    if (guards) return {function, step, items.variant, findGuards(shapes)};
    return shapes;
  }

  Function &kernel;
  const KernelInfo &info;
  PassBuilder &builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager analyses;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  ItemNumbering items{chosenVariant()};
  RegionGraph graph;
  SmallVector<Function *> current;
};

void printShapes(Runner &r, Function &function) {
  const ShapeAnalysis shapes = r.analyse(function);
  outs() << "shapes of " << function.getName() << "\n";
  for (const Instruction &value : instructions(function))
    if (value.hasName()) outs() << "  " << value.getName() << ": " << shapes[&value] << "\n";
}

void widen(Runner &r) {
  for (Function *&function : r.current) {
    const ShapeAnalysis shapes = r.analyse(*function);
    if (const char *obstacle = findObstacle(shapes)) {
      outs() << function->getName() << " stays scalar: " << obstacle << "\n";
      continue;
    }
    Function &wide =
        vectorise(*function, shapes, r.analyses.getResult<TargetIRAnalysis>(*function));
    r.analyses.clear();
    std::exchange(function, &wide)->deleteBody();
  }
}

using Action = std::function<void(Runner &)>;

Action onEach(void (*action)(Runner &, Function &)) {
  return [action](Runner &r) {
    for (Function *function : r.current) action(r, *function);
  };
}

template <class Pass> Action onEach() {
  return onEach([](Runner &r, Function &function) { Pass().run(function, r.analyses); });
}

/// For the passes that `main` runs on the whole module, before all others.
void doneAlready(Runner &) {}

// clang-format off
const std::map<StringRef, Action> weftPasses{
  {"check-program", doneAlready},
  {"place-variables", doneAlready},
  {"print-metadata", [](Runner &r) { printMetadata(r.info); }},
  {"guard-division", onEach<GuardDivisionPass>()},
  {"wrap-products", onEach<WrapProductsPass>()},
  {"normalise", onEach([](Runner &r, Function &f) { normalise(f, r.analyses); })},
  {"forget-address-claims", [](Runner &r) { forgetAddressClaims(*r.kernel.getParent()); }},
  {"lower-images", onEach([](Runner &r, Function &f) {
    LowerImagesPass({.smallImages = ordinary}).run(f, r.analyses); })},

  {"arguments", [](Runner &r) { prepareArguments(r.kernel, r.info, r.items.variant); }},
  {"generic-pointers", [](Runner &r) { lowerGenericPointers(r.kernel); }},
  {"launch-facts", onEach([](Runner &r, Function &f) {
    FoldLaunchFactsPass(r.items.variant).run(f, r.analyses); })},
  {"sub-groups", [](Runner &r) {
    lineUpSubGroups(r.kernel, subGroupWidth(r.info, TargetKind::Cpu), r.items); }},
  {"short-arrays", [](Runner &r) { sweepShortArrays(r.kernel, r.analyses); }},
  {"pieces", [](Runner &r) {
    r.items.isHuge = true;
    cutIntoPieces(r.kernel, r.analyses); }},
  {"dimension-order", [](Runner &r) {
    r.items.order = chooseDimensionOrder(r.kernel, r.items.variant, r.analyses); }},
  {"loop-order", [](Runner &r) { pauseGridStrideLoops(r.kernel, r.analyses); }},
  {"private-memory", [](Runner &r) { placePrivateMemory(r.kernel, r.items); }},
  {"regions", [](Runner &r) {
    r.graph = cutAtBarriers(r.kernel, r.items, r.analyses);
    r.current.clear();
    for (const weft::Region &region : r.graph.regions) r.current.push_back(region.main.function); }},
  {"waiting-loops", onEach([](Runner &r, Function &f) {
    if (normalise(f, r.analyses)) yieldInWaitingLoops(f, r.analyses); })},
  {"choose-steps", [](Runner &r) {
    for (weft::Region &region : r.graph.regions) vectoriseRegion(region, r.items, r.analyses);
    r.current.clear(); }},
  {"group-loops", [](Runner &r) {
    r.current = {&buildGroupLoops(r.kernel, r.graph, r.info, chosenVariant())}; }},
  {"loud-poison", onEach<LoudPoisonPass>()},
  {"relax-memory", onEach<RelaxMemoryPass>()},
  {"lower-halves", onEach([](Runner &r, Function &f) {
    LowerHalvesPass(StringRef(features).contains("+f16c")).run(f, r.analyses); })},
  {"guard-masked-stores", onEach<GuardMaskedStoresPass>()},
  {"guard-short-products", onEach<GuardShortProductsPass>()},
  {"guard-shuffles", onEach<GuardShufflesPass>()},
  {"split-long-blocks", onEach<SplitLongBlocksPass>()},

  {"print-shapes", onEach(printShapes)},
  {"unroll-row-walks", onEach([](Runner &r, Function &f) {
    unrollRowWalks(f, r.analyse(f), r.analyses); })},
  {"merge-neighbours", onEach([](Runner &r, Function &f) {
    mergeNeighbours(f, r.analyse(f), r.analyses); })},
  {"vectorise", widen},
  {"widen-masks", onEach<WidenMasksPass>()},
  {"batch-chains", onEach<BatchChainsPass>()},

  {"ptx-shared-memory", [](Runner &r) { ptx::placeLocalVariables(r.kernel, r.info); }},
  {"ptx-address-spaces", doneAlready},
  {"ptx-arguments", [](Runner &r) {
    for (const unsigned index : ptx::settleAliasing(r.kernel, r.info, r.items.variant))
      ptx::markIfOnlyRead(*r.kernel.getArg(index)); }},
  {"ptx-generic-pointers", [](Runner &r) { ptx::lowerGenericPointers(r.kernel, r.info); }},
  {"ptx-warps", onEach<ptx::LowerSubGroupsPass>()},
  {"ptx-entry", [](Runner &r) {
    r.current = {&ptx::buildEntry(r.kernel, r.info, r.items.variant)}; }},
  {"ptx-atomics", onEach<ptx::ScopeAtomicsPass>()},
  {"ptx-unrolling", onEach([](Runner &r, Function &f) {
    createFunctionToLoopPassAdaptor(ptx::RequestUnrollingPass()).run(f, r.analyses); })},
  {"ptx-division", onEach<ptx::RelaxDivisionPass>()},
  {"ptx-block-copies", onEach<ptx::ExpandBlockCopiesPass>()},
  {"ptx-indices", onEach<ptx::FreezeWrappingIndicesPass>()},
};
// clang-format on

void Runner::run(StringRef pass) {
  analyses.clear();
  if (const auto own = weftPasses.find(pass); own != weftPasses.end()) return own->second(*this);
  FunctionPassManager manager;
  ExitOnError("weft-opt: ")(builder.parsePassPipeline(manager, pass));
  for (Function *function : current) manager.run(*function, analyses);
}

std::unique_ptr<TargetMachine> createMachine() {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  std::string problem;
  const Triple parsed(triple);
  const llvm::Target *target = TargetRegistry::lookupTarget(parsed, problem);
  if (!target) reportFatalUsageError(problem.c_str());
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(parsed, "", features, {}, {}));
}

} // namespace

int main(int argc, char **argv) {
  const InitLLVM llvm(argc, argv);
  cl::HideUnrelatedOptions(category);
  const std::string list =
      "\nWeft's passes:\n  " + join(make_first_range(weftPasses), "\n  ") + "\n";
  const cl::extrahelp help(list);
  cl::ParseCommandLineOptions(argc, argv,
                              "Runs passes on each kernel of an IR file. For example:\n\n"
                              "  weft-opt --run=vectorise,adce --lanes=8 kernel.ll\n");
  LLVMContext context;
  SMDiagnostic problem;
  const auto module = parseIRFile(input, problem, context);
  if (!module) {
    problem.print("weft-opt", errs());
    return 1;
  }
  const auto machine = createMachine();
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());

  PassBuilder builder(machine.get());
  if (is_contained(passes, "check-program"))
    for (const std::string &sentence : checkProgram(*module)) outs() << sentence << "\n";
  if (is_contained(passes, "place-variables")) placeVariables(*module);
  const std::vector<KernelInfo> kernels = readKernelMetadata(*module);
  if (is_contained(passes, "ptx-address-spaces")) ptx::mapAddressSpaces(*module);
  for (const KernelInfo &kernel : kernels) {
    const KernelInfo bound = bindImages(*module, kernel, chosenVariant()).value_or(kernel);
    Runner runner(*module->getFunction(kernel.name), bound, builder);
    for (const std::string &pass : passes) runner.run(pass);
  }
  outs() << *module;
  return verifyModule(*module, &errs());
}
