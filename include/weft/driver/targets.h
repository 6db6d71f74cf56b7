#pragma once

#include "weft/driver/target.h"

/// The targets of Weft's own drivers. Another driver may start from one and change it.
namespace weft {

/// `architecture` is `sse4.2`, `avx2`, `avx512` or `neon`, or empty for this machine's processor.
inline Target cpuTarget(std::string architecture = {}) {
  return {.backEnd = "cpu",
          .architecture = std::move(architecture),
          .subGroupSizes = {4, 8, 16, 32, 64},
          .defaultSubGroupSize = 16,
          .maxSubGroups = 1024,
          .hasIntelSubGroups = true};
}

/// `architecture` is the card's compute capability, such as `sm_90`, or empty for the oldest. A
/// card that the compiler does not know gets the newest architecture before it. The PTX version is
/// the first that has the architecture, so any driver that can run the card can read it.
inline Target ptxTarget(std::string architecture = {}) {
  return {.backEnd = "ptx",
          .architecture = std::move(architecture),
          .subGroupSizes = {32},
          .defaultSubGroupSize = 32,
          .maxSubGroups = 32,
          .isNvidiaCard = true};
}

} // namespace weft
