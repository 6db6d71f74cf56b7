#include "evaluate.h"

#include <bit>
#include <cmath>

namespace weft::test {
namespace {

using Integers = DeviceTest;
WEFT_ON_EVERY_DEVICE(Integers);

using Wide = __int128;
using UnsignedWide = unsigned __int128;

std::vector<Expectation> expectationsFor(const Type &type) {
  const Type magnitude = integerType(type.bits, false);
  const auto saturate = [=](Number x) { return std::clamp(x, type.lowest(), type.highest()); };
  const auto pattern = [=](Number x) { return uint64_t(magnitude.nearest(x)); };
  const auto wrap = [=](UnsignedWide x) { return type.fromBits(uint64_t(x)); };
  const auto product = [](Number a, Number b) { return UnsignedWide(Wide(a)) * Wide(b); };
  const auto madSat = [=](Number a, Number b, Number c) {
    const UnsignedWide sum = product(a, b) + Wide(c);
    return saturate(type.isSigned ? Number(Wide(sum)) : Number(sum));
  };
  const auto rotate = [=](Number a, Number b, Number) {
    const UnsignedWide twice = UnsignedWide(pattern(a)) << type.bits | pattern(a);
    return wrap(twice >> (type.bits - pattern(b) % type.bits));
  };

  std::vector<Expectation> expectations{
      {{magnitude, "abs(a)"}, [](Number a, Number, Number) { return std::fabs(a); }},
      {{magnitude, "abs_diff(a, b)"}, [](Number a, Number b, Number) { return std::fabs(a - b); }},
      {{type, "add_sat(a, b)"}, [=](Number a, Number b, Number) { return saturate(a + b); }},
      {{type, "sub_sat(a, b)"}, [=](Number a, Number b, Number) { return saturate(a - b); }},
      {{type, "hadd(a, b)"},
       [=](Number a, Number b, Number) { return wrap((Wide(a) + Wide(b)) >> 1); }},
      {{type, "rhadd(a, b)"},
       [=](Number a, Number b, Number) { return wrap((Wide(a) + Wide(b) + 1) >> 1); }},
      {{type, "max(a, b)"}, [](Number a, Number b, Number) { return std::max(a, b); }},
      {{type, "min(a, b)"}, [](Number a, Number b, Number) { return std::min(a, b); }},
      {{type, "clamp(a, min(b, c), max(b, c))"},
       [](Number a, Number b, Number c) { return std::clamp(a, std::min(b, c), std::max(b, c)); }},
      {{type, std::string("clamp(a, (") + type.name + ")3, (" + type.name + ")99)"},
       [](Number a, Number, Number) { return std::clamp(a, 3.0L, 99.0L); }},
      {{type, "clz(a)"},
       [=](Number a, Number, Number) { return std::countl_zero(pattern(a)) - (64 - type.bits); }},
      {{type, "ctz(a)"},
       [=](Number a, Number, Number) { return std::min(std::countr_zero(pattern(a)), type.bits); }},
      {{type, "popcount(a)"}, [=](Number a, Number, Number) { return std::popcount(pattern(a)); }},
      {{type, "rotate(a, b)"}, rotate},
      {{type, "mul_hi(a, b)"},
       [=](Number a, Number b, Number) { return wrap(product(a, b) >> type.bits); }},
      {{type, "mad_hi(a, b, c)"},
       [=](Number a, Number b, Number c) { return wrap((product(a, b) >> type.bits) + Wide(c)); }},
      {{type, "mad_sat(a, b, c)"}, madSat},
  };
  if (type.bits == 32) {
    const auto mad24 = [=](Number a, Number b, Number c) {
      return wrap((Wide(a) >> 8) * (Wide(b) >> 8) + Wide(c));
    };
    expectations.push_back({{type, "mad24(a >> 8, b >> 8, c)"}, mad24});
    expectations.push_back({{type, "mul24(a >> 8, b >> 8)"},
                            [=](Number a, Number b, Number) { return mad24(a, b, 0); }});
  }
  return expectations;
}

TEST_P(Integers, FunctionsAgreeWithUnboundedArithmetic) {
  for (size_t index = 0; index < integerTypes.size(); ++index) {
    const Type &type = integerTypes[index];
    for (const int width : {1, vectorWidths[index % vectorWidths.size()]})
      expectExactly(*this, expectationsFor(type), makeInputs({type, type, type}, 1000), width,
                    "-cl-std=CL3.0");
  }
}

TEST_P(Integers, UpsampleJoinsTwoHalves) {
  for (const Type &type : integerTypes) {
    if (type.bits == 64) continue;
    const Expectation joined{
        {integerType(2 * type.bits, type.isSigned), "upsample(a, b)"},
        [&](Number a, Number b, Number) { return std::ldexp(a, type.bits) + b; }};
    for (const int width : {1, 3})
      expectExactly(*this, {joined}, makeInputs({type, integerType(type.bits, false)}, 100), width);
  }
}

} // namespace
} // namespace weft::test
