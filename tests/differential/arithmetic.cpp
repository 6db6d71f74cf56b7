#include "arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace differential {
namespace {

using Wide = __int128;

Wide widen(Scalar scalar, uint64_t bits) {
  return isSigned(scalar) ? Wide(int64_t(bits)) : Wide(bits);
}
Wide lowest(Scalar scalar) { return isSigned(scalar) ? -(Wide(1) << (bitsOf(scalar) - 1)) : 0; }
Wide highest(Scalar scalar) { return lowest(scalar) + (Wide(1) << bitsOf(scalar)) - 1; }

// Rounding a sum or product of floats to double and then to float equals rounding it once.
uint64_t computeFloat(Op op, Scalar scalar, double a, double b, double c) {
  switch (op) {
  case Op::Add: return fromDouble(scalar, a + b);
  case Op::Subtract: return fromDouble(scalar, a - b);
  case Op::Multiply: return fromDouble(scalar, a * b);
  case Op::Divide: return fromDouble(scalar, a / b);
  case Op::Min: return fromDouble(scalar, std::min(a, b));
  case Op::Max: return fromDouble(scalar, std::max(a, b));
  case Op::Fabs: return fromDouble(scalar, std::fabs(a));
  case Op::Floor: return fromDouble(scalar, std::floor(a));
  case Op::Sqrt: return fromDouble(scalar, std::sqrt(a));
  case Op::Fma:
    if (scalar == Scalar::Half) // A long double holds the result exactly.
      return std::bit_cast<uint16_t>(_Float16(static_cast<long double>(a) * b + c));
    return fromDouble(scalar, scalar == Scalar::Float ? std::fma(float(a), float(b), float(c))
                                                      : std::fma(a, b, c));
  case Op::Less: return a < b;
  case Op::LessEqual: return a <= b;
  case Op::Greater: return a > b;
  case Op::Equal: return a == b;
  case Op::NotEqual: return a != b;
  default: throw std::logic_error("not an operation on floating-point numbers");
  }
}

uint64_t computeInteger(Op op, Scalar scalar, uint64_t a, uint64_t b, bool &needsGuard) {
  const int bits = bitsOf(scalar), count = int(b % bits);
  const Wide x = widen(scalar, a), y = widen(scalar, b);
  const uint64_t pattern = normalise(integerOf(bits, false), a);
  const auto checked = [&](Wide exact) {
    needsGuard |= isSigned(scalar) && (exact < lowest(scalar) || exact > highest(scalar));
    return uint64_t(exact);
  };
  const auto divisor = [&] {
    const bool undefined = y == 0 || (y == -1 && x == lowest(scalar));
    needsGuard |= undefined;
    return undefined ? 1 : y;
  };
  switch (op) {
  case Op::Add: return checked(x + y);
  case Op::Subtract: return checked(x - y);
  case Op::Multiply: return isSigned(scalar) ? checked(x * y) : a * b;
  case Op::Divide: return uint64_t(x / divisor());
  case Op::Remainder: return uint64_t(x % divisor());
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::ShiftLeft: return a << count;
  case Op::ShiftRight: return uint64_t(x >> count);
  case Op::Less: return x < y;
  case Op::LessEqual: return x <= y;
  case Op::Greater: return x > y;
  case Op::Equal: return x == y;
  case Op::NotEqual: return x != y;
  case Op::Min: return uint64_t(std::min(x, y));
  case Op::Max: return uint64_t(std::max(x, y));
  case Op::MulHi: return uint64_t((__uint128_t(x) * __uint128_t(y)) >> bits);
  case Op::Rotate: return count ? pattern << count | pattern >> (bits - count) : a;
  case Op::AddSat: return uint64_t(std::clamp(x + y, lowest(scalar), highest(scalar)));
  case Op::Overflows: return x + y < lowest(scalar) || x + y > highest(scalar);
  case Op::Popcount: return std::popcount(pattern);
  case Op::Clz: return std::countl_zero(pattern) - (64 - bits);
  default: throw std::logic_error("not an operation on integers");
  }
}

} // namespace

uint64_t normalise(Scalar scalar, uint64_t bits) {
  const int unused = 64 - bitsOf(scalar);
  return isSigned(scalar) ? uint64_t(int64_t(bits << unused) >> unused) : bits << unused >> unused;
}

double toDouble(Scalar scalar, uint64_t bits) {
  if (scalar == Scalar::Half) return std::bit_cast<_Float16>(uint16_t(bits));
  return scalar == Scalar::Float ? std::bit_cast<float>(uint32_t(bits))
                                 : std::bit_cast<double>(bits);
}

uint64_t fromDouble(Scalar scalar, double number) {
  if (scalar == Scalar::Half) return std::bit_cast<uint16_t>(_Float16(number));
  return scalar == Scalar::Float ? std::bit_cast<uint32_t>(float(number))
                                 : std::bit_cast<uint64_t>(number);
}

uint64_t compute(Op op, Scalar scalar, uint64_t a, uint64_t b, uint64_t c, bool &needsGuard) {
  if (isFloat(scalar))
    return computeFloat(op, scalar, toDouble(scalar, a), toDouble(scalar, b), toDouble(scalar, c));
  return normalise(scalar, computeInteger(op, scalar, a, b, needsGuard));
}

uint64_t convert(Scalar from, Scalar to, uint64_t bits, bool &needsGuard) {
  if (!isFloat(from) && !isFloat(to)) return normalise(to, bits);
  if (!isFloat(from)) {
    const Wide number = widen(from, bits);
    return fromDouble(to, to == Scalar::Float ? float(number) : double(number));
  }
  const double number = toDouble(from, bits);
  if (isFloat(to)) return fromDouble(to, number);
  const Wide whole = Wide(std::clamp(number, -0x1p100, 0x1p100));
  const Wide saturated = std::clamp(whole, lowest(to), highest(to));
  needsGuard |= saturated != whole;
  return uint64_t(saturated);
}

} // namespace differential
