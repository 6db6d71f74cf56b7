#include "weft/run.h"

#include "common/system.h"
#include "weft/settings.h"
#include "weft/timeline_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace weft::tools {
namespace {

constexpr auto flags = std::to_array<RunFlag>({
    {"--devices", settings::devices.name, "Offer these devices, such as cpu or cuda:1", "NAMES"},
    {"--threads", settings::cpuThreads.name, "Run CPU kernels on this many threads", "COUNT"},
    {"--isa", settings::cpuInstructionSet.name, "Use sse4.2, avx2, avx512 or neon", "NAME"},
    {"--log", settings::log.name, "Print errors (error), or what Weft does too (info)", "LEVEL"},
    {"--build-options", settings::buildOptions.name, "Add these options to every build", "TEXT"},
    {"--cache-dir", settings::cacheDir.name, "Keep compiled kernels here", "FOLDER"},
    {"--no-cache", settings::cache.name, "Compile every kernel afresh", nullptr, "0"},
    {"--check", settings::check.name, "Stop kernels at bad accesses, barriers and races"},
    {"--explain", settings::explain.name, "Say how each kernel is vectorised", nullptr, "launch"},
    {"--trace", settings::trace.name, "Write a timeline that Perfetto opens", "FILE"},
    {"--stats", settings::stats.name, "Print the time in each kernel at exit"},
    {"--debug", settings::buildOptions.name, "Build kernels for gdb, with -g", nullptr, "-g -O0"},
    {"--perf", settings::buildOptions.name, "Name kernels for perf, at full speed", nullptr,
     "-g -O2"},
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
  for (auto [flag, value] : options.flags) {
    const std::string_view kind = flag->argument ? flag->argument : "";
    if ((kind == "FILE" || kind == "FOLDER") && !value.empty())
      value = std::filesystem::absolute(value);
    if (!flag->argument && std::string_view(flag->variable) == settings::buildOptions.name)
      addedOptions.append(" ").append(value);
    else
      setenv(flag->variable, value.c_str(), 1);
  }
  if (!addedOptions.empty())
    setenv(settings::buildOptions.name, (settings::buildOptions.value() + addedOptions).c_str(), 1);
  holdTimeline(settings::trace.value());
  // The binaries that PyOpenCL keeps have no source lines, and know nothing of added options.
  if (settings::check.isOn() || settings::explain.isOn() || !addedOptions.empty())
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
