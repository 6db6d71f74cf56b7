#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace weft {

/// One of the numbers in a file. There is none where the kernel writes "max" or -1 for no limit.
inline std::optional<uint64_t> readNumber(const std::filesystem::path &path, int index = 0) {
  std::ifstream file(path);
  int64_t number = 0;
  for (int i = 0; i <= index; ++i) file >> number;
  return file && number > 0 ? std::optional<uint64_t>(number) : std::nullopt;
}

struct CgroupLimits {
  std::optional<uint64_t> processors; ///< The quota, rounded up.
  std::optional<uint64_t> memoryBytes;
};

/// The tightest limits of the process's cgroups (version 1 or 2) and their ancestors, which hwloc
/// does not report. `root` holds `proc` and `sys`.
inline CgroupLimits readCgroupLimits(const std::filesystem::path &root) {
  namespace fs = std::filesystem;
  using Limit = std::optional<uint64_t>;
  const auto tighten = [](Limit &limit, Limit other) {
    if (other) limit = std::min(*other, limit.value_or(*other));
  };
  const auto share = [](Limit quota, Limit period) {
    return quota && period ? Limit((*quota + *period - 1) / *period) : std::nullopt;
  };

  CgroupLimits limits;
  std::ifstream membership(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(membership, id, ':') &&
                                           std::getline(membership, controllers, ':') &&
                                           std::getline(membership, group);) {
    const auto has = [&](const std::string &name) {
      return (',' + controllers + ',').find(',' + name + ',') != std::string::npos;
    };
    for (fs::path level = fs::path(group).relative_path();; level = level.parent_path()) {
      const fs::path folder = root / "sys/fs/cgroup" / controllers / level;
      if (controllers.empty()) {
        tighten(limits.processors,
                share(readNumber(folder / "cpu.max"), readNumber(folder / "cpu.max", 1)));
        tighten(limits.memoryBytes, readNumber(folder / "memory.max"));
      }
      if (has("cpu"))
        tighten(limits.processors, share(readNumber(folder / "cpu.cfs_quota_us"),
                                         readNumber(folder / "cpu.cfs_period_us")));
      if (has("memory")) tighten(limits.memoryBytes, readNumber(folder / "memory.limit_in_bytes"));
      if (level.empty()) break;
    }
  }
  return limits;
}

} // namespace weft
