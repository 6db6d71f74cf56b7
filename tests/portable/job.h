#pragma once

#include <stdint.h> // NOLINT(modernize-deprecated-headers): the runner is C

/// What the driver and the runner share: a file that both map at one address. It starts with a job.
#define SHARED_ADDRESS 0x1000000000

struct GuestJob {
  uint64_t sharedBytes;
  /// The addresses of the argument block and of the `LaunchRange`.
  uint64_t arguments, range;
  uint64_t localArgumentBytes, groupItems;
  /// The address of `runCount` pairs of a first and an end group.
  uint64_t runs, runCount;
  uint32_t stepShape[8]; ///< The runner's answer.
};
