// The approximate instructions. Each errs, one way or the other, by nearly as much as the PTX ISA
// allows, so that code which counts on more is found out.

#include "cuda_stand_in/instructions/real.h"

#include <numbers>

namespace weft::standin {
namespace {

double ulp(double value) { return std::ldexp(1, std::max(std::ilogb(value), -126) - 23); }

/// The float furthest from `exact`, on a side that looks random, that is within `bound` of it.
float displaced(double exact, double bound) {
  const auto nearest = float(exact);
  if (!std::isfinite(nearest) || nearest == 0) return nearest;
  const bool up = std::bit_cast<u64>(exact) * 0x9e3779b97f4a7c15U >> 63;
  const double edge = up ? exact + bound : exact - bound;
  auto result = float(edge);
  if (up ? result > edge : result < edge) result = std::nextafter(result, nearest);
  return std::isfinite(result) ? result : nearest;
}

/// The same, but a result that a float holds exactly, such as that of `ex2(3)`, is left alone.
float approximate(double exact, double bound) {
  return float(exact) == exact ? float(exact) : displaced(exact, bound);
}

float withinUlps(double exact, double ulps) { return approximate(exact, ulps * ulp(exact)); }
float withinRatio(double exact, double ratio) {
  return approximate(exact, std::abs(exact) * ratio);
}

/// The error of `sin` and `cos` is absolute. Nothing is promised beyond 100 pi.
float wave(double exact, float angle) {
  const double turns = std::abs(angle) / (2 * std::numbers::pi);
  const double bound = turns <= 1 ? std::exp2(-20.5) : std::exp2(-14.7) * std::max(turns / 50, 1.0);
  return std::clamp(approximate(exact, bound), -1.0F, 1.0F);
}

template <class F> void single(Statement &s, F) {
  s.takeOne("approx");
  takeRealType(s, "f32");
  s.compute([](float a, Modes modes) { return evaluate<F>(modes, a); });
}

/// The `.ftz.f64` forms read and write only the upper 32 bits.
template <class F> void coarseDouble(Statement &s, F) {
  s.takeOne("approx");
  s.takeOne("ftz");
  s.compute([](double a) {
    const auto coarse = [](double value) {
      if (std::isnan(value)) return std::bit_cast<double>(u64(0x7fffffff) << 32);
      const u64 kept = std::abs(value) < 0x1p-1022 ? u64(1) << 63 : ~u64(0) << 32;
      return std::bit_cast<double>(std::bit_cast<u64>(value) & kept);
    };
    return coarse(F()(coarse(a)));
  });
}

float quotient(float a, float b) {
  int exponent = 0;
  const double exact = double(a) / b;
  return std::abs(std::frexp(b, &exponent)) == 0.5F ? a / b : displaced(exact, 2 * ulp(exact));
}

void divide(Statement &s) {
  const bool fullRange = s.takeOne("approx full");
  takeRealType(s, "f32");
  using Full = decltype([](float a, float b) { return quotient(a, b); });
  using Fast = decltype([](float a, float b) {
    return std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : quotient(a, b);
  });
  if (fullRange)
    s.compute([](float a, float b, Modes m) { return evaluate<Full>(m, a, b); });
  else
    s.compute([](float a, float b, Modes m) { return evaluate<Fast>(m, a, b); });
}

void reciprocal(Statement &s) {
  if (s.take("f64")) return coarseDouble(s, [](double a) { return 1 / a; });
  single(s, [](float a) { return withinUlps(1.0 / a, 1); });
}

/// The ISA gives the ratio, and the CUDA C++ Programming Guide the 2 ulps.
float inverseRoot(float a) {
  const double exact = 1 / std::sqrt(double(a));
  return approximate(exact, std::min(exact * std::exp2(-22.9), 2 * ulp(exact)));
}

void reciprocalRoot(Statement &s) {
  if (!s.take("f64")) return single(s, [](float a) { return inverseRoot(a); });
  const auto exact = [](double a) { return 1 / std::sqrt(a); };
  if (s.has("ftz")) return coarseDouble(s, exact);
  s.takeOne("approx");
  s.compute(exact);
}

float logarithm(float a) {
  const double exact = std::log2(double(a));
  return a > 0.5F && a < 2 ? approximate(exact, 0x1p-22) : withinRatio(exact, 0x1p-22);
}

float hyperbolicTangent(float a) {
  return std::clamp(withinRatio(std::tanh(double(a)), 0x1p-11), -1.0F, 1.0F);
}

} // namespace

void addApproximations(Decoders &decoders) {
  decoders.approximate.insert({
      {"div", divide},
      {"rcp", reciprocal},
      {"rsqrt", reciprocalRoot},
      {"sqrt",
       [](Statement &s) {
         single(s, [](float a) { return withinRatio(std::sqrt(double(a)), 0x1p-23); });
       }},
      {"ex2",
       [](Statement &s) {
         single(s, [](float a) { return withinUlps(std::exp2(double(a)), 2); });
       }},
      {"lg2", [](Statement &s) { single(s, [](float a) { return logarithm(a); }); }},
      {"sin",
       [](Statement &s) { single(s, [](float a) { return wave(std::sin(double(a)), a); }); }},
      {"cos",
       [](Statement &s) { single(s, [](float a) { return wave(std::cos(double(a)), a); }); }},
      {"tanh",
       [](Statement &s) {
         s.require(75, 70);
         single(s, [](float a) { return hyperbolicTangent(a); });
       }},
  });
}

} // namespace weft::standin
