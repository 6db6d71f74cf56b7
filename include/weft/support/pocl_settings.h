#pragma once

#include "weft/support/setting_values.h"

#include <array>

/// PoCL's variables, each of which stands in for one of Weft's while that is unset.
namespace weft::settings::pocl {

inline std::vector<std::string> devicesIn(std::string_view list) {
  return parseNames(list).value_or(std::vector<std::string>());
}

inline bool isThreadedCpu(std::string_view name) { return name == "cpu" || name == "pthread"; }
inline bool isSerialCpu(std::string_view name) { return name == "basic" || name == "cpu-minimal"; }

/// PoCL's list has a word for each device, so its second `cuda` is the second card.
inline std::string deviceNames(std::string_view list) {
  std::string names;
  unsigned cards = 0;
  for (std::string &name : devicesIn(list)) {
    if (isThreadedCpu(name) || isSerialCpu(name)) name = "cpu";
    if (name == "cuda") name += ':' + std::to_string(cards++);
    names += names.empty() ? name : ' ' + name;
  }
  return names;
}

inline std::string threadsOfDevices(std::string_view list) {
  if (parseNames(textOf("WEFT_DEVICES"))) return {};
  const std::vector<std::string> names = devicesIn(list);
  const bool serial = std::ranges::any_of(names, isSerialCpu);
  const bool threaded = std::ranges::any_of(names, isThreadedCpu);
  return serial && !threaded ? "1" : "";
}

inline std::string ownFolder(std::string_view folder) { return std::string(folder) + "/weft"; }
inline std::string unchanged(std::string_view text) { return std::string(text); }

struct Alias {
  const char *name;
  std::string_view setting;
  /// The value for `setting`, or nothing if the variable has no say in it.
  std::string (*translate)(std::string_view);
  std::string_view description;
};

/// Of two for one setting, the earlier wins.
inline constexpr auto aliases = std::to_array<Alias>({
    {"POCL_DEVICES", "WEFT_DEVICES", deviceNames,
     "`cpu`, `pthread`, `basic` and `cpu-minimal` are the CPU; each `cuda` is the next card."},
    {"POCL_DEVICES", "WEFT_CPU_THREADS", threadsOfDevices,
     "One thread, if it chooses the CPU only as `basic` or `cpu-minimal`."},
    {"POCL_CPU_MAX_CU_COUNT", "WEFT_CPU_THREADS", unchanged, "The same."},
    {"POCL_MAX_PTHREAD_COUNT", "WEFT_CPU_THREADS", unchanged, "The same."},
    {"POCL_CACHE_DIR", "WEFT_CACHE_DIR", ownFolder,
     "The folder `weft` inside it, apart from PoCL's own files."},
    {"POCL_KERNEL_CACHE", "WEFT_CACHE", unchanged, "The same."},
    {"POCL_EXTRA_BUILD_FLAGS", "WEFT_BUILD_OPTIONS", unchanged, "The same."},
});

} // namespace weft::settings::pocl
