#pragma once

#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <algorithm>

namespace weft {

/// The variant that a CPU runs for an ordinary launch over a range of round sizes, which is what an
/// explanation describes when there is no real launch.
inline Variant typicalVariant(const KernelInfo &kernel, std::optional<Size3> localSize = {}) {
  Variant variant{
      .zeroOffset = true, .smallIds = true, .smallBuffers = true, .distinctBuffers = true};
  if (!localSize) localSize = kernel.requiredGroupSize;
  if (!kernel.uses.groups)
    variant.localSizeMultiple = {32, 32, 32};
  else if (localSize)
    std::ranges::copy(*localSize, variant.localSize.begin());
  else
    variant.localSizeMultiple = {32, 1, 1};
  return variant;
}

} // namespace weft
