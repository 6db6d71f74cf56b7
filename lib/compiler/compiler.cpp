// The compiler library's entry point, and the path from source or binaries to an executable.

#include "builtins/link_builtins.h"
#include "common/check_program.h"
#include "common/generic_pointers.h"
#include "common/variables.h"
#include "frontend/debug_options.h"
#include "frontend/front_end.h"
#include "frontend/saved_program.h"
#include "host/isolation.h"
#include "jit/loader.h"
#include "link/checks.h"
#include "link/whole_program.h"
#include "program.h"
#include "registry.h"
#include "spirv/front_end.h"
#include "storage/bitcode.h"
#include "weft/driver/saved_program.h"
#include "weft/support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Linker/Linker.h>

using llvm::ArrayRef;
using llvm::StringRef;

namespace weft {
namespace {

/// What is at each path now. A cached build holds for as long as this stays the same, which
/// notices an edited header and also a new one that would be found first.
std::string surveyFiles(ArrayRef<std::string> paths) {
  std::string survey;
  for (const std::string &path : paths) survey += surveyFile(path);
  return survey;
}

void checkDisabledPasses(ArrayRef<std::string> names) {
  for (const std::string &name : names) {
    const RegisteredPass *pass = findPass(name);
    if (pass && pass->isOptional) continue;
    const auto optional = make_filter_range(allPasses(), std::mem_fn(&RegisteredPass::isOptional));
    throw Error(CL_INVALID_VALUE,
                "WEFT_DISABLE_PASSES names '{}', which is {}; the choices are: {}", name,
                pass ? "required" : "no pass",
                llvm::join(map_range(optional, std::mem_fn(&RegisteredPass::name)), ", "));
  }
}

/// Runs one build in isolation. `work` fills in the log, and the module if it succeeds.
template <class Work>
BuildResult attempt(const CompilerSettings &settings, cl_int failure, Work work) {
  BuildResult result;
  try {
    checkDisabledPasses(settings.disabledPasses);
    runIsolated([&] {
      ErrorCollectingContext context;
      work(context, result);
      result.log += context.errors();
    });
    if (result.module)
      result.log += static_cast<const Program &>(*result.module).remarks();
    else
      result.status = failure;
  } catch (const Error &error) {
    const bool hasOwnCode =
        llvm::is_contained({CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS,
                            CL_INVALID_LINKER_OPTIONS, CL_OUT_OF_HOST_MEMORY},
                           error.code());
    result.status = hasOwnCode ? error.code() : failure;
    result.module = nullptr;
    result.log += fmt::format("error: {}\n", error.what());
  }
  return result;
}

/// Adds the built-ins to a whole program. Returns the errors, for the log, if it cannot run.
std::vector<std::string> addBuiltins(llvm::Module &module, const BackEnd &backEnd) {
  prepareWholeProgram(module);
  std::vector<std::string> errors = checkOperations(module);
  llvm::append_range(errors, checkInterfaces(module));
  llvm::append_range(errors, checkTarget(module, backEnd.target));
  llvm::append_range(errors, checkInlinePtx(module, backEnd.target));
  if (!errors.empty()) return errors;
  foldNullCasts(module.getContext());
  placeVariables(module);
  linkBuiltins(module, {backEnd.builtins, backEnd.target.maxSubGroups, acceptsRelaxedMath(module),
                        wantsCorrectRounding(module)});
  return checkProgram(module);
}

/// Logs the `errors` of `addBuiltins`, and the limits that the program passes. Returns whether
/// there are none.
bool accept(llvm::Module &module, std::vector<std::string> errors, std::string &log) {
  if (errors.empty())
    for (const std::string &problem : enforceProgramLimits(module))
      errors.push_back("error: " + problem);
  if (errors.empty()) errors = checkImages(module);
  for (const std::string &error : errors) log += error + "\n";
  return errors.empty();
}

const ProgramBinary &contentsOf(const Module &module) {
  return static_cast<const Program &>(module).contents();
}

std::unique_ptr<llvm::Module> readVerified(const Module &binary, llvm::LLVMContext &context,
                                           bool isWholeProgram = false) {
  auto module = (isWholeProgram ? readKernels : readBitcode)(contentsOf(binary).bitcode, context);
  verifyInput(*module);
  return module;
}

std::shared_ptr<Program> makeObject(const llvm::Module &module, std::string_view options) {
  return std::make_shared<Program>(ProgramBinary{CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                                                 std::string(options), writeBitcode(module)});
}

class LlvmCompiler final : public Compiler {
public:
  explicit LlvmCompiler(const CompilerSettings &settings)
      : cache_(settings.cacheFolder, settings.cacheBytes), settings_(settings),
        spirv_(settings.spirvHelper, cache_) {}

  BuildResult build(const SourceFile &source, std::string_view options,
                    const Target &target) const override {
    return attempt(
        settings_, CL_BUILD_PROGRAM_FAILURE, [&](llvm::LLVMContext &context, BuildResult &result) {
          ProgramSaver saver(settings_.dumpFolder, {saved::source, source.text}, {}, options);
          const BuildOptions parsed = parse(options, source, /*isObject=*/false);
          const BackEnd backEnd = makeBackEnd(target);
          const std::string identity = backEnd.identity();
          const StringRef key[] = {settings_.keepsLines ? "program with lines" : "program",
                                   source.name,
                                   source.text,
                                   options,
                                   identity,
                                   versionMacro()};
          ProgramBinary binary{CL_PROGRAM_BINARY_TYPE_EXECUTABLE, std::string(options)};

          enum Field { Log, Bitcode, Linked, Survey, FirstPath };
          if (auto entry = cache_.find(key);
              entry && entry->size() >= FirstPath && settings_.dumpFolder.empty() &&
              (*entry)[Survey] == surveyFiles(ArrayRef(*entry).drop_front(FirstPath))) {
            result.log = (*entry)[Log];
            result.fromCache = true;
            binary.bitcode = (*entry)[Bitcode];
            const auto linked = readBitcode((*entry)[Linked], context);
            result.module = std::make_shared<Executable>(binary, *linked, (*entry)[Linked], backEnd,
                                                         cache_, settings_);
            return;
          }

          const FrontEndResult compiled = runFrontEnd(context, source, {}, parsed, target);
          saver.addFiles(compiled.pathsTried);
          result.log = compiled.log;
          if (!compiled.module) return;
          binary.bitcode = writeBitcode(*compiled.module);
          std::vector<std::string> errors = addBuiltins(*compiled.module, backEnd);
          if (!errors.empty()) addLines(errors, source, parsed, backEnd);
          if (!accept(*compiled.module, std::move(errors), result.log)) return;
          const std::string linked = writeBitcode(*compiled.module);
          result.module = std::make_shared<Executable>(binary, *compiled.module, linked, backEnd,
                                                       cache_, settings_);

          // Its code is still cached, under the IR that it has now.
          if (compiled.readsClock) return;
          const std::string survey = llvm::join(llvm::make_second_range(compiled.pathsTried), "");
          std::vector<StringRef> entry = {result.log, binary.bitcode, linked, survey};
          llvm::append_range(entry, llvm::make_first_range(compiled.pathsTried));
          cache_.store(key, entry);
        });
  }

  BuildResult build(const Module &binary, std::string_view options,
                    const Target &target) const override {
    return attempt(
        settings_, CL_BUILD_PROGRAM_FAILURE, [&](llvm::LLVMContext &context, BuildResult &result) {
          const BuildOptions parsed = parseCompilerOptions(options, CL_INVALID_BUILD_OPTIONS);
          ProgramBinary contents = contentsOf(binary);
          const auto module = readVerified(binary, context);
          if (parsed.uniformGroups) requireUniformGroups(*module);
          if (parsed.loudPoison) requireLoudPoison(*module);
          if (limitDebugLevel(*module, parsed.debug) || parsed.uniformGroups || parsed.loudPoison)
            contents.bitcode = writeBitcode(*module);
          makeExecutable(std::move(contents), *module, target, result);
        });
  }

  BuildResult compile(const SourceFile &source, std::span<const SourceFile> headers,
                      std::string_view options, const Target &target) const override {
    return attempt(
        settings_, CL_COMPILE_PROGRAM_FAILURE,
        [&](llvm::LLVMContext &context, BuildResult &result) {
          ProgramSaver saver(settings_.dumpFolder, {saved::source, source.text}, headers, options);
          const BuildOptions parsed = parse(options, source, /*isObject=*/true);
          const FrontEndResult compiled = runFrontEnd(context, source, headers, parsed, target);
          saver.addFiles(compiled.pathsTried);
          result.log = compiled.log;
          if (compiled.module) result.module = makeObject(*compiled.module, options);
        });
  }

  BuildResult link(std::span<const std::shared_ptr<const Module>> inputs, std::string_view options,
                   const Target &target) const override {
    return attempt(
        settings_, CL_LINK_PROGRAM_FAILURE, [&](llvm::LLVMContext &context, BuildResult &result) {
          const BuildOptions parsed = parseLinkerOptions(options);
          if (inputs.empty()) throw Error(CL_INVALID_VALUE, "there is nothing to link");
          const auto whole =
              readVerified(*inputs.front(), context, inputs.size() == 1 && !parsed.createLibrary);
          llvm::Linker linker(*whole);
          for (const auto &input : inputs.subspan(1))
            if (linker.linkInModule(readVerified(*input, context))) return;
          ProgramBinary binary{CL_PROGRAM_BINARY_TYPE_LIBRARY, std::string(options),
                               writeBitcode(*whole)};
          if (parsed.createLibrary)
            result.module = std::make_shared<Program>(std::move(binary));
          else
            makeExecutable(std::move(binary), *whole, target, result);
        });
  }

  std::shared_ptr<const Module> open(std::string_view binary) const override {
    return std::make_shared<Program>(ProgramBinary::decode(binary));
  }

  spirv::Program readSpirv(std::string_view bytes) const override {
    spirv::Program program;
    runIsolated([&] { program = spirv_.read(bytes); });
    return program;
  }

  BuildResult build(const spirv::Program &program, const spirv::Constants &constants,
                    std::string_view options, const Target &target) const override {
    return attempt(
        settings_, CL_BUILD_PROGRAM_FAILURE, [&](llvm::LLVMContext &context, BuildResult &result) {
          save(program, options);
          const auto module = spirv_.run(context, program, constants,
                                         parseCompilerOptions(options, CL_INVALID_BUILD_OPTIONS));
          makeExecutable({.options = std::string(options), .bitcode = writeBitcode(*module)},
                         *module, target, result);
        });
  }

  BuildResult compile(const spirv::Program &program, const spirv::Constants &constants,
                      std::string_view options) const override {
    return attempt(settings_, CL_COMPILE_PROGRAM_FAILURE,
                   [&](llvm::LLVMContext &context, BuildResult &result) {
                     save(program, options);
                     const auto module =
                         spirv_.run(context, program, constants,
                                    parseCompilerOptions(options, CL_INVALID_COMPILER_OPTIONS));
                     result.module = makeObject(*module, options);
                   });
  }

  std::unique_ptr<LoadedCode> load(std::string_view code) const override {
    const ForkGate::Pass pass = passForkGate();
    return loadObjects(code, settings_.writesPerfMap);
  }

  std::vector<Stage> stages(const Target &target) const override {
    return makeBackEnd(target).stages();
  }

private:
  /// The devices report OpenCL 3.1 if they take SPIR-V.
  StringRef versionMacro() const {
    return settings_.spirvHelper.empty() ? "-D__OPENCL_VERSION__=300" : "-D__OPENCL_VERSION__=310";
  }

  void save(const spirv::Program &program, std::string_view options) const {
    if (settings_.dumpFolder.empty()) return;
    const ProgramSaver saver(settings_.dumpFolder, {saved::spirv, program.bytes}, {}, options);
  }

  BuildOptions parse(std::string_view options, const SourceFile &source, bool isObject) const {
    BuildOptions parsed = parseCompilerOptions(options, isObject ? CL_INVALID_COMPILER_OPTIONS
                                                                 : CL_INVALID_BUILD_OPTIONS);
    parsed.isObject = isObject;
    parsed.savedProgram = settings_.savedProgram;
    parsed.clangArguments.insert(parsed.clangArguments.begin(), versionMacro().str());
    requestDebugInfo(parsed, source, settings_);
    return parsed;
  }

  /// Finds the same errors in a compilation with line numbers, for which only a program that fails
  /// need pay.
  static void addLines(std::vector<std::string> &errors, const SourceFile &source,
                       BuildOptions options, const BackEnd &backEnd) {
    ErrorCollectingContext context;
    options.debug = DebugLevel::None;
    requestDebugInfo(options, source, {.keepsLines = true});
    const auto module = runFrontEnd(context, source, {}, options, backEnd.target).module;
    if (!module) return;
    if (auto placed = addBuiltins(*module, backEnd); !placed.empty()) errors = std::move(placed);
  }

  void makeExecutable(ProgramBinary binary, llvm::Module &module, const Target &target,
                      BuildResult &result) const {
    const BackEnd backEnd = makeBackEnd(target);
    if (!accept(module, addBuiltins(module, backEnd), result.log)) return;
    binary.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    result.module = std::make_shared<Executable>(std::move(binary), module, writeBitcode(module),
                                                 backEnd, cache_, settings_);
  }

  Cache cache_;
  CompilerSettings settings_;
  SpirvFrontEnd spirv_;
};

} // namespace
} // namespace weft

extern "C" [[gnu::visibility("default")]] weft::Compiler *
weftCreateCompiler(const weft::CompilerSettings &settings) {
  weft::prepareIsolation(settings.forkGate);
  return new weft::LlvmCompiler(settings);
}
