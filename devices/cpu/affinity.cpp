#include "affinity.h"

#include <cstdlib>
#include <filesystem>

namespace weft::cpu {

AffinityMask AffinityMask::ofThread(pid_t thread) {
  AffinityMask mask;
  sched_getaffinity(thread, sizeof mask.sets_, mask.sets_.data());
  return mask;
}

AffinityMask AffinityMask::ofProcess() {
  AffinityMask all = ofThread();
  std::error_code ignored;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    const AffinityMask mask = ofThread(std::strtol(task.path().filename().c_str(), nullptr, 10));
    CPU_OR_S(sizeof all.sets_, all.sets_.data(), all.sets_.data(), mask.sets_.data());
  }
  return all;
}

std::vector<unsigned> AffinityMask::processors() const {
  std::vector<unsigned> numbers;
  for (unsigned processor = 0; processor < maxProcessors; ++processor)
    if (has(processor)) numbers.push_back(processor);
  return numbers;
}

} // namespace weft::cpu
