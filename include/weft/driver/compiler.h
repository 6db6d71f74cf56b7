#pragma once

#include "weft/driver/kernel_effects.h"
#include "weft/driver/kernel_info.h"
#include "weft/driver/spirv.h"
#include "weft/driver/target.h"

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The interface of the compiler library. Every method may be called from any thread, and reports
/// failure by throwing `Error` unless it returns a `BuildResult`.
namespace weft {

/// The block of device memory that holds a program's `global` variables, as it starts out.
struct VariableBlock {
  size_t bytes = 0, alignment = 1;
  std::string contents; ///< Of its first bytes. The rest are zero.
  /// Where `contents` has 64-bit offsets into the block, to which its address must be added.
  std::vector<size_t> pointers;
};

/// What `Module::trace` reports.
struct Tracing {
  std::vector<std::string> printAfter; ///< The passes after which the IR is shown.
  bool timesPasses = false;
};

/// A program in the compiler's own form, for one target. It never changes.
class Module {
public:
  virtual ~Module() = default;

  virtual cl_program_binary_type type() const = 0;
  /// What CL_PROGRAM_BINARIES returns and `Compiler::open` reads.
  virtual std::string binary() const = 0;
  /// The kernels, in source order. Empty until the module has been built as an executable.
  virtual std::span<const KernelInfo> kernels() const = 0;
  /// The same without the `constructorKernel`.
  std::span<const KernelInfo> listedKernels() const {
    const std::span<const KernelInfo> all = kernels();
    const bool constructs =
        !all.empty() && all.back().name == constructorKernel && all.back().arguments.empty();
    return all.first(all.size() - constructs);
  }
  /// What all the kernels of an executable share. Null if it has no such variables.
  virtual const VariableBlock *variables() const { return nullptr; }

  /// The code of one of `kernels()`, from the cache if it is there. For a CPU it is an object file,
  /// or an archive of them, for `Compiler::load`, with the symbols of `abi/cpu.h`. For PTX, see
  /// `abi/ptx.h`.
  virtual std::string generate(const KernelInfo &kernel, const Variant &variant) const = 0;
  /// Whether `generate` would find that code in the cache.
  virtual bool isCached(const KernelInfo & /*kernel*/, const Variant & /*variant*/) const {
    return false;
  }
  /// The IR or assembly of one of `kernels()` after one of `Compiler::stages`.
  virtual std::string print(const KernelInfo &kernel, const Variant &variant,
                            std::string_view stage) const = 0;
  /// Generates one of `kernels()` afresh, and returns what `tracing` asks for.
  virtual std::string trace(const KernelInfo &kernel, const Variant &variant,
                            const Tracing &tracing) const = 0;
  /// How one of `kernels()` is vectorised for a CPU and why, as diagnostics. They have source lines
  /// if the compiler has `CompilerSettings::keepsLines`.
  virtual std::string explain(const KernelInfo & /*kernel*/, const Variant & /*variant*/) const {
    return {};
  }
  /// What one of `kernels()` writes, and how closely two runs must agree on it. With
  /// `acrossDevices` they may be on different devices. It takes about as long as generating code.
  virtual KernelEffects effects(const KernelInfo &kernel, bool acrossDevices) const = 0;
};

/// Machine code in this process. Destroying it unmaps the code.
class LoadedCode {
public:
  virtual ~LoadedCode() = default;
  virtual void *symbol(std::string_view name) const = 0;
};

struct SourceFile {
  std::string name; ///< Used in diagnostics and, for a header, by `#include`.
  std::string text;
};

struct BuildResult {
  /// CL_SUCCESS, or the code for the OpenCL call that the method stands for, such as
  /// CL_INVALID_BUILD_OPTIONS or CL_LINK_PROGRAM_FAILURE. The log then says why.
  cl_int status = CL_SUCCESS;
  std::string log;
  std::shared_ptr<const Module> module; ///< Null on failure.
  bool fromCache = false;
};

struct PassSummary {
  std::string_view name, description;
  bool isOptional; ///< The kernel is right without it, so it may be disabled.
};

/// A part of the pipeline, after which a kernel can be printed.
struct Stage {
  std::string_view name, description;
  std::vector<PassSummary> passes;
};

/// The names of the optional passes, in the order in which they run.
inline std::vector<std::string> optionalPasses(std::span<const Stage> stages) {
  std::vector<std::string> names;
  for (const Stage &stage : stages)
    for (const PassSummary &pass : stage.passes)
      if (pass.isOptional) names.emplace_back(pass.name);
  return names;
}

class Compiler {
public:
  virtual ~Compiler() = default;

  /// clBuildProgram, from source or from a module that `open` returned.
  virtual BuildResult build(const SourceFile &source, std::string_view options,
                            const Target &target) const = 0;
  virtual BuildResult build(const Module &binary, std::string_view options,
                            const Target &target) const = 0;
  /// clCompileProgram.
  virtual BuildResult compile(const SourceFile &source, std::span<const SourceFile> headers,
                              std::string_view options, const Target &target) const = 0;
  /// clLinkProgram.
  virtual BuildResult link(std::span<const std::shared_ptr<const Module>> inputs,
                           std::string_view options, const Target &target) const = 0;
  /// Reads a program binary, or throws CL_INVALID_BINARY.
  virtual std::shared_ptr<const Module> open(std::string_view binary) const = 0;

  /// clCreateProgramWithIL. Throws CL_INVALID_VALUE unless `bytes` are a valid SPIR-V module.
  virtual spirv::Program readSpirv(std::string_view bytes) const = 0;
  /// clBuildProgram and clCompileProgram for such a module.
  virtual BuildResult build(const spirv::Program &program, const spirv::Constants &constants,
                            std::string_view options, const Target &target) const = 0;
  virtual BuildResult compile(const spirv::Program &program, const spirv::Constants &constants,
                              std::string_view options) const = 0;

  virtual std::unique_ptr<LoadedCode> load(std::string_view code) const = 0;

  /// The stages of the target's pipeline, in order.
  virtual std::vector<Stage> stages(const Target &target) const = 0;
};

class ForkGate;
class Jobs;

struct CompilerSettings {
  std::string cacheFolder; ///< Created at need. Empty for no cache.
  /// The most that the folder's entries may take together.
  uint64_t cacheBytes = uint64_t{1} << 30;

  /// Programs remember their source lines, for checked code and explanations.
  bool keepsLines = false;
  /// Where `Module::explain` is shown unasked: in each build log, or on standard error for each
  /// variant that is generated.
  enum class Explain { Never, InLog, AtLaunch } explain = Explain::Never;
  /// If not null, called at the end of each `Module::generate`.
  void (*onGenerated)(const KernelInfo &kernel, std::chrono::steady_clock::time_point start,
                      bool fromCache) = nullptr;

  /// Optional passes to leave out. Any other name fails every build, with the valid ones.
  std::vector<std::string> disabledPasses;
  /// The IR is verified after every pass.
  bool verifiesIr = false;

  /// If not empty, each program is saved in a folder of its own there; see `saved_program.h`.
  std::string dumpFolder;
  /// If not empty, such a folder, from which all headers come.
  std::string savedProgram;

  /// `Compiler::load` adds the names of functions to `/tmp/perf-PID.map`.
  bool writesPerfMap = false;

  /// Holds back `fork` while LLVM runs. A program that never forks needs none.
  ForkGate *forkGate = nullptr;
  /// The threads that help with the parts of a long kernel. If null, it is generated whole.
  Jobs &(*jobs)() = nullptr;

  /// The path of `spirv::helperProgram`. Empty if it is not installed.
  std::string spirvHelper;
};

/// The compiler library's file, in `lib/weft`, and its one export, which returns a new compiler.
/// The library must stay loaded for the rest of the process.
inline constexpr const char *compilerLibrary = "libweft-compiler.so";
inline constexpr const char *compilerFactorySymbol = "weftCreateCompiler";
using CompilerFactory = Compiler *(const CompilerSettings &);

} // namespace weft
