/// Floating-point numbers as PTX treats them: halves, rounding, `.ftz`, `.sat` and NaNs.
#pragma once

#include "cuda_stand_in/instructions/instructions.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace weft::standin {

struct Half {
  u16 bits;
};

double toDouble(Half value);
Half toHalf(double value, Rounding rounding);
double roundToInteger(double value, Rounding rounding);

/// The value of an operand, in the type in which to compute with it. A double is wide enough that
/// sums and products of halves come out as if rounded once.
inline double input(Half value, Modes modes) {
  if (modes.flush && (value.bits & 0x7c00) == 0) value.bits &= 0x8000;
  return toDouble(value);
}
inline float input(float value, Modes modes) {
  return modes.flush && std::abs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value;
}
inline double input(double value, Modes) { return value; }

/// A result as it is stored. Only double precision keeps the sign and payload of a NaN.
template <class T, class Computed> T output(Computed value, Modes modes) {
  if (modes.saturate) value = value > 0 ? std::min<Computed>(value, 1) : 0;
  if constexpr (std::is_same_v<T, Half>) {
    const Half result = toHalf(value, modes.rounding);
    return modes.flush && (result.bits & 0x7c00) == 0 ? Half{u16(result.bits & 0x8000)} : result;
  } else if constexpr (std::is_same_v<T, float>) {
    return std::isnan(value) ? std::bit_cast<float>(0x7fffffff) : input(float(value), modes);
  } else {
    return value;
  }
}

/// `operation(operands...)`, as the host computes it in the given rounding mode.
template <class F, class... T> auto rounded(Rounding rounding, F operation, T... operands) {
  using Value = decltype(operation(operands...));
  if (rounding == Rounding::Nearest) return operation(operands...);
  constexpr int hostModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  // Volatile accesses keep the operation between the two changes of mode.
  const auto reread = []<class U>(U value) -> U {
    const volatile U copy = value;
    return copy;
  };
  std::fesetround(hostModes[int(rounding)]);
  const volatile Value result = operation(reread(operands)...);
  std::fesetround(FE_TONEAREST);
  return Value(result);
}

/// Applies F to each lane of the operands, under `modes`.
template <class F, class T, class... Rest> T evaluate(Modes modes, T first, Rest... rest) {
  if constexpr (requires { first.low; })
    return {evaluate<F>(modes, first.low, rest.low...),
            evaluate<F>(modes, first.high, rest.high...)};
  else
    return output<T>(rounded(modes.rounding, F(), input(first, modes), input(rest, modes)...),
                     modes);
}

// NOLINTBEGIN(bugprone-branch-clone): the branches differ in their types.
/// Calls `visit` with a value of the C++ type for a scalar floating-point type.
void withScalarReal(Type type, auto visit) {
  return type.bits == 16 ? visit(Half()) : type.bits == 32 ? visit(float()) : visit(double());
}

/// The same with pairs.
void withReal(Type type, auto visit) {
  if (type.lanes == 1) return withScalarReal(type, visit);
  return type.bits == 32 ? visit(Pair<Half>()) : visit(Pair<float>());
}
// NOLINTEND(bugprone-branch-clone)

/// Takes a floating-point type, and `.ftz` if the type allows it.
Type takeRealType(Statement &statement, std::string_view choices);

/// Takes `.rn`, `.rz`, `.rm` or `.rp`, and says whether there was one.
bool takeRounding(Statement &statement);

} // namespace weft::standin
