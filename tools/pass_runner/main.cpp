// weft-opt: runs Weft's passes and LLVM's on an IR file, one by one, and prints the result.

#include "common/check_program.h"
#include "common/guard_division.h"
#include "common/kernel_metadata.h"
#include "common/variables.h"
#include "cpu/choose_steps.h"
#include "cpu/group_loops.h"
#include "cpu/huge_kernels.h"
#include "cpu/launch_facts.h"
#include "cpu/loop_order.h"
#include "cpu/lower_for_cpu.h"
#include "cpu/lower_halves.h"
#include "cpu/private_memory.h"
#include "cpu/short_arrays.h"
#include "cpu/sub_groups.h"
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
#include "vectoriser/normal_form.h"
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
class Runner {
public:
  Runner(Function &function, const KernelInfo &info, PassBuilder &builder)
      : kernel_(function), info_(info), builder_(builder), current_{&function} {
    builder.registerModuleAnalyses(modules_);
    builder.registerCGSCCAnalyses(components_);
    builder.registerFunctionAnalyses(analyses_);
    builder.registerLoopAnalyses(loops_);
    builder.crossRegisterProxies(loops_, analyses_, components_, modules_);
  }

  void run(StringRef pass) {
    analyses_.clear();
    if (pass == "arguments") {
      prepareArguments(kernel_, info_, items_.variant);
    } else if (pass == "sub-groups") {
      lineUpSubGroups(kernel_, subGroupWidth(info_, TargetKind::Cpu), items_);
    } else if (pass == "generic-pointers") {
      lowerGenericPointers(kernel_);
    } else if (pass == "dimension-order") {
      items_.order = chooseDimensionOrder(kernel_, items_.variant, analyses_);
    } else if (pass == "loop-order") {
      pauseGridStrideLoops(kernel_, analyses_);
    } else if (pass == "pieces") {
      items_.isHuge = true;
      cutIntoPieces(kernel_, analyses_);
    } else if (pass == "short-arrays") {
      sweepShortArrays(kernel_, analyses_);
    } else if (pass == "private-memory") {
      placePrivateMemory(kernel_, items_);
    } else if (pass == "regions") {
      graph_ = cutAtBarriers(kernel_, items_, analyses_);
      current_.clear();
      for (const weft::Region &region : graph_.regions) current_.push_back(region.main.function);
    } else if (pass == "choose-steps") {
      for (weft::Region &region : graph_.regions) vectoriseRegion(region, items_, analyses_);
      current_.clear();
    } else if (pass == "group-loops") {
      current_ = {&buildGroupLoops(kernel_, graph_, info_, chosenVariant())};
    } else if (pass == "ptx-arguments") {
      for (const unsigned index : ptx::settleAliasing(kernel_, info_, items_.variant))
        ptx::markIfOnlyRead(*kernel_.getArg(index));
    } else if (pass == "ptx-generic-pointers") {
      ptx::lowerGenericPointers(kernel_, info_);
    } else if (pass == "ptx-shared-memory") {
      ptx::placeLocalVariables(kernel_, info_);
    } else if (pass == "ptx-entry") {
      current_ = {&ptx::buildEntry(kernel_, info_, items_.variant)};
    } else {
      for (Function *&function : current_) function = &runOn(*function, pass);
    }
  }

private:
  Function &runOn(Function &function, StringRef pass) {
    if (pass == "vectorise") return widen(function);
    if (pass == "print-shapes")
      printShapes(function);
    else if (pass == "normalise")
      normalise(function, analyses_);
    else if (pass == "unroll-row-walks")
      unrollRowWalks(function, analyse(function), analyses_);
    else if (pass == "merge-neighbours")
      mergeNeighbours(function, analyse(function), analyses_);
    else if (pass == "guard-division")
      GuardDivisionPass().run(function, analyses_);
    else if (pass == "launch-facts")
      FoldLaunchFactsPass(items_.variant).run(function, analyses_);
    else if (pass == "lower-images")
      LowerImagesPass({.smallImages = ordinary}).run(function, analyses_);
    else if (pass == "relax-memory")
      RelaxMemoryPass().run(function, analyses_);
    else if (pass == "lower-halves")
      LowerHalvesPass(StringRef(features).contains("+f16c")).run(function, analyses_);
    else if (pass == "split-long-blocks")
      SplitLongBlocksPass().run(function, analyses_);
    else if (pass == "batch-chains")
      BatchChainsPass().run(function, analyses_);
    else if (pass == "widen-masks")
      WidenMasksPass().run(function, analyses_);
    else if (pass == "ptx-atomics")
      ptx::ScopeAtomicsPass().run(function, analyses_);
    else if (pass == "ptx-block-copies")
      ptx::ExpandBlockCopiesPass().run(function, analyses_);
    else if (pass == "ptx-warps")
      ptx::LowerSubGroupsPass().run(function, analyses_);
    else if (pass == "ptx-indices")
      ptx::FreezeWrappingIndicesPass().run(function, analyses_);
    else if (pass == "ptx-division")
      ptx::RelaxDivisionPass().run(function, analyses_);
    else if (pass == "ptx-unrolling")
      createFunctionToLoopPassAdaptor(ptx::RequestUnrollingPass()).run(function, analyses_);
    else {
      FunctionPassManager manager;
      ExitOnError("weft-opt: ")(builder_.parsePassPipeline(manager, pass));
      manager.run(function, analyses_);
    }
    return function;
  }

  ShapeAnalysis analyse(Function &function) {
    if (!normalise(function, analyses_)) reportFatalUsageError("the function has no normal form");
    const Step step{items_.order, lanes, vectors, rows, partial};
    ShapeAnalysis shapes(function, step, items_.variant);
    if (guards) return {function, step, items_.variant, findGuards(shapes)};
    return shapes;
  }

  void printShapes(Function &function) {
    const ShapeAnalysis shapes = analyse(function);
    outs() << "shapes of " << function.getName() << "\n";
    for (const Instruction &value : instructions(function))
      if (value.hasName()) outs() << "  " << value.getName() << ": " << shapes[&value] << "\n";
  }

  Function &widen(Function &function) {
    const ShapeAnalysis shapes = analyse(function);
    if (const char *obstacle = findObstacle(shapes)) {
      outs() << function.getName() << " stays scalar: " << obstacle << "\n";
      return function;
    }
    Function &wide = vectorise(function, shapes, analyses_.getResult<TargetIRAnalysis>(function));
    analyses_.clear();
    function.deleteBody();
    return wide;
  }

  Function &kernel_;
  const KernelInfo &info_;
  PassBuilder &builder_;
  LoopAnalysisManager loops_;
  FunctionAnalysisManager analyses_;
  CGSCCAnalysisManager components_;
  ModuleAnalysisManager modules_;
  ItemNumbering items_{chosenVariant()};
  RegionGraph graph_;
  SmallVector<Function *> current_;
};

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
    for (const std::string &pass : passes) {
      if (pass == "print-metadata")
        printMetadata(kernel);
      else if (pass != "check-program" && pass != "place-variables" && pass != "ptx-address-spaces")
        runner.run(pass);
    }
  }
  outs() << *module;
  return verifyModule(*module, &errs());
}
