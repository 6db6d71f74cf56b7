#pragma once

#include "card.h"
#include "weft/driver/driver.h"

namespace weft::cuda {

/// No card gives a thread more, once CUDA has its own part of 512 KB.
inline constexpr size_t maxPrivateBytes = size_t{510} << 10;

/// What the driver has to stay within, besides the limits that applications see.
struct Limits {
  Size3 grid{1, 1, 1};
  size_t pitch = 0;
  /// A block's shared memory: what every kernel may have, and what one may opt into.
  size_t plainSharedBytes = 0, sharedBytes = 0;
  size_t privateBytes = 0; ///< Of a thread.
};

struct Configuration {
  driver::Properties properties;
  Limits limits;
  /// Shared virtual memory is managed memory. That needs the host to be free to touch one block
  /// while kernels use another. On a card where it is not, it is pinned host memory.
  bool managesMemory = false;
  bool hasMemoryPools = false;
  const char *ptxVersion = "8.0"; ///< One that the driver is sure to take.
};

/// Needs no context. Throws, with the reason, if Weft cannot use the card.
Configuration describe(const Card &card);

} // namespace weft::cuda
