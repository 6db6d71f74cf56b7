#pragma once

#include "weft/driver/kernel_effects.h"

/// The values in elements of memory: whether two agree, and how they read.
namespace weft::verification {

/// One scalar in two runs' results.
struct ScalarPair {
  const ElementType::Field &field;
  const char *reference, *other;

  /// Any two NaNs do. `scale` is the size of the floats nearby, to which a sum that cancels is
  /// exact.
  bool agree(const Writes &writes, double scale) const;
  bool areZero() const;
};

/// The size of a finite float, and otherwise zero.
double magnitudeOf(const ElementType::Field &field, const char *scalar);

std::string showScalar(const ElementType::Field &field, const char *scalar);
/// As in `1.5`, `(1, 2, 3)` for a vector, and `{1, (2, 3)}` for a struct.
std::string showElement(const ElementType &type, const char *element);

} // namespace weft::verification
