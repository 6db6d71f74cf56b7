#pragma once

#include "weft/pocl_settings.h"

#include <array>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

/// Every environment variable that Weft reads. A test keeps `docs/settings.md` in step.
namespace weft::settings {

struct Setting {
  const char *name;
  std::string_view whenUnset;
  std::string_view description;

  /// The variable's text, or else what one of PoCL's says. An empty variable counts as unset.
  std::string value() const { return read().second; }
  /// The variable that gives the value, for messages.
  const char *source() const { return read().first; }
  /// For a switch: whether it is set to anything but `0` or `off`.
  bool isOn() const {
    const std::string text = value();
    return !text.empty() && text != "0" && text != "off";
  }

private:
  std::pair<const char *, std::string> read() const {
    if (const char *text = std::getenv(name); text && *text) return {name, text};
    for (const pocl::Alias &alias : pocl::aliases)
      if (const char *text = alias.setting == name ? std::getenv(alias.name) : nullptr;
          text && *text)
        if (std::string value = alias.translate(text); !value.empty()) return {alias.name, value};
    return {name, ""};
  }
};

inline constexpr Setting devices{
    "WEFT_DEVICES", "every device found",
    "The devices to offer, in order: a driver such as `cpu`, or one of its devices such as "
    "`cpu:0`. Separate names with commas or spaces; letter case does not matter."};

inline constexpr Setting cpuThreads{"WEFT_CPU_THREADS", "every processor that the process may use",
                                    "How many threads run a kernel on the CPU, from 1 to 4096."};

inline constexpr Setting cpuInstructionSet{
    "WEFT_CPU_ISA", "the best that the processor has",
    "The instruction set of CPU kernels: `sse4.2`, `avx2` or `avx512` on x86-64, `neon` on "
    "AArch64."};

inline constexpr Setting log{
    "WEFT_LOG", "`off`",
    "What to print on standard error: `off` (or `0`) for nothing, `error` (or `1`) for why a call, "
    "command or setting failed, `info` (or `2`) for devices and code generation too."};

inline constexpr Setting cacheDir{"WEFT_CACHE_DIR", "`$XDG_CACHE_HOME/weft`, else `~/.cache/weft`",
                                  "The folder that keeps compiled kernels."};

inline constexpr Setting cache{
    "WEFT_CACHE", "`1`", "`0` compiles every kernel afresh and keeps none; `1` uses the cache."};

inline constexpr Setting buildOptions{
    "WEFT_BUILD_OPTIONS", "none",
    "Options that follow the program's own in each `clBuildProgram` and `clCompileProgram`."};

inline constexpr Setting cacheSize{
    "WEFT_CACHE_SIZE", "`1G`",
    "The most that the cache may hold, in bytes or with `K`, `M` or `G` for a power of 1024. With "
    "`0`, there is no cache."};

inline constexpr Setting check{
    "WEFT_CHECK", "`0`",
    "`1` stops a kernel on the CPU at its first bad access, divergent barrier or race on local "
    "memory, and reports it on standard error."};

inline constexpr Setting explain{
    "WEFT_EXPLAIN", "`0`",
    "`1` adds to each build log how the kernels are vectorised for the CPU. `launch` prints that "
    "on standard error instead, for the sizes of each real launch."};

inline constexpr Setting trace{
    "WEFT_TRACE", "no timeline",
    "A file that receives a timeline of builds and commands, in the JSON that Perfetto opens. `%p` "
    "in its name stands for the process id."};

inline constexpr Setting stats{
    "WEFT_STATS", "`0`", "`1` prints the time spent in each kernel on standard error, at exit."};

inline constexpr std::array all{
    devices,      cpuThreads, cpuInstructionSet, log,   cacheDir, cacheSize, cache,
    buildOptions, check,      explain,           trace, stats,
};

/// The folder for `CompilerSettings`. Empty if the cache is off or the environment names none.
inline std::string cacheFolder() {
  if (cache.value() == "0") return {};
  if (std::string folder = cacheDir.value(); !folder.empty()) return folder;
  // The XDG specification says to ignore a relative path.
  if (const char *base = std::getenv("XDG_CACHE_HOME"); base && *base == '/')
    return std::string(base) + "/weft";
  if (const char *home = std::getenv("HOME"); home && *home)
    return std::string(home) + "/.cache/weft";
  return {};
}

} // namespace weft::settings
