#include "runtime/verification/elements.h"

#include <CL/cl_half.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace weft::verification {
namespace {

using Field = ElementType::Field;
using Kind = ElementType::Kind;

uint64_t bitsOf(const Field &field, const char *scalar) {
  uint64_t bits = 0;
  std::memcpy(&bits, scalar, field.bytes);
  const unsigned unused = 64 - 8 * field.bytes;
  return field.kind == Kind::Signed ? static_cast<int64_t>(bits << unused) >> unused : bits;
}

double realOf(const Field &field, const char *scalar) {
  const uint64_t bits = bitsOf(field, scalar);
  if (field.bytes == 2) return cl_half_to_float(bits);
  if (field.bytes == 4) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

struct Tolerance {
  double rounded, relaxed; ///< Relative.
  double smallest;         ///< The least normal number, below which a device may flush to zero.
};

/// OpenCL allows a maths function 16 ulp, and a `half_` function 2^-10. A double may have been
/// computed from floats.
Tolerance toleranceOf(const Field &field) {
  if (field.bytes == 2) return {0x1p-7, 0x1p-5, 0x1p-14};
  if (field.bytes == 4) return {0x1p-16, 0x1p-9, 0x1p-126};
  return {0x1p-20, 0x1p-12, 0x1p-1022};
}

/// Whether they do when taken as floats of some size.
bool differOnlyInNans(const ScalarPair &pair) {
  for (Field piece{0, Kind::Float, 2}; piece.bytes <= pair.field.bytes; piece.bytes *= 2) {
    bool agree = true;
    for (size_t at = 0; at < pair.field.bytes; at += piece.bytes)
      agree &= bitsOf(piece, pair.reference + at) == bitsOf(piece, pair.other + at) ||
               (std::isnan(realOf(piece, pair.reference + at)) &&
                std::isnan(realOf(piece, pair.other + at)));
    if (agree) return true;
  }
  return false;
}

} // namespace

bool ScalarPair::agree(const Writes &writes, double scale) const {
  const Agreement agreement = writes.agreement;
  const uint64_t distance = bitsOf(field, reference) - bitsOf(field, other);
  if (distance == 0) return true;
  if (writes.holdsFloatBits && differOnlyInNans(*this)) return true;
  // An integer that was a float may have been rounded the other way.
  if (field.kind != Kind::Float) return agreement != Agreement::Exact && distance + 1 <= 2;

  const double expected = realOf(field, reference), found = realOf(field, other);
  if (std::isnan(expected) && std::isnan(found)) return true;
  if (agreement == Agreement::Exact) return false;
  // Relaxed maths need not make or keep infinities and NaNs.
  if (!std::isfinite(expected)) return agreement != Agreement::Rounded;
  const auto [rounded, relaxed, smallest] = toleranceOf(field);
  return std::abs(found - expected) <=
         (agreement == Agreement::Rounded ? rounded : relaxed) * (std::abs(expected) + scale) +
             smallest;
}

bool ScalarPair::areZero() const { return !bitsOf(field, reference) && !bitsOf(field, other); }

double magnitudeOf(const Field &field, const char *scalar) {
  const double real = field.kind == Kind::Float ? realOf(field, scalar) : 0;
  return std::isfinite(real) ? std::abs(real) : 0;
}

std::string showScalar(const Field &field, const char *scalar) {
  if (field.kind == Kind::Unsigned) return fmt::to_string(bitsOf(field, scalar));
  if (field.kind == Kind::Signed)
    return fmt::to_string(static_cast<int64_t>(bitsOf(field, scalar)));
  const double real = realOf(field, scalar);
  return field.bytes == 8 ? fmt::to_string(real) : fmt::to_string(static_cast<float>(real));
}

std::string showElement(const ElementType &type, const char *element) {
  std::vector<std::string> fields;
  for (const Field &field : type.fields) {
    std::vector<std::string> scalars(field.count);
    for (size_t i = 0; i < field.count; ++i)
      scalars[i] = showScalar(field, element + field.offset + i * field.bytes);
    fields.push_back(field.count == 1 ? scalars.front()
                                      : fmt::format("({})", fmt::join(scalars, ", ")));
  }
  return fields.size() == 1 ? fields.front() : fmt::format("{{{}}}", fmt::join(fields, ", "));
}

} // namespace weft::verification
