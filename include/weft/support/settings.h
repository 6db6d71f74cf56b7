#pragma once

#include "weft/support/pocl_settings.h"

#include <array>
#include <string>
#include <string_view>
#include <vector>

/// Every environment variable that Weft reads. A test keeps `docs/settings.md` in step.
namespace weft::settings {

/// What one variable says.
struct Reading {
  const char *variable;
  std::string text;
};

struct Setting {
  const char *name;
  std::string_view whenUnset;
  std::string_view description;
  bool (*accepts)(std::string_view text);
  std::string_view expected; ///< What `accepts` takes, in words.

  /// The variables that are set for it, Weft's own and then PoCL's. A blank one counts as unset.
  std::vector<Reading> readings() const {
    std::vector<Reading> all;
    if (const std::string_view text = textOf(name); !text.empty())
      all.push_back({name, std::string(text)});
    for (const pocl::Alias &alias : pocl::aliases)
      if (const std::string_view text = alias.setting == name ? textOf(alias.name) : "";
          !text.empty())
        if (std::string value = alias.translate(text); !value.empty())
          all.push_back({alias.name, std::move(value)});
    return all;
  }

  /// The first of them with an acceptable value. The others change nothing.
  std::optional<Reading> inForce() const {
    for (Reading &reading : readings())
      if (accepts(reading.text)) return std::move(reading);
    return std::nullopt;
  }

  /// The sentence for a value that it does not accept.
  std::string refusal(const Reading &reading) const {
    return std::string(reading.variable) + " is '" + reading.text +
           "', which is ignored; it must be " + std::string(expected);
  }
};

/// A setting whose text `Parse` turns into a value.
template <auto Parse> struct Typed : Setting {
  constexpr Typed(const char *name, std::string_view whenUnset, std::string_view description,
                  std::string_view expected = {})
      : Setting{name, whenUnset, description,
                [](std::string_view text) { return Parse(text).has_value(); }, expected} {}

  /// Nothing if it is unset.
  auto value() const {
    const std::optional<Reading> reading = inForce();
    return reading ? Parse(reading->text) : std::nullopt;
  }
};

struct Switch : Typed<parseSwitch> {
  constexpr Switch(const char *name, bool isOnWhenUnset, std::string_view description)
      : Typed(name, isOnWhenUnset ? "`on`" : "`off`", description, "on or off"),
        isOnWhenUnset(isOnWhenUnset) {}

  bool isOn() const { return value().value_or(isOnWhenUnset); }

  bool isOnWhenUnset;
};

enum class LogLevel { Off, Error, Info };

inline std::optional<LogLevel> parseLogLevel(std::string_view text) {
  if (isOneOf(text, {"error"})) return LogLevel::Error;
  if (isOneOf(text, {"info", "2"})) return LogLevel::Info;
  if (const auto isOn = parseSwitch(text)) return *isOn ? LogLevel::Error : LogLevel::Off;
  return std::nullopt;
}

enum class Explain { Off, InLog, AtLaunch };

inline std::optional<Explain> parseExplain(std::string_view text) {
  if (isOneOf(text, {"launch"})) return Explain::AtLaunch;
  if (const auto isOn = parseSwitch(text)) return *isOn ? Explain::InLog : Explain::Off;
  return std::nullopt;
}

enum class QuickCode { Off, On, Mixed };

inline std::optional<QuickCode> parseQuickCode(std::string_view text) {
  if (isOneOf(text, {"mixed"})) return QuickCode::Mixed;
  if (const auto isOn = parseSwitch(text)) return *isOn ? QuickCode::On : QuickCode::Off;
  return std::nullopt;
}

enum class Tuning { Off, On, Forced };

inline std::optional<Tuning> parseTuning(std::string_view text) {
  if (isOneOf(text, {"forced"})) return Tuning::Forced;
  if (const auto isOn = parseSwitch(text)) return *isOn ? Tuning::On : Tuning::Off;
  return std::nullopt;
}

/// The timeline's file. Empty for none.
inline std::optional<std::string> parseTraceFile(std::string_view text) {
  if (const auto isOn = parseSwitch(text)) return *isOn ? "weft-trace.json" : "";
  return parsePath(text);
}

inline constexpr std::string_view pathExpected = "a path, which needs HOME if it starts with ~/";

inline constexpr Typed<parseNames> devices{
    "WEFT_DEVICES", "every device found, less cards that NVIDIA's OpenCL offers",
    "The devices to offer, in order: a driver such as `cpu`, or one of its devices such as "
    "`cpu:0`. Separate names with commas or spaces.",
    "a list of names such as cpu or cuda:0"};

inline constexpr Typed<parseCount<4096>> cpuThreads{
    "WEFT_CPU_THREADS", "every processor that the process may use",
    "How many threads run a kernel on the CPU, from 1 to 4096.", "a number from 1 to 4096"};

/// The CPU driver knows which of them this processor has.
inline constexpr Typed<parseWord> cpuInstructionSet{
    "WEFT_CPU_ISA", "the best that the processor has",
    "The instruction set of CPU kernels: `sse4.2`, `avx2` or `avx512` on x86-64, `neon` on "
    "AArch64."};

inline constexpr Switch cpuAsGpu{
    "WEFT_CPU_AS_GPU", false,
    "`on` offers the CPU as a GPU, for programs that refuse a CPU or give it a slow path."};

inline constexpr Typed<parseLogLevel> log{
    "WEFT_LOG", "`off`",
    "What to print on standard error: `off` for nothing, `error` (or `on`) for why a call, "
    "command or setting failed, `info` (or `2`) for devices and code generation too.",
    "off, error or info"};

inline constexpr Typed<parsePath> cacheDir{"WEFT_CACHE_DIR",
                                           "`$XDG_CACHE_HOME/weft`, else `~/.cache/weft`",
                                           "The folder that keeps compiled kernels.", pathExpected};

inline constexpr Switch cache{"WEFT_CACHE", true,
                              "`off` compiles every kernel afresh and keeps none."};

inline constexpr Typed<parseText> buildOptions{
    "WEFT_BUILD_OPTIONS", "none",
    "Options that follow the program's own in each `clBuildProgram` and `clCompileProgram`."};

inline constexpr Typed<parseSize> cacheSize{
    "WEFT_CACHE_SIZE", "`1G`", "The most that the cache may hold. With `0`, there is no cache.",
    "a size such as 500M or 2GB"};

inline constexpr Typed<parseQuickCode> quickCode{
    "WEFT_QUICK_CODE", "`on`",
    "`off` has every launch on the CPU wait for its full code. `mixed` runs half of each launch's "
    "groups in quick code, to test it.",
    "on, off or mixed"};

inline constexpr Typed<parseTuning> tuning{
    "WEFT_TUNING", "`on`",
    "`off` keeps each kernel on the CPU in its first full code. `forced` runs at once the code "
    "that would otherwise only be tried, to test it.",
    "on, off or forced"};

inline constexpr Switch check{
    "WEFT_CHECK", false,
    "`on` stops a kernel on the CPU at its first bad access, divergent barrier or race on local "
    "memory, and reports it on standard error."};

inline constexpr Switch verify{
    "WEFT_VERIFY", false,
    "`on` also runs each launch on the CPU's scalar path, reports on standard error if the results "
    "differ, and goes on with the scalar result."};

inline constexpr Typed<parseNames> disablePasses{
    "WEFT_DISABLE_PASSES", "none",
    "Optional passes that the compiler leaves out, separated by commas. `weft compile "
    "--list-passes` shows them. Any other name fails every build.",
    "a list of passes such as widen,batch-chains"};

inline constexpr Switch verifyIr{"WEFT_VERIFY_IR", false,
                                 "`on` has the compiler verify its IR after every pass. A pass "
                                 "that breaks it fails the launch."};

inline constexpr Typed<parseExplain> explain{
    "WEFT_EXPLAIN", "`off`",
    "`on` adds to each build log how the kernels are vectorised for the CPU. `launch` prints that "
    "on standard error instead, for the sizes of each real launch.",
    "on, off or launch"};

inline constexpr Typed<parseTraceFile> trace{
    "WEFT_TRACE", "`off`",
    "A file that receives a timeline of builds and commands, in the JSON that Perfetto opens. `%p` "
    "in its name stands for the process id. `on` means `weft-trace.json`.",
    pathExpected};

inline constexpr Switch stats{
    "WEFT_STATS", false, "`on` prints the time spent in each kernel on standard error, at exit."};

inline constexpr Switch perf{
    "WEFT_PERF", false,
    "`on` names the CPU's kernels for perf in `/tmp/perf-PID.map`, which outlasts the process."};

inline constexpr Typed<parsePath> dump{
    "WEFT_DUMP", "none",
    "A folder that receives each program's source, headers and options, as a folder that `weft "
    "compile` and `weft explain` take.",
    pathExpected};

inline constexpr auto all = std::to_array<Setting>(
    {devices,   cpuThreads,    cpuInstructionSet, cpuAsGpu,  log,    cacheDir,
     cacheSize, cache,         buildOptions,      quickCode, tuning, check,
     verify,    disablePasses, verifyIr,          explain,   trace,  stats,
     perf,      dump});

/// A sentence for each variable whose value is ignored.
inline std::vector<std::string> refusals() {
  std::vector<std::string> sentences;
  for (const Setting &setting : all)
    for (const Reading &reading : setting.readings())
      if (!setting.accepts(reading.text)) sentences.push_back(setting.refusal(reading));
  return sentences;
}

/// The folder for `CompilerSettings`. Empty if the cache is off or the environment names none.
inline std::string cacheFolder() {
  if (!cache.isOn()) return {};
  if (const auto folder = cacheDir.value()) return *folder;
  // The XDG specification says to ignore a relative path.
  if (const char *base = std::getenv("XDG_CACHE_HOME"); base && *base == '/')
    return std::string(base) + "/weft";
  if (const char *home = std::getenv("HOME"); home && *home)
    return std::string(home) + "/.cache/weft";
  return {};
}

} // namespace weft::settings
