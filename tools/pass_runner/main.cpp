// weft-opt: runs Weft's passes and LLVM's on an IR file, one by one, and prints the result.

#include "common/check_program.h"
#include "common/kernel_metadata.h"
#include "common/normal_form.h"
#include "common/variables.h"
#include "pass_runner.h"
#include "ptx/passes.h"
#include "vectoriser/plan/guards.h"
#include "weft/driver/targets.h"

#include <fmt/ranges.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;
using namespace weft;

namespace {

cl::OptionCategory category("weft-opt");
cl::opt<std::string> input(cl::Positional, cl::desc("FILE.ll"), cl::init("-"), cl::cat(category));
cl::list<std::string> passes("run", cl::desc("Weft's passes, or LLVM's function passes"),
                             cl::CommaSeparated, cl::cat(category));
cl::opt<std::string> triple("triple", cl::init("x86_64-unknown-linux-gnu"), cl::cat(category));
cl::opt<std::string> features("features", cl::init("+avx2,+fma"), cl::cat(category));
cl::opt<unsigned> factor("factor", cl::desc("Lanes of a vector"), cl::init(4), cl::cat(category));
cl::opt<unsigned> interleave("interleave", cl::desc("Vectors in a row"), cl::init(1),
                             cl::cat(category));
cl::opt<unsigned> rows("rows", cl::desc("Rows in a step"), cl::init(1), cl::cat(category));
cl::opt<bool> partial("partial", cl::desc("Rows may end inside a step"), cl::cat(category));
cl::opt<bool> guards("guards", cl::desc("Treat guards as uniform"), cl::cat(category));
cl::opt<bool> ordinary("ordinary-launch", cl::desc("No offset, small ids, small distinct buffers"),
                       cl::cat(category));
cl::opt<bool> lines("lines", cl::desc("Keep line tables"), cl::cat(category));
cl::opt<bool> explains("explain", cl::desc("Keep lines for the pass 'explain', and print its text"),
                       cl::cat(category));
cl::opt<bool> checksOrder("check-order", cl::desc("Refuse a pass that lacks what it needs"),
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

PreservedAnalyses printMetadata(Function &, Compilation &compilation) {
  const KernelInfo &kernel = compilation.info;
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
  return PreservedAnalyses::all();
}

const ShapeInfo &forcedShapes(Function &function, Compilation &compilation) {
  const Step step{compilation.items.order, factor, interleave, rows, partial};
  const auto shapes = [&](const BlockSet &uniform) -> const ShapeInfo & {
    return stepShapes(function, step, compilation.items.variant, uniform, compilation.analyses);
  };
  return shapes(guards ? findGuards(shapes({})) : BlockSet());
}

PreservedAnalyses printShapes(Function &function, Compilation &compilation) {
  const ShapeInfo &shapes = forcedShapes(function, compilation);
  outs() << "shapes of " << function.getName() << "\n";
  for (const Instruction &value : instructions(function))
    if (value.hasName()) outs() << "  " << value.getName() << ": " << shapes[&value] << "\n";
  return PreservedAnalyses::all();
}

PreservedAnalyses forcePlan(Function &function, Compilation &compilation) {
  const ShapeInfo &shapes = forcedShapes(function, compilation);
  const VectorUnit unit(compilation.analyses.getResult<TargetIRAnalysis>(function));
  if (findIllegality(shapes))
    outs() << function.getName() << " stays scalar\n";
  else
    compilation.region->plan.main = {shapes.step(), shapes.guards(), Packing(shapes, unit)};
  return PreservedAnalyses::all();
}

PreservedAnalyses doNothing(Function &, Compilation &) { return PreservedAnalyses::all(); }

/// For tests. The `claim` and `misreport` passes are wrong on purpose, for those of the verifier.
constexpr RegisteredPass ownPasses[] = {
    {.name = "check-program", .description = "Runs first, on the module", .run = doNothing},
    {.name = "place-variables", .description = "Runs first, on the module", .run = doNothing},
    {.name = "print-metadata", .description = "Prints the KernelInfo", .run = printMetadata},
    {.name = "normalise",
     .description = "Only asks for normal form",
     .needs = Invariant::NormalForm,
     .run = doNothing},
    {.name = "print-shapes",
     .description = "Prints shapes for the step of the options",
     .needs = Invariant::NormalForm,
     .run = printShapes},
    {.name = "force-plan",
     .description = "Plans the step of the options",
     .unit = Unit::Region,
     .needs = Invariant::NormalForm,
     .run = forcePlan},
    {.name = "claim-lowered",
     .description = "Claims what lowering passes give, and does nothing",
     .gives = Invariant::Inlined | Invariant::SpacesResolved | Invariant::ImagesLowered |
              Invariant::ConstantDimensions | Invariant::NoAllocas | Invariant::Regions |
              Invariant::NoCollectives | Invariant::NoPrimitives | Invariant::ScalarDivisions,
     .run = doNothing},
    {.name = "claim-normal-form",
     .description = "Claims normal form, and does nothing",
     .gives = Invariant::NormalForm,
     .run = doNothing},
    {.name = "misreport-all",
     .description = "Splits a block, and claims to preserve all",
     .run =
         [](Function &function, Compilation &) {
           function.front().splitBasicBlock(function.front().begin());
           return PreservedAnalyses::all();
         }},
    {.name = "misreport-cfg",
     .description = "Splits a block, and claims to preserve the control flow",
     .run =
         [](Function &function, Compilation &compilation) {
           compilation.analyses.getResult<DominatorTreeAnalysis>(function);
           function.front().splitBasicBlock(function.front().begin());
           return PreservedAnalyses::allInSet<CFGAnalyses>();
         }},
};

void runLlvmPasses(Compilation &compilation, StringRef text) {
  FunctionPassManager manager;
  if (text == "ptx-unrolling")
    manager.addPass(createFunctionToLoopPassAdaptor(ptx::RequestUnrollingPass()));
  else
    ExitOnError("weft-opt: ")(compilation.passBuilder->parsePassPipeline(manager, text));
  for (Function *function : compilation.code()) manager.run(*function, compilation.analyses);
}

/// A test's IR is made for its pass, so the pass runs whatever came before it and whether or not a
/// pipeline would find that it applies.
RegisteredPass standingAlone(RegisteredPass pass) {
  if (!checksOrder) pass.needs &= Invariant::NormalForm;
  if (pass.unit == Unit::Function) pass.unit = Unit::Code; // The module has other tests' kernels.
  if (!pass.name.starts_with("widen") || pass.unit != Unit::Region) pass.applies = nullptr;
  if (findPass(pass.name) && !checksOrder) pass.gives = Invariant::None;
  return pass;
}

void runPasses(Compilation &compilation) {
  PassRunner runner(compilation, /*verifies=*/true);
  for (const std::string &name : passes) {
    const auto *own = std::ranges::find(ownPasses, name, &RegisteredPass::name);
    const RegisteredPass *pass = own != std::end(ownPasses) ? own : findPass(name);
    if (!pass) {
      runLlvmPasses(compilation, name);
      continue;
    }
    if (pass->unit == Unit::Region && compilation.graph.regions.empty())
      compilation.graph.regions.push_back({.main = {compilation.kernel}});
    runner.run(standingAlone(*pass));
  }
  outs() << compilation.explanation;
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

int main(int argc, char **argv) try {
  const InitLLVM llvm(argc, argv);
  cl::HideUnrelatedOptions(category);
  std::string list = "\nWeft's passes:\n";
  for (const RegisteredPass &pass : concat<const RegisteredPass>(allPasses(), ArrayRef(ownPasses)))
    list += fmt::format("  {:23}{}\n", pass.name.str(), pass.description.str());
  const cl::extrahelp help(list);
  cl::ParseCommandLineOptions(argc, argv,
                              "Runs passes on each kernel of an IR file. For example:\n\n"
                              "  weft-opt --run=force-plan,widen,adce --factor=8 kernel.ll\n");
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

  if (is_contained(passes, "check-program"))
    for (const std::string &sentence : checkProgram(*module)) outs() << sentence << "\n";
  if (is_contained(passes, "place-variables")) placeVariables(*module);
  const weft::Target target = machine->getTargetTriple().isNVPTX() ? ptxTarget() : cpuTarget();
  for (const KernelInfo &kernel : readKernelMetadata(*module, target)) {
    Compilation compilation(*module, kernel, chosenVariant(), *machine,
                            {.emitsLines = lines, .explains = explains});
    runPasses(compilation);
  }
  outs() << *module;
  return verifyModule(*module, &errs());
} catch (const std::exception &error) {
  errs() << "weft-opt: " << error.what() << "\n";
  return 1;
}
