#pragma once

#include "weft/driver/target.h"

#include <bit>

namespace weft {

/// The order in which a group's work-items are visited. A row runs along the first dimension.
using DimensionOrder = std::array<unsigned, 3>;

/// The block of work-items that one pass through a region runs: `rows` rows, each of
/// `interleave` vectors of `factor` lanes. Each vector is a *part* of the step, numbered row by
/// row.
///
/// A step starts at a multiple of its width. The default step is a single work-item.
struct Step {
  DimensionOrder order{0, 1, 2};
  unsigned factor = 1;     ///< The vectorisation factor.
  unsigned interleave = 1; ///< The interleave count.
  unsigned rows = 1;
  bool partial = false; ///< The row may end inside the step.

  unsigned width() const { return factor * interleave; }
  unsigned parts() const { return interleave * rows; }
  unsigned size() const { return width() * rows; }
  bool isScalar() const { return factor == 1; }
  bool operator==(const Step &) const = default;

  /// The lanes of a step are counted in one machine word.
  static constexpr unsigned maxSize = 64;
};

/// The largest power of two known to divide the size of every group in `dimension`.
inline unsigned sizeMultiple(const Variant &variant, unsigned dimension) {
  const unsigned size = variant.localSize[dimension];
  return size ? 1u << std::countr_zero(size) : variant.localSizeMultiple[dimension];
}

} // namespace weft
