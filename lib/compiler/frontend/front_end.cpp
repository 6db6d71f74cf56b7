#include "frontend/front_end.h"

#include "common/check_program.h"
#include "common/kernel_metadata.h"
#include "common/primitives.h"
#include "debug/loud_poison.h"
#include "frontend/debug_options.h"
#include "frontend/emit_ir.h"
#include "frontend/preprocessing.h"
#include "frontend/saved_program.h"
#include "frontend/source_limits.h"
#include "ptx/passes.h"
#include "weft/driver/features.h"
#include "weft/driver/targets.h"
#include "weft/support/source_text.h"

#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <set>

using namespace llvm;

namespace weft {
namespace {

constexpr const char openclBaseHeader[] =
#include "opencl-c-base.h.inc"
    // Clang does not know OpenCL C 3.1, which is 3.0 with extensions that Weft always has.
    R"(
#define CL_VERSION_3_1 310
#ifdef __WEFT_OPENCL_C_3_1
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
#endif
)"
    // Clang's has the same bits, but is no constant expression.
    R"(
#undef NAN
#define NAN __builtin_nanf("0x3fffff")
)";

// Folders that exist only in memory.
constexpr StringLiteral systemFolder = "/<weft>";
constexpr StringLiteral headerFolder = "/<headers>";

constexpr StringLiteral unoptimisedFlag = "weft.unoptimised";
constexpr StringLiteral correctRoundingFlag = "weft.correct-rounding";
constexpr StringLiteral reportFlag = "weft.reports-resources";
constexpr StringLiteral relaxedMathFlag = "weft.relaxed-math";

constexpr const char *fixedArguments[] = {
    "-triple=spir64-unknown-unknown",
    // IR that is ready for optimisation, which waits until the target and the launch are known.
    "-O2",
    "-disable-llvm-passes",
    "-funroll-loops",
    // Clang's run of the verifier would print on standard error, and is fatal.
    "-disable-llvm-verifier",
    // Kernels pun types and pass uninitialised values around, and other runtimes let them.
    "-relaxed-aliasing",
    "-no-enable-noundef-analysis",
    "-finclude-default-header",
    "-fdeclare-opencl-builtins",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-cl-kernel-arg-info",
    // Otherwise complex products and quotients call the support library of a C compiler.
    "-complex-range=improved",
    "-disable-pragma-debug-crash",
    "-ferror-limit",
    "50",
    // The sub-group extensions exist in every language version, and are no use without these.
    "-D__opencl_subgroup_builtins",
};

constexpr const char *cppArguments[] = {
    "-xclcpp",
    // Each would need the support library of a C++ compiler.
    "-fc++-static-destructors=none",
    "-fno-rtti",
    "-fno-threadsafe-statics",
    // As in C, a function without its `return` still has its effects.
    "-fno-strict-return",
};

/// Older compilers only warn about these, so existing kernels are full of them.
constexpr const char *leniencies[] = {
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=implicit-int",
};

IntrusiveRefCntPtr<vfs::FileSystem> makeFileSystem(std::span<const SourceFile> headers,
                                                   const BuildOptions &options,
                                                   FileSurveys &pathsTried) {
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  memory->addFile(systemFolder + "/opencl-c-base.h", 0,
                  MemoryBuffer::getMemBuffer(openclBaseHeader));
  auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      options.savedProgram.empty() ? watchFiles(pathsTried) : savedFiles(options.savedProgram));
  files->pushOverlay(memory);
  for (const SourceFile &header : headers) {
    const std::string path = (headerFolder + "/" + header.name).str();
    memory->addFile(path, 0, MemoryBuffer::getMemBuffer(header.text));
    // The working directory comes first for a name in quotes, and an absolute name is only ever
    // itself.
    memory->addHardLink(header.name, path);
  }
  return files;
}

std::vector<std::string> makeArguments(const BuildOptions &options, bool hasHeaders,
                                       const Target &target) {
  std::vector<std::string> arguments(std::begin(fixedArguments), std::end(fixedArguments));
  if (options.isCpp)
    append_range(arguments, cppArguments);
  else
    arguments.emplace_back("-xcl");
  if (!options.warningsAreErrors) append_range(arguments, leniencies);
  std::string extensions = "-cl-ext=-all";
  for (const Feature &feature : languageFeatures) {
    if (!feature.isOn(target)) continue;
    (extensions += ",+") += feature.name;
    // Clang has macros only for the extensions that it knows, and for most only from 2.0 on.
    if (options.isOpenClC3 || feature.isInOpenClC1())
      arguments.push_back("-D" + std::string(feature.name));
  }
  // Elsewhere `asm` is a name like any other.
  arguments.emplace_back(target.isNvidiaCard ? "-fgnu-keywords" : "-fno-gnu-inline-asm");
  // A CPU has many copies of a statement, which must all round alike.
  if (options.allowsContraction && target.backEnd == ptxTarget().backEnd)
    arguments.emplace_back("-ffp-contract=fast-honor-pragmas");
  if (!target.hasImages) arguments.emplace_back("-U__IMAGE_SUPPORT__");
  append_values(arguments, extensions, "-internal-isystem", systemFolder.str());
  if (hasHeaders) append_values(arguments, "-I", headerFolder.str());
  append_range(arguments, options.clangArguments);
  append_values(arguments, "-iquote", ".", "-I", ".");
  return arguments;
}

/// Clang skips a byte order mark at the very start. Programs that are joined from several files, or
/// that get a preamble, have them at the start of later lines too.
std::string withoutInnerMarks(std::string text) {
  constexpr std::string_view mark = "\n\xEF\xBB\xBF";
  for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos;)
    text.replace(at, mark.size(), "\n   ");
  return text;
}

bool hasFlag(const llvm::Module &module, StringRef name) {
  const auto *flag = mdconst::extract_or_null<ConstantInt>(module.getModuleFlag(name));
  return flag && !flag->isZero();
}

/// Where a run of Clang has found errors: each file with its line and column.
using ErrorPlaces = std::set<std::string>;

class ErrorRecorder : public clang::DiagnosticConsumer {
public:
  explicit ErrorRecorder(ErrorPlaces &places) : places_(places) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    const clang::SourceLocation place = diagnostic.getLocation();
    places_.insert(place.isValid() ? place.printToString(diagnostic.getSourceManager()) : "");
  }

private:
  ErrorPlaces &places_;
};

/// Leaves `errors` empty if Weft, and not Clang, has refused the source.
FrontEndResult runClang(LLVMContext &context, const SourceFile &source,
                        std::span<const SourceFile> headers, const BuildOptions &options,
                        const Target &target, ErrorPlaces &errors) {
  FrontEndResult result;
  result.log = options.warnings;
  raw_string_ostream log(result.log);
  if (const auto problem = findEncodingProblem(source.name, source.text)) {
    log << "error: " << *problem << '\n';
    return result;
  }

  const std::vector<std::string> arguments = makeArguments(options, !headers.empty(), target);
  const auto words = to_vector(map_range(arguments, [](auto &word) { return word.c_str(); }));
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  clang::DiagnosticOptions plain;
  clang::DiagnosticsEngine argumentErrors(clang::DiagnosticIDs::create(), plain,
                                          new clang::TextDiagnosticPrinter(log, plain));
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, words, argumentErrors)) return result;

  const std::string text = withoutInnerMarks(std::string(untilNul(source.text)));
  invocation->getFrontendOpts().Inputs = {
      {MemoryBufferRef(text, source.name),
       options.isCpp ? clang::Language::OpenCLCXX : clang::Language::OpenCL}};

  clang::CompilerInstance clang(invocation);
  clang.setVirtualFileSystem(makeFileSystem(headers, options, result.pathsTried));
  clang.createDiagnostics(new clang::ChainedDiagnosticConsumer(
      makeLogPrinter(log, clang.getDiagnosticOpts()), std::make_unique<ErrorRecorder>(errors)));
  clang.setVerboseOutputStream(log);
  EmitIr action(context, target, options.isObject);
  try {
    if (!clang.ExecuteAction(action)) return result;
  } catch (const SourceRefused &) {
    errors.clear();
    return result;
  }

  result.readsClock = action.readsClock();
  result.module = action.takeRepairedModule(clang.getSourceManager());
  std::string flaws;
  if (raw_string_ostream text(flaws); verifyModule(*result.module, &text)) {
    log << "error: the program has no valid IR: " << flaws;
    result.module.reset();
    return result;
  }
  for (const GlobalVariable &variable : result.module->globals())
    if (options.isCpp && variable.getAddressSpace() == AddressSpace::Constant &&
        variable.hasInitializer() && !variable.isConstant()) {
      log << "error: variable " << sourceName(variable)
          << " is `constant`, but has no value before a kernel runs; make it `const` instead\n";
      result.module.reset();
      return result;
    }
  recordDebugLevel(*result.module, options.debug);
  recordOptions(*result.module, options, options.isOpenClC3);
  return result;
}

} // namespace

FrontEndResult runFrontEnd(LLVMContext &context, const SourceFile &source,
                           std::span<const SourceFile> headers, const BuildOptions &options,
                           const Target &target) {
  ErrorPlaces errors;
  FrontEndResult result = runClang(context, source, headers, options, target, errors);
  if (errors.empty()) return result;
  if (ErrorPlaces ignored; !target.isNvidiaCard && StringRef(source.text).contains("asm")) {
    Target withPtx = target;
    withPtx.isNvidiaCard = true;
    if (runClang(context, source, headers, options, withPtx, ignored).module) {
      result.log += "note: this program uses inline assembly, which only an NVIDIA card takes\n";
      return result;
    }
  }
  if (options.isOpenClC3) return result;

  BuildOptions newer = options;
  newer.isOpenClC3 = true;
  newer.clangArguments.emplace_back("-cl-std=CL3.0");
  ErrorPlaces remaining;
  if (runClang(context, source, headers, newer, target, remaining).module)
    result.log += "note: this program needs OpenCL C 3.0; build it with -cl-std=CL3.0\n";
  else if (!remaining.empty() && remaining != errors && std::ranges::includes(errors, remaining))
    result.log += "note: some of these errors go away in OpenCL C 3.0, with -cl-std=CL3.0\n";
  return result;
}

void recordOptions(llvm::Module &module, const BuildOptions &options, bool hasEdgeGroups) {
  module.addModuleFlag(llvm::Module::Max, unoptimisedFlag, !options.optimise);
  module.addModuleFlag(llvm::Module::Max, correctRoundingFlag, options.correctRounding);
  module.addModuleFlag(llvm::Module::Min, relaxedMathFlag, options.relaxedMath);
  module.addModuleFlag(llvm::Module::Min, edgeGroupsFlag, hasEdgeGroups && !options.uniformGroups);
  if (options.maxRegisters)
    module.addModuleFlag(llvm::Module::Max, ptx::maxRegistersFlag, options.maxRegisters);
  if (options.reportsResources) module.addModuleFlag(llvm::Module::Max, reportFlag, 1);
  if (options.loudPoison) requireLoudPoison(module);
}

bool wantsOptimisation(const llvm::Module &module) { return !hasFlag(module, unoptimisedFlag); }

bool wantsCorrectRounding(const llvm::Module &module) {
  return hasFlag(module, correctRoundingFlag);
}

bool wantsResourceReport(const llvm::Module &module) { return hasFlag(module, reportFlag); }

bool acceptsRelaxedMath(const llvm::Module &module) { return hasFlag(module, relaxedMathFlag); }

void requireLoudPoison(llvm::Module &module) {
  module.setModuleFlag(llvm::Module::Max, loudPoisonFlag, uint32_t{1});
}

void requireUniformGroups(llvm::Module &module) {
  module.setModuleFlag(llvm::Module::Min, edgeGroupsFlag, uint32_t{0});
}

} // namespace weft
