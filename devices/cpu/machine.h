#pragma once

#include "processors.h"

#include <cstdint>
#include <string>

namespace weft::cpu {

/// The part of the computer that this process may use.
struct Machine {
  Machine();

  std::string model, vendor;
  Processors allowed;      ///< Those in the affinity mask.
  unsigned processors = 1; ///< How many of them the cgroup's quota can keep busy.
  unsigned megahertz = 0;  ///< Zero if unknown.
  uint64_t memoryBytes = 0, cacheBytes = 0;
  unsigned cacheLineBytes = 64;
};

} // namespace weft::cpu
