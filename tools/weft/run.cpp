#include "weft/run.h"

#include "common/system.h"
#include "weft/support/timeline_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace weft::tools {
namespace {

constexpr auto flags = std::to_array<RunFlag>({
    {"--devices", settings::devices, "Offer these devices, such as cpu or cuda:1", "NAMES"},
    {"--threads", settings::cpuThreads, "Run CPU kernels on this many threads", "COUNT"},
    {"--isa", settings::cpuInstructionSet, "Use sse4.2, avx2, avx512 or neon", "NAME"},
    {"--as-gpu", settings::cpuAsGpu, "Offer the CPU as a GPU"},
    {"--log", settings::log, "Print errors (error), or what Weft does too (info)", "LEVEL"},
    {"--build-options", settings::buildOptions, "Add these options to every build", "TEXT"},
    {"--cache-dir", settings::cacheDir, "Keep compiled kernels here", "FOLDER"},
    {"--no-cache", settings::cache, "Compile every kernel afresh", nullptr, "0"},
    {"--check", settings::check, "Stop kernels at bad accesses, barriers and races"},
    {"--verify", settings::verify, "Compare each launch with the scalar path"},
    {"--explain", settings::explain, "Say how each kernel is vectorised", nullptr, "launch"},
    {"--trace", settings::trace, "Write a timeline that Perfetto opens", "FILE"},
    {"--stats", settings::stats, "Print the time in each kernel at exit"},
    {"--debug", settings::buildOptions, "Build kernels for gdb, with -g -O0", nullptr, "-g -O0"},
    {"--perf", settings::perf, "Name kernels for perf"},
    {"--dump", settings::dump, "Save each program's source, headers and options", "FOLDER"},
});

/// Leads each way in which a program finds OpenCL to Weft.
void hideOtherPlatforms() {
  // A program that asks for libOpenCL.so.1 gets Weft's, so no loader need be installed.
  std::string path = installed(WEFT_PRIVATE_DIR);
  if (path.find_first_of(":;") != std::string::npos)
    throw Failure("LD_LIBRARY_PATH cannot hold {}; move Weft to a path without : or ;", path);
  if (const char *others = std::getenv("LD_LIBRARY_PATH"); others && *others)
    path += fmt::format(":{}", others);
  setenv("LD_LIBRARY_PATH", path.c_str(), 1);

  // A program may bring a loader of its own. ocl-icd takes a library for the first variable;
  // Khronos's loader finds no folder there, and reads the second. libweft.so would be a second
  // copy of Weft, whose objects the other libraries of the process could not use.
  for (const char *variable : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"})
    setenv(variable, (installed(WEFT_PRIVATE_DIR) / "libOpenCL.so.1").c_str(), 1);
}

/// The program may change its working directory, so a path is made absolute.
std::string variableText(const settings::Setting &setting, std::string_view text) {
  std::string path;
  if (&setting == &settings::trace) path = *settings::parseTraceFile(text);
  if (&setting == &settings::cacheDir || &setting == &settings::dump)
    path = *settings::parsePath(text);
  return path.empty() ? std::string(text) : std::filesystem::absolute(path).string();
}

/// A value that the variable would ignore leaves it as it is.
void setVariable(const RunFlag &flag, std::string_view value) {
  const std::string_view text = settings::trimmed(value);
  if (text.empty() || flag.setting.accepts(text))
    setenv(flag.setting.name, variableText(flag.setting, text).c_str(), 1);
  else
    fmt::print(stderr, "weft: {}\n", flag.setting.refusal({flag.name, std::string(text)}));
}

/// Starts the file afresh. The program inherits it open, so all its children add to one timeline.
void holdTimeline(const std::string &path) {
  if (path.empty() || path.find("%p") != std::string::npos) return;
  if (timeline::openFile(path, 0) < 0)
    throw BadInput("cannot write the timeline to {}: {}", path, timeline::problem());
}

} // namespace

std::span<const RunFlag> runFlags() { return flags; }

int runProgram(const RunOptions &options) {
  std::vector<std::string> words = options.words;
  if (words.empty()) throw BadInput("name a program, as in: weft run -- clinfo --list");
  if (words[0].starts_with('-')) throw BadInput("'weft run' has no option {}", words[0]);

  hideOtherPlatforms();
  std::string addedOptions;
  for (const auto &[flag, value] : options.flags) {
    if (!flag->argument && &flag->setting == &settings::buildOptions)
      addedOptions.append(" ").append(value);
    else
      setVariable(*flag, value);
  }
  if (!addedOptions.empty())
    setenv(settings::buildOptions.name,
           (settings::buildOptions.value().value_or("") + addedOptions).c_str(), 1);
  holdTimeline(settings::trace.value().value_or(""));
  // The binaries that PyOpenCL keeps have no source, and know nothing of added options.
  const bool explains =
      settings::explain.value().value_or(settings::Explain::Off) != settings::Explain::Off;
  if (settings::check.isOn() || explains || settings::dump.value() || !addedOptions.empty())
    setenv("PYOPENCL_NO_CACHE", "1", 0);

  std::vector<char *> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string &word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  const int cause = errno;
  fmt::print(stderr, "weft: cannot run {}: {}\n", words[0], std::strerror(cause));
  return cause == ENOENT ? 127 : 126;
}

} // namespace weft::tools
