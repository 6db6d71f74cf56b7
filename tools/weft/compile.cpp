#include "weft/commands.h"
#include "weft/driver/compiler.h"
#include "weft/driver/saved_program.h"
#include "weft/driver/targets.h"
#include "weft/driver/typical_launch.h"
#include "weft/support/diagnostics.h"
#include "weft/support/error.h"
#include "weft/support/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace weft::tools {
namespace {

template <class Items> std::string namesOf(const Items &items) {
  std::vector<std::string_view> names;
  names.reserve(items.size());
  for (const auto &item : items) names.emplace_back(item.name);
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

Target chooseTarget(const Compiler &compiler, const CompileOptions &options) {
  if (options.device == "cuda") return ptxTarget(options.architecture);
  if (options.device != "cpu")
    throw BadInput("unknown device '{}'; the choices are: cpu, cuda", options.device);
  Target target = cpuTarget(options.architecture);
  // An empty program builds for every architecture that the compiler knows.
  if (const BuildResult empty = compiler.build({"empty.cl", ""}, "", target); !empty.module)
    throw BadInput("{}", empty.log.substr(0, empty.log.find('\n')));
  return target;
}

/// The folder of a program that WEFT_DUMP has saved, if `file` is that or the program in it.
std::filesystem::path savedProgramOf(const std::filesystem::path &file) {
  std::error_code ignored;
  const bool isProgram = file.filename() == saved::source || file.filename() == saved::spirv;
  const std::filesystem::path folder = isProgram ? file.parent_path() / "." : file;
  return exists(folder / saved::options, ignored) && exists(folder / saved::directory, ignored)
             ? folder
             : "";
}

std::string buildOptions(const CompileOptions &options) {
  std::ostringstream text;
  std::filesystem::path folder = std::filesystem::path(options.file).parent_path();
  if (options.file.ends_with(".clcpp")) text << "-cl-std=CLC++2021 ";
  if (const auto program = savedProgramOf(options.file); !program.empty()) {
    text << readFile(program / saved::options) << ' ';
    folder.clear();
  }
  for (const std::string &macro : options.macros) text << "-D " << std::quoted(macro) << ' ';
  for (const std::string &path : options.includeFolders) text << "-I " << std::quoted(path) << ' ';
  if (!folder.empty()) text << "-I " << std::quoted(folder.string()) << ' ';
  return text.str() + options.buildOptions;
}

/// SPIR-V is known by its first bytes, so that it can be piped, or by its name if those are
/// damaged.
BuildResult build(const Compiler &compiler, const SourceFile &file, const std::string &options,
                  const Target &target) {
  if (!spirv::isModule(file.text) && !file.name.ends_with(".spv"))
    return compiler.build(file, options, target);
  try {
    return compiler.build(compiler.readSpirv(file.text), {}, options, target);
  } catch (const Error &error) {
    return {CL_BUILD_PROGRAM_FAILURE, fmt::format("{}: error: {}\n", file.name, error.what())};
  }
}

std::optional<Size3> chooseLocalSize(const CompileOptions &options, const KernelInfo &kernel) {
  const std::optional<Size3> &required = kernel.requiredGroupSize;
  if (options.localSize.empty()) return required;
  Size3 given{1, 1, 1};
  std::ranges::copy(options.localSize, given.begin());
  if (required && required != given)
    throw BadInput("kernel '{}' requires the local size {}", kernel.name,
                   fmt::join(*required, ","));
  return given;
}

Variant chooseVariant(const CompileOptions &options, const KernelInfo &kernel) {
  const bool ordinary = !options.generic;
  Variant variant{.zeroOffset = ordinary,
                  .smallIds = ordinary,
                  .smallBuffers = ordinary,
                  .distinctBuffers = ordinary};
  if (const auto size = chooseLocalSize(options, kernel))
    std::ranges::copy(*size, variant.localSize.begin());
  return variant;
}

void checkLocalSize(const std::vector<uint32_t> &size) {
  constexpr uint32_t limit = 1 << 16;
  double items = 1;
  for (const uint32_t extent : size) items *= extent;
  if (size.size() > 3 || items < 1 || items > limit)
    throw BadInput("--local-size takes one to three numbers whose product is from 1 to {}", limit);
}

std::vector<KernelInfo> chooseKernels(const CompileOptions &options, const Module &module) {
  const std::span<const KernelInfo> all = module.listedKernels();
  if (options.kernels.empty()) return {all.begin(), all.end()};
  std::vector<KernelInfo> chosen;
  for (const std::string &name : options.kernels) {
    const auto kernel = std::ranges::find(all, name, &KernelInfo::name);
    if (kernel == all.end())
      throw BadInput("there is no kernel '{}'; the choices are: {}", name, namesOf(all));
    chosen.push_back(*kernel);
  }
  return chosen;
}

std::string summary(const KernelInfo &kernel) {
  std::string text =
      fmt::format("{}({})", kernel.name, kernel.arguments.empty() ? "" : namesOf(kernel.arguments));
  if (kernel.requiredGroupSize)
    text += fmt::format(", local size {}", fmt::join(*kernel.requiredGroupSize, ","));
  if (kernel.localBytes) text += fmt::format(", {} bytes of local memory", kernel.localBytes);
  return text + "\n";
}

std::unique_ptr<Compiler> openCompiler(CompilerSettings settings) {
  settings.disabledPasses = settings::disablePasses.value().value_or(settings.disabledPasses);
  settings.verifiesIr = settings::verifyIr.isOn();
  settings.spirvHelper = installed(WEFT_PRIVATE_DIR) / spirv::helperProgram;
  auto *create = reinterpret_cast<CompilerFactory *>(
      loadSymbol(installed(WEFT_PRIVATE_DIR) / compilerLibrary, compilerFactorySymbol));
  return std::unique_ptr<Compiler>(create(settings));
}

/// Prints the build log too.
BuildResult buildFile(const Compiler &compiler, const CompileOptions &options,
                      const Target &target) {
  if (options.file.empty()) throw BadInput("name a file to compile, or - for standard input");
  std::filesystem::path file = options.file;
  if (std::error_code ignored; savedProgramOf(file) == file)
    file /= exists(file / saved::spirv, ignored) ? saved::spirv : saved::source;
  const bool isPiped = file == "-";
  const SourceFile source{isPiped ? "stdin.cl" : file, readFile(isPiped ? "/dev/stdin" : file)};
  BuildResult built = build(compiler, source, buildOptions(options), target);
  printDiagnostics(stderr, built.log);
  if (built.module && built.module->kernels().empty())
    fmt::print(stderr, "{} has no kernel\n", source.name);
  return built;
}

void listPasses(std::span<const Stage> stages) {
  for (const Stage &stage : stages) {
    if (!stage.passes.empty()) fmt::print("{}:\n", stage.name);
    for (const PassSummary &pass : stage.passes)
      fmt::print("  {:23}{:10}{}\n", pass.name, pass.isOptional ? "optional" : "required",
                 pass.description);
  }
}

void checkPassNames(std::span<const Stage> stages, const std::vector<std::string> &names) {
  std::vector<PassSummary> passes;
  const auto isKnown = [&](std::string_view name) {
    return std::ranges::count(passes, name, &PassSummary::name) > 0;
  };
  for (const Stage &stage : stages)
    for (const PassSummary &pass : stage.passes)
      if (!isKnown(pass.name)) passes.push_back(pass);
  for (const std::string &name : names)
    if (!isKnown(name))
      throw BadInput("unknown pass '{}'; the choices are: {}", name, namesOf(passes));
}

ExitStatus statusOf(const BuildResult &failed) {
  return failed.status == CL_BUILD_PROGRAM_FAILURE ? Failed : Misused;
}

} // namespace

ExitStatus explain(const CompileOptions &options) {
  checkLocalSize(options.localSize);
  const auto compiler =
      openCompiler({.keepsLines = true, .savedProgram = savedProgramOf(options.file)});
  const BuildResult built = buildFile(*compiler, options, chooseTarget(*compiler, options));
  if (!built.module) return statusOf(built);
  for (const KernelInfo &kernel : chooseKernels(options, *built.module)) {
    const std::optional<Size3> size = chooseLocalSize(options, kernel);
    printDiagnostics(stdout, built.module->explain(kernel, typicalVariant(kernel, size)));
    if (kernel.uses.groups && !size)
      printDiagnostics(
          stdout, "note: a launch is compiled for its own local size; name that with --local-size");
  }
  return Success;
}

ExitStatus compile(const CompileOptions &options) {
  checkLocalSize(options.localSize);
  const auto compiler = openCompiler({.savedProgram = savedProgramOf(options.file)});
  const Target target = chooseTarget(*compiler, options);

  const std::vector<Stage> stages = compiler->stages(target);
  if (options.listStages) {
    for (const Stage &stage : stages) fmt::print("{:14}{}\n", stage.name, stage.description);
    return Success;
  }
  if (options.listPasses) {
    listPasses(stages);
    return Success;
  }
  checkPassNames(stages, options.printAfter);
  if (!options.stage.empty() && std::ranges::count(stages, options.stage, &Stage::name) == 0)
    throw BadInput("unknown stage '{}'; the choices are: {}", options.stage, namesOf(stages));
  if (std::error_code absent; std::filesystem::equivalent(options.file, options.output, absent))
    throw BadInput("the output would overwrite {}", options.file);

  const BuildResult built = buildFile(*compiler, options, target);
  if (!built.module) return statusOf(built);

  std::string output;
  for (const KernelInfo &kernel : chooseKernels(options, *built.module)) {
    const Variant variant = chooseVariant(options, kernel);
    if (options.timesPasses)
      fmt::print(stderr, "{}", built.module->trace(kernel, variant, {.timesPasses = true}));
    if (!options.printAfter.empty())
      output += built.module->trace(kernel, variant, {.printAfter = options.printAfter});
    if (!options.stage.empty()) {
      output += built.module->print(kernel, variant, options.stage);
    } else if (options.printAfter.empty()) {
      if (!options.timesPasses) built.module->generate(kernel, variant);
      output += summary(kernel);
    }
  }
  if (options.output.empty() || options.output == "-")
    fmt::print("{}", output);
  else
    writeFile(options.output, output);
  return Success;
}

} // namespace weft::tools
