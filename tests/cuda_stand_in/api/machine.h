#pragma once

#include <cstdint>
#include <vector>

namespace weft::standin {

struct CardLimits {
  unsigned architecture;
  std::uint64_t sharedOptIn;
  std::uint64_t memory = std::uint64_t(2) << 30;
  std::uint64_t pinnedMemory = std::uint64_t(2) << 30;
  std::uint64_t gridX = 0x7fffffff;
  std::uint64_t gridY = 65535;
  std::uint64_t gridZ = 65535;
  std::uint64_t pitch = 0x7fffffff;
  std::uint64_t kernelThreads = 1024;
  std::uint64_t multiprocessors = 4;
  std::uint64_t concurrentManagedAccess = 1;
  std::uint64_t memoryPools = 1;
};

constexpr unsigned maxBlockThreads = 1024;
constexpr unsigned multiprocessorThreads = 2048;
constexpr unsigned maxBlockDepth = 64;
constexpr unsigned plainSharedBytes = 48 * 1024;

/// The cards that the environment asks for, as control.h describes. Throws Failure at a mistake.
std::vector<CardLimits> configuredCards();

int driverVersion();

/// The newest PTX that the driver reads, as 78 for 7.8.
unsigned newestPtx();

} // namespace weft::standin
