#pragma once

#include <sched.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace weft {

/// A set of processors, by Linux's numbers.
///
/// hwloc's binding calls are not used: they do nothing once one of its variables, such as
/// HWLOC_XMLFILE, has given it the topology.
class AffinityMask {
public:
  /// That of a thread, by default the calling one. Empty if the thread has ended.
  static AffinityMask ofThread(pid_t thread = 0) {
    AffinityMask mask;
    sched_getaffinity(thread, sizeof mask.sets_, mask.sets_.data());
    return mask;
  }
  /// The processors that any thread of the process may use. OpenMP pins each thread to one.
  static AffinityMask ofProcess() {
    AffinityMask all = ofThread();
    std::error_code ignored;
    for (const auto &task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
      const AffinityMask mask = ofThread(std::strtol(task.path().filename().c_str(), nullptr, 10));
      CPU_OR_S(sizeof all.sets_, all.sets_.data(), all.sets_.data(), mask.sets_.data());
    }
    return all;
  }

  void add(unsigned processor) { CPU_SET_S(processor, sizeof sets_, sets_.data()); }
  bool has(unsigned processor) const { return CPU_ISSET_S(processor, sizeof sets_, sets_.data()); }
  /// In ascending order.
  std::vector<unsigned> processors() const {
    std::vector<unsigned> numbers;
    for (unsigned processor = 0; processor < maxProcessors; ++processor)
      if (has(processor)) numbers.push_back(processor);
    return numbers;
  }

  /// Lets the calling thread run on these and no others.
  void bindThisThread() const { sched_setaffinity(0, sizeof sets_, sets_.data()); }

private:
  static constexpr unsigned maxProcessors = 8192; ///< The most that Linux can be built for.
  std::array<cpu_set_t, maxProcessors / CPU_SETSIZE> sets_{};
};

} // namespace weft
