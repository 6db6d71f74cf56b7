#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace weft {

/// The table of WEFT_STATS.
class Statistics {
public:
  void add(bool isKernel, const std::string &name, const std::string &device, uint64_t nanoseconds);
  void addRemark(std::string_view sentence) { remarks_.emplace(sentence); }
  /// Kernels come first, each part by its time. Names are demangled, and shortened to fit.
  std::string format(size_t columns) const;

private:
  struct Key {
    bool isOther;
    std::string name, device;
    auto operator<=>(const Key &) const = default;
  };
  struct Total {
    uint64_t count = 0, time = 0;
  };

  std::map<Key, Total> totals_;
  std::set<std::string> remarks_;
};

/// The width of the terminal on standard error, or a usual one.
size_t terminalColumns();

} // namespace weft
