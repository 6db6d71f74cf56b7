#include "cuda_stand_in/instructions/real.h"

namespace weft::standin {

double toDouble(Half value) {
  const int exponent = value.bits >> 10 & 31;
  const int fraction = value.bits & 1023;
  double magnitude = std::ldexp(exponent ? fraction + 1024 : fraction, std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
  return value.bits & 0x8000 ? -magnitude : magnitude;
}

Half toHalf(double value, Rounding rounding) {
  if (std::isnan(value)) return {0x7fff};
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return {u16(sign | 0x7c00)};
  const int exponent = std::max(std::ilogb(value), -14);
  const int steps = std::abs(roundToInteger(std::ldexp(value, 10 - exponent), rounding));
  const bool overflowsToInfinity =
      rounding == Rounding::Nearest || rounding == (sign ? Rounding::Down : Rounding::Up);
  return {
      u16(sign | std::min((exponent + 14) * 1024 + steps, overflowsToInfinity ? 0x7c00 : 0x7bff))};
}

double roundToInteger(double value, Rounding rounding) {
  switch (rounding) {
  case Rounding::Zero: return std::trunc(value);
  case Rounding::Down: return std::floor(value);
  case Rounding::Up: return std::ceil(value);
  default: return std::rint(value);
  }
}

Type takeRealType(Statement &statement, std::string_view choices) {
  const Type type = statement.takeType(choices);
  if (type == Type{'f', 64, 2}) statement.require(100, 86);
  if (type != Type{'f', 64}) statement.modes.flush = statement.take("ftz");
  return type;
}

bool takeRounding(Statement &statement) {
  const auto index = statement.takeAny("rn rz rm rp");
  statement.modes.rounding = Rounding(index.value_or(0));
  return index.has_value();
}

} // namespace weft::standin
