#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

struct hwloc_topology;
struct hwloc_bitmap_s;

namespace weft::cpu {

/// The part of the computer that this process may use.
class Machine {
public:
  Machine();

  /// Lets the calling thread run on all of it, though the thread that started it may be pinned.
  void spreadThisThread() const;

  std::string model, vendor;
  unsigned processors = 1; ///< Within the affinity mask and the cgroup's quota.
  unsigned megahertz = 0;  ///< Zero if unknown.
  uint64_t memoryBytes = 0, cacheBytes = 0;
  unsigned cacheLineBytes = 64;

private:
  std::shared_ptr<hwloc_topology> topology_;
  std::shared_ptr<hwloc_bitmap_s> allowed_;
};

struct CgroupLimits {
  std::optional<uint64_t> processors; ///< The quota, rounded up.
  std::optional<uint64_t> memoryBytes;
};

/// The tightest limits of the process's cgroups (version 1 or 2) and their ancestors, which hwloc
/// does not report. `root` holds `proc` and `sys`.
CgroupLimits readCgroupLimits(const std::filesystem::path &root);

} // namespace weft::cpu
