// The maths functions against MPFR. ULP_SAMPLES sets the number of random arguments per function,
// and has the largest errors printed.

#include "accuracy.h"

#include <fmt/core.h>

#include <cmath>
#include <random>

namespace weft::test {
namespace {

using In = mpfr_srcptr;
using Out = mpfr_ptr;
constexpr mpfr_rnd_t rounding = MPFR_RNDN;

/// The exact function, from one of MPFR's or a lambda like them.
struct Reference {
  Reference(int (*unary)(Out, In, mpfr_rnd_t))
      : compute([=](Out r, In a, In, In) { unary(r, a, rounding); }), arity(1) {}
  Reference(int (*binary)(Out, In, In, mpfr_rnd_t))
      : compute([=](Out r, In a, In b, In) { binary(r, a, b, rounding); }), arity(2) {}
  Reference(int (*withInteger)(Out, In, long, mpfr_rnd_t))
      : compute(
            [=](Out r, In a, In b, In) { withInteger(r, a, mpfr_get_si(b, rounding), rounding); }),
        arity(2), takesInteger(true) {}
  Reference(int (*ternary)(Out, In, In, In, mpfr_rnd_t))
      : compute([=](Out r, In a, In b, In c) { ternary(r, a, b, c, rounding); }), arity(3) {}

  std::function<void(Out, In, In, In)> compute;
  size_t arity;
  bool takesInteger = false;
};

struct Function {
  std::string expression;
  double ulps; ///< 0 for correctly rounded.
  Reference reference;
  /// Where half of the random arguments come from. The others are random bits.
  Number low = -4, high = 4;
};

int rsqrt(Out r, In a, mpfr_rnd_t mode) {
  mpfr_sqrt(r, a, mode); // mpfr_rec_sqrt would lose the sign of -0
  return mpfr_ui_div(r, 1, r, mode);
}
int reciprocal(Out r, In a, mpfr_rnd_t mode) { return mpfr_ui_div(r, 1, a, mode); }
int lgamma(Out r, In a, mpfr_rnd_t mode) {
  int sign = 0;
  return mpfr_lgamma(r, &sign, a, mode);
}
int powr(Out r, In a, In b, mpfr_rnd_t mode) {
  // MPFR 4.2.0 takes powr(1, NaN) for 1.
  return mpfr_nan_p(b) ? mpfr_set(r, b, mode) : mpfr_powr(r, a, b, mode);
}
int degrees(Out r, In a, mpfr_rnd_t mode) {
  mpfr_const_pi(r, mode);
  mpfr_div(r, a, r, mode);
  return mpfr_mul_ui(r, r, 180, mode);
}
int radians(Out r, In a, mpfr_rnd_t mode) {
  mpfr_const_pi(r, mode);
  mpfr_mul(r, a, r, mode);
  return mpfr_div_ui(r, r, 180, mode);
}
template <int exponent> int raised(Out r, In a, mpfr_rnd_t mode) {
  return mpfr_pow_si(r, a, exponent, mode);
}

/// What docs/builtins.md says of halves, which is less than any of the specification's limits.
constexpr double halfLimit = 0.51;

const char *const sampleSetting = std::getenv("ULP_SAMPLES");

class Maths : public DeviceTest {
protected:
  void expectAccurate(const std::vector<Function> &functions) {
    for (const Function &function : functions)
      for (const Type &type : floatTypes) expectAccurate(function, type);
  }

  void expectAccurate(const Function &function, const Type &type, const std::string &options = "") {
    expectAccurate(function, inputsFor(function, type), options);
  }

  /// Checks one vector width, which changes from call to call, and scalars unless they are halves.
  void expectAccurate(const Function &function, const std::vector<Input> &inputs,
                      const std::string &options = "") {
    const Type &type = inputs[0].type;
    const Column exact = exactValues(function, inputs);
    const double limit = type.bits == 16 ? std::min(function.ulps, halfLimit) : function.ulps;
    double worst = 0;
    std::vector widths{vectorWidths[calls_++ % vectorWidths.size()]};
    if (type.bits != 16) widths.push_back(1);
    for (const int width : widths) {
      const Column actual =
          evaluate(*this, {{type, function.expression}}, inputs, width, options)[0];
      for (size_t row = 0; row < exact.size(); ++row) {
        const double error = ulpError(type, actual[row], exact[row]);
        ASSERT_LE(error, isPrescribed(inputs, row, exact[row]) ? 0 : limit)
            << fmt::format("{} at width {} of{} is {:.21g}, not {:.21g}", function.expression,
                           width, describeRow(inputs, row), actual[row], exact[row]);
        worst = std::max(worst, error);
      }
    }
    if (sampleSetting)
      fmt::print("{:28} {:6} {:5.2f} of {}\n", function.expression, type.name, worst, limit);
  }

  static std::vector<Input> inputsFor(const Function &function, const Type &type) {
    std::vector<Type> types(function.reference.arity, type);
    if (function.reference.takesInteger) types.back() = integerType(32);
    const size_t samples = sampleSetting ? std::stoul(sampleSetting) : 4000;
    std::vector<Input> inputs = makeInputs(types, samples);
    std::uniform_real_distribution<Number> uniform(function.low, function.high);
    std::mt19937_64 random(samples);
    for (Input &input : inputs)
      for (size_t i = 1; i <= samples / 2; ++i)
        input.values[input.values.size() - i] = input.type.nearest(uniform(random));
    return inputs;
  }

  /// Rows that `makeRow` makes from two random numbers in [0, 1), rounded to the types.
  static std::vector<Input> generate(const std::vector<Type> &types,
                                     const std::function<Column(Number, Number)> &makeRow) {
    std::vector<Input> inputs;
    inputs.reserve(types.size());
    for (const Type &type : types) inputs.push_back({type, {}});
    std::uniform_real_distribution<Number> uniform;
    std::mt19937_64 random(types.size());
    for (int row = 0; row < 4800; ++row) {
      const Number first = uniform(random);
      const Column values = makeRow(first, uniform(random));
      for (size_t i = 0; i < types.size(); ++i)
        inputs[i].values.push_back(types[i].nearest(values[i]));
    }
    return inputs;
  }

  static Column exactValues(const Function &function, const std::vector<Input> &inputs) {
    Column exact;
    // The longer precision holds any a b + c exactly, so that it is rounded only once.
    Precise result(0, function.ulps == 0 ? 4400 : 96);
    for (size_t row = 0; row < inputs[0].values.size(); ++row) {
      const auto input = [&](size_t i) { return i < inputs.size() ? inputs[i].values[row] : 0; };
      function.reference.compute(result, Precise(input(0)), Precise(input(1)), Precise(input(2)));
      exact.push_back(function.ulps == 0 ? result.roundedTo(inputs[0].type)
                                         : mpfr_get_ld(result, rounding));
    }
    return exact;
  }

private:
  /// C99 and OpenCL prescribe the results, such as cos(0) and atanpi(infinity), that a zero or
  /// infinite argument makes exact.
  static bool isPrescribed(const std::vector<Input> &inputs, size_t row, Number exact) {
    return inputs[0].type.nearest(exact) == exact && std::ranges::any_of(inputs, [&](auto &input) {
             return input.values[row] == 0 || std::isinf(input.values[row]);
           });
  }

  size_t calls_ = 0;
};
WEFT_ON_EVERY_DEVICE(Maths);

TEST_P(Maths, ExponentialsMeetTheirLimits) {
  for (const Type &type : floatTypes) {
    const Number reach = type.overflow() + type.digits;
    expectAccurate({"exp(a)", 3, mpfr_exp, -reach * M_LN2, reach * M_LN2}, type);
    expectAccurate({"exp2(a)", 3, mpfr_exp2, -reach, reach}, type);
    expectAccurate({"exp10(a)", 3, mpfr_exp10, -reach * 0.301, reach * 0.301}, type);
    expectAccurate({"expm1(a)", 3, mpfr_expm1}, type);
  }
}

TEST_P(Maths, LogarithmsMeetTheirLimits) {
  expectAccurate({{"log(a)", 3, mpfr_log, 0, 3},
                  {"log2(a)", 3, mpfr_log2, 0, 3},
                  {"log10(a)", 3, mpfr_log10, 0, 3},
                  {"log1p(a)", 2, mpfr_log1p, -1, 2}});
}

TEST_P(Maths, PowersAndRootsMeetTheirLimits) {
  expectAccurate({{"pow(a, b)", 16, mpfr_pow, 0, 30},
                  {"powr(a, b)", 16, powr, 0, 30},
                  {"pown(a, b)", 16, mpfr_pow_si, -30, 30},
                  {"rootn(a, b)", 16, mpfr_rootn_si, -30, 30},
                  {"cbrt(a)", 2, mpfr_cbrt},
                  {"rsqrt(a)", 2, rsqrt},
                  {"hypot(a, b)", 4, mpfr_hypot}});
}

TEST_P(Maths, SquareRootsAreCorrectlyRoundedExceptInFloatAndThereOnRequest) {
  expectAccurate({"sqrt(a)", 3, mpfr_sqrt}, floatType);
  expectAccurate({"sqrt(a)", 0, mpfr_sqrt}, floatType, "-cl-fp32-correctly-rounded-divide-sqrt");
  expectAccurate({"sqrt(a)", 0, mpfr_sqrt}, doubleType);
  expectAccurate({"sqrt(a)", 0, mpfr_sqrt}, halfType);
}

TEST_P(Maths, QuotientsAreCorrectlyRoundedExceptInFloatAndThereOnRequest) {
  expectAccurate({"a / b", 2.5, mpfr_div}, floatType);
  expectAccurate({"a / b", 0, mpfr_div}, floatType, "-cl-fp32-correctly-rounded-divide-sqrt");
  expectAccurate({"a / b", 0, mpfr_div}, doubleType);
}

TEST_P(Maths, AProductIsRoundedBeforeASumUnlessContractionIsOn) {
  for (const Type &type : floatTypes) {
    // The sum is the product's rounding error if it is fused, and zero if it is not.
    auto inputs =
        generate({type, type, type}, [](Number u, Number v) { return Column{1 + u, 1 + v, 0}; });
    Precise product(0, 128);
    for (size_t row = 0; row < inputs[0].values.size(); ++row) {
      mpfr_mul(product, Precise(inputs[0].values[row]), Precise(inputs[1].values[row]), rounding);
      inputs[2].values[row] = -product.roundedTo(type);
    }
    const Column fused = exactValues({"", 0, mpfr_fma}, inputs), unfused(fused.size());
    const auto results =
        evaluate(*this,
                 {{type, R"c(({ _Pragma("OPENCL FP_CONTRACT OFF") a * b + c; }))c"},
                  {type, "a * b + c"},
                  {type, "mad(a, b, c)"}},
                 inputs, 1);
    EXPECT_TRUE(results[0] == unfused) << type.name;
    EXPECT_TRUE(results[1] == fused || results[1] == unfused) << type.name;
    EXPECT_TRUE(results[2] == results[1]) << type.name;
  }
}

TEST_P(Maths, PowersStayAccurateWhereTheyNearlyOverflowOrUnderflow) {
  for (const Type &type : floatAndDouble) {
    const Number reach = type.bits == 32 ? 88 : 709;
    const auto aroundOne = [&](Number spread) {
      return [=](Number u, Number v) {
        const Number base = type.nearest(std::exp((u - 0.5) * spread));
        return Column{base, base == 1 ? 1 : std::copysign(reach, v - 0.5) * v / std::log(base)};
      };
    };
    expectAccurate({"pow(a, b)", 16, mpfr_pow}, generate({type, type}, aroundOne(1)));
    // Exponents with more digits than a float has.
    expectAccurate({"pown(a, b)", 16, mpfr_pow_si},
                   generate({type, integerType(32)}, aroundOne(4e-6)));
  }
}

TEST_P(Maths, PowersWithLiteralExponentsMeetTheSameLimits) {
  expectAccurate({{"pow(a, (T)1)", 16, raised<1>},
                  {"pow(a, (T)2)", 16, raised<2>},
                  {"pown(a, 7)", 16, raised<7>},
                  {"pown(a, 8)", 16, raised<8>},
                  {"pown(a, -3)", 16, raised<-3>}});
}

TEST_P(Maths, TrigonometricFunctionsMeetTheirLimits) {
  expectAccurate({{"sin(a)", 4, mpfr_sin, -2e5, 2e5},
                  {"cos(a)", 4, mpfr_cos, -2e5, 2e5},
                  {"tan(a)", 5, mpfr_tan, -2e5, 2e5},
                  {"sincos(a, &t)", 4, mpfr_sin},
                  {"sincos(a, &t), t", 4, mpfr_cos},
                  {"sinpi(a)", 4, mpfr_sinpi},
                  {"cospi(a)", 4, mpfr_cospi},
                  {"tanpi(a)", 6, mpfr_tanpi}});
}

TEST_P(Maths, TrigonometricFunctionsStayAccurateBesideMultiplesOfHalfPi) {
  for (const Type &type : floatAndDouble) {
    auto inputs = generate({type}, [&](Number u, Number) {
      return Column{std::round(std::exp2(u * (type.digits / 2.0 + 8))) * std::acos(0.0L)};
    });
    // Of all numbers of their type, these are the closest to such a multiple.
    inputs[0].values[0] = type.bits == 32 ? 16367173 * 0x1p72L : 6381956970095103 * 0x1p797L;
    expectAccurate({"sin(a)", 4, mpfr_sin}, inputs);
    expectAccurate({"cos(a)", 4, mpfr_cos}, inputs);
    expectAccurate({"tan(a)", 5, mpfr_tan}, inputs);
  }
}

TEST_P(Maths, InverseTrigonometricFunctionsMeetTheirLimits) {
  expectAccurate({{"asin(a)", 4, mpfr_asin, -1, 1},
                  {"acos(a)", 4, mpfr_acos, -1, 1},
                  {"atan(a)", 5, mpfr_atan},
                  {"atan2(a, b)", 6, mpfr_atan2},
                  {"asinpi(a)", 5, mpfr_asinpi, -1, 1},
                  {"acospi(a)", 5, mpfr_acospi, -1, 1},
                  {"atanpi(a)", 5, mpfr_atanpi},
                  {"atan2pi(a, b)", 6, mpfr_atan2pi},
                  {"degrees(a)", 2, degrees},
                  {"radians(a)", 2, radians}});
}

// The specification allows 5 ulp, but programs compare it with the C library's to the last place.
TEST_P(Maths, ArctangentsOfLargeNumbersAreWithinAboutOnePlace) {
  for (const Type &type : floatAndDouble)
    expectAccurate({"atan(a)", 1.25, mpfr_atan},
                   generate({type}, [](Number u, Number) { return Column{1.6 + u}; }));
}

TEST_P(Maths, HyperbolicFunctionsMeetTheirLimits) {
  expectAccurate({{"sinh(a)", 4, mpfr_sinh},
                  {"cosh(a)", 4, mpfr_cosh},
                  {"tanh(a)", 5, mpfr_tanh},
                  {"asinh(a)", 4, mpfr_asinh},
                  {"acosh(a)", 4, mpfr_acosh, 1, 3},
                  {"atanh(a)", 5, mpfr_atanh, -1, 1}});
}

TEST_P(Maths, ResultsOverflowNoSoonerThanTheyMust) {
  for (const Type &type : floatAndDouble) {
    const Number edge = (type.bits == 32 ? 128 : 1024) * M_LN2;
    const auto inputs =
        generate({type}, [&](Number u, Number) { return Column{edge + 3 * u - 1}; });
    expectAccurate({"exp(a)", 3, mpfr_exp}, inputs);
    expectAccurate({"expm1(a)", 3, mpfr_expm1}, inputs);
    expectAccurate({"sinh(a)", 4, mpfr_sinh}, inputs);
    expectAccurate({"cosh(a)", 4, mpfr_cosh}, inputs);
  }
}

TEST_P(Maths, ErrorAndGammaFunctionsMeetTheirLimits) {
  for (const Type &type : floatTypes) {
    const bool isFloat = type.bits < 64;
    expectAccurate({"erf(a)", 16, mpfr_erf, -6, 6}, type);
    expectAccurate({"erfc(a)", 16, mpfr_erfc, -3, isFloat ? 11.0 : 28.0}, type);
    expectAccurate({"tgamma(a)", 16, mpfr_gamma, isFloat ? -45.0 : -190.0, isFloat ? 36.0 : 172.0},
                   type);
  }
}

// The specification sets no limit. Near its zeros below -2, only the absolute error is small.
TEST_P(Maths, LogGammaIsAccurateAwayFromItsNegativeZeros) {
  for (const Type &type : floatAndDouble) {
    const Function function{"lgamma(a)", 32, lgamma, 0, 30};
    auto inputs = inputsFor(function, type);
    for (Number &value : inputs[0].values)
      if (value < -2 && value > -20 && value != std::floor(value)) value = -value;
    expectAccurate(function, inputs);

    inputs = generate({type}, [](Number u, Number) { return Column{-20 * u}; });
    const Column exact = exactValues(function, inputs);
    const Column actual = evaluate(*this, {{type, "lgamma_r(a, &n)"}}, inputs, 4)[0];
    for (size_t row = 0; row < exact.size(); ++row)
      ASSERT_LE(std::fabs(actual[row] - exact[row]),
                std::ldexp(std::fabs(exact[row]) + 4, 3 - type.digits))
          << describeRow(inputs, row);
  }
}

TEST_P(Maths, ExactFunctionsAreCorrectlyRounded) {
  expectAccurate({{"ceil(a)", 0, mpfr_rint_ceil},
                  {"floor(a)", 0, mpfr_rint_floor},
                  {"trunc(a)", 0, mpfr_rint_trunc},
                  {"rint(a)", 0, mpfr_rint_roundeven},
                  {"round(a)", 0, mpfr_rint_round},
                  {"fdim(a, b)", 0, mpfr_dim},
                  {"fmod(a, b)", 0, mpfr_fmod},
                  {"remainder(a, b)", 0, mpfr_remainder},
                  {"remquo(a, b, &n)", 0, mpfr_remainder},
                  {"ldexp(a, b)", 0, mpfr_mul_2si, -1100, 1100},
                  {"fma(a, b, c)", 0, mpfr_fma}});
}

TEST_P(Maths, ClangsOwnBuiltinsNeedNoCLibrary) {
  for (const Type &type : floatAndDouble) {
    const auto call = [&](const char *name, const char *arguments) {
      return Output{type,
                    fmt::format("__builtin_{}{}({})", name, type.bits == 32 ? "f" : "", arguments)};
    };
    // Quarters, of which every result is exact.
    const auto inputs = generate({type, type, integerType(32)}, [](Number u, Number v) {
      return Column{std::floor(u * 32) / 4 - 4.25, std::floor(v * 16) / 4 + 0.25,
                    std::floor(v * 5)};
    });
    expectExactly(
        *this,
        {{call("fmod", "a, b"), [](Number a, Number b, Number) { return std::fmod(a, b); }},
         {call("fma", "a, b, b"), [](Number a, Number b, Number) { return a * b + b; }},
         {call("powi", "2, c"), [](Number, Number, Number c) { return std::exp2(c); }},
         {call("lround", "a"), [](Number a, Number, Number) { return std::lround(a); }},
         {call("lrint", "a"), [](Number a, Number, Number) { return std::lrint(a); }}},
        inputs, 1);
  }
}

TEST_P(Maths, FmaRoundsOnceWhenItsTermsCancelOrItsResultIsSubnormal) {
  const Function fma{"fma(a, b, c)", 0, mpfr_fma};
  for (const Type &type : floatTypes) {
    const Number tiny = std::ldexp(1.0L, -type.overflow() / 2 - 1);
    for (const Number scale : {1.0L, tiny})
      expectAccurate(fma, generate({type, type, type}, [&](Number u, Number v) {
                       return Column{u * scale, v * scale, -u * v * scale * scale};
                     }));
    // The product lies halfway between two numbers, and the addend is far too small to hold.
    expectAccurate(fma, generate({type, type, type}, [&](Number u, Number v) {
                     const Number odd = 2 * std::floor(std::ldexp(1 + u / 4, type.digits - 2)) + 1;
                     return Column{odd, 3, (v - 0.5) * tiny / 256};
                   }));
  }
}

Number quotientBits(Number a, Number b, Number) {
  long quotient = 0;
  Precise rest;
  mpfr_remquo(rest, &quotient, Precise(a), Precise(b), rounding);
  return std::isfinite(a) && std::isfinite(b) && b != 0 ? quotient % 128 : 0;
}

Number frexpExponent(Number a, Number, Number) {
  return std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0;
}

Number gammaSign(Number a, Number, Number) {
  if (a <= 0 && a == std::floor(a)) return 0;
  return a < 0 && std::fmod(std::floor(a), 2) != 0 ? -1 : 1;
}

TEST_P(Maths, NumbersAreTakenApartExactly) {
  const Type integer = integerType(32);
  for (const Type &type : floatTypes) {
    const Number belowOne = 1 - std::ldexp(1.0L, -type.digits);
    const auto fraction = [&](Number a, Number, Number) {
      if (a == 0 || std::isinf(a)) return std::copysign(0.0L, a);
      // A long double would round the difference of two doubles twice.
      const Number rest = type.nearest(double(a) - std::floor(double(a)));
      return std::min(rest, belowOne);
    };
    const auto next = [&](Number a, Number b, Number) {
      if (a == b || std::isunordered(a, b)) return a == b ? b : a + b;
      return Precise(std::nextafter(a, b)).roundedTo(type, a < b ? MPFR_RNDU : MPFR_RNDD);
    };
    // A zero's sign is left open where fmin and fmax compare two zeros, so 0 is added.
    const auto larger = [](Number a, Number b, Number) { return std::fmax(a, b) + 0; };
    const auto smaller = [](Number a, Number b, Number) { return std::fmin(a, b) + 0; };
    const std::vector<Expectation> expectations{
        {{type, "fabs(a)"}, [](Number a, Number, Number) { return std::fabs(a); }},
        {{type, "copysign(a, b)"}, [](Number a, Number b, Number) { return std::copysign(a, b); }},
        {{type, "fmax(a, b) + 0"}, larger},
        {{type, "fmin(a, b) + 0"}, smaller},
        {{type, "maxmag(a, b) + 0"},
         [&](Number a, Number b, Number) {
           return std::fabs(a) > std::fabs(b)   ? a
                  : std::fabs(b) > std::fabs(a) ? b
                                                : larger(a, b, 0);
         }},
        {{type, "minmag(a, b) + 0"},
         [&](Number a, Number b, Number) {
           return std::fabs(a) < std::fabs(b)   ? a + 0
                  : std::fabs(b) < std::fabs(a) ? b + 0
                                                : smaller(a, b, 0);
         }},
        {{type, "nextafter(a, b)"}, next},
        {{type, "fract(a, &t)"}, fraction},
        {{type, "fract(a, &t), t"}, [](Number a, Number, Number) { return std::floor(a); }},
        {{type, "modf(a, &t)"}, [](Number a, Number b, Number) { return std::modf(a, &b); }},
        {{type, "modf(a, &t), t"}, [](Number a, Number, Number) { return std::trunc(a); }},
        {{type, "frexp(a, &n)"},
         [](Number a, Number, Number) { return std::ldexp(a, -int(frexpExponent(a, 0, 0))); }},
        {{integer, "frexp(a, &n), n"}, frexpExponent},
        {{type, "logb(a)"}, [](Number a, Number, Number) { return std::logb(a); }},
        {{integer, "ilogb(a)"},
         [&](Number a, Number, Number) {
           return a == 0 ? integer.lowest() : std::isfinite(a) ? std::logb(a) : integer.highest();
         }},
        {{integer, "remquo(a, b, &n), n"}, quotientBits},
        {{integer, "lgamma_r(a, &n), n"}, gammaSign},
    };
    for (const int width : {1, 3})
      expectExactly(*this, expectations, makeInputs({type, type}, 2000), width);
  }
}

TEST_P(Maths, NanIsQuietAndCarriesItsCode) {
  for (const Type &type : floatTypes) {
    const Type code = integerType(type.bits, false);
    const uint64_t fraction = (uint64_t{1} << (type.digits - 1)) - 1;
    const auto expected = [&](Number a, Number, Number) {
      return Number(type.toBits(INFINITY) | (fraction / 2 + 1) | (code.toBits(a) & fraction));
    };
    expectExactly(*this, {{{code, "as_" + code.vector(2) + "(nan(a))"}, expected}},
                  makeInputs({code}, 100), 2);
  }
}

TEST_P(Maths, HalfPrecisionFunctionsMeetTheirLimits) {
  for (const Function &function : std::vector<Function>{{"half_sin(a)", 8192, mpfr_sin},
                                                        {"half_cos(a)", 8192, mpfr_cos},
                                                        {"half_tan(a)", 8192, mpfr_tan},
                                                        {"half_exp(a)", 8192, mpfr_exp},
                                                        {"half_exp2(a)", 8192, mpfr_exp2},
                                                        {"half_exp10(a)", 8192, mpfr_exp10},
                                                        {"half_log(a)", 8192, mpfr_log},
                                                        {"half_log2(a)", 8192, mpfr_log2},
                                                        {"half_log10(a)", 8192, mpfr_log10},
                                                        {"half_sqrt(a)", 8192, mpfr_sqrt},
                                                        {"half_rsqrt(a)", 8192, rsqrt},
                                                        {"half_recip(a)", 8192, reciprocal},
                                                        {"half_divide(a, b)", 8192, mpfr_div},
                                                        {"half_powr(a, b)", 8192, powr}})
    expectAccurate(function, floatType);
}

TEST_P(Maths, HalvesKeepTheirLimitsUnderRelaxedMaths) {
  expectAccurate({"sin(a)", 2, mpfr_sin},
                 generate({halfType}, [](Number u, Number) { return Column{1 + 60000 * u * u}; }),
                 "-cl-fast-relaxed-math");
}

TEST_P(Maths, RelaxedLogarithmsKeepThreeUlpsAwayFromOne) {
  const auto inputs = generate({floatType}, [](Number u, Number v) {
    return Column{std::exp2((v < 0.5 ? -1 : 1) * (1 + 124 * u * u * u * u))};
  });
  expectAccurate({"log(a)", 3, mpfr_log}, inputs, "-cl-fast-relaxed-math");
  expectAccurate({"log2(a)", 3, mpfr_log2}, inputs, "-cl-fast-relaxed-math");
}

// The bounds are those of docs/builtins.md, and tighter than the specification's.
TEST_P(Maths, NativeAndRelaxedFunctionsAreCloseOnOrdinaryArguments) {
  const auto expectClose = [&](const Function &function, const std::string &options) {
    const Number span = function.high - function.low;
    const auto inputs = generate({floatType, floatType}, [&](Number u, Number v) {
      return Column{function.low + span * u, std::round(function.low + span * v) + 1};
    });
    const Column exact = exactValues(function, inputs);
    const Column actual =
        evaluate(*this, {{floatType, function.expression}}, inputs, 1, options)[0];
    for (size_t row = 0; row < exact.size(); ++row)
      ASSERT_LE(std::fabs(actual[row] - exact[row]),
                function.ulps * 0x1p-23 * std::max(1.0L, std::fabs(exact[row])))
          << function.expression << describeRow(inputs, row);
  };
  const std::vector<Function> both{
      {"sin(a)", 16, mpfr_sin},          {"cos(a)", 16, mpfr_cos},
      {"tan(a)", 32, mpfr_tan, -1, 1},   {"exp(a)", 5, mpfr_exp},
      {"exp2(a)", 3, mpfr_exp2},         {"exp10(a)", 8, mpfr_exp10},
      {"log(a)", 3, mpfr_log, 0, 9},     {"log2(a)", 3, mpfr_log2, 0, 9},
      {"log10(a)", 3, mpfr_log10, 0, 9}, {"powr(a, b)", 32, mpfr_pow, 0, 6},
      {"sqrt(a)", 3, mpfr_sqrt, 0, 9},   {"rsqrt(a)", 3, rsqrt, 0, 9}};
  for (Function function : both) {
    expectClose(function, "-cl-fast-relaxed-math");
    function.expression = "native_" + function.expression;
    expectClose(function, "");
  }
  for (const Function &function : std::vector<Function>{{"sinpi(a)", 16, mpfr_sinpi},
                                                        {"cospi(a)", 16, mpfr_cospi},
                                                        {"sincos(a, &t)", 16, mpfr_sin},
                                                        {"sincos(a, &t), t", 16, mpfr_cos},
                                                        {"pow(a, b)", 64, mpfr_pow},
                                                        {"pown(a, (int)b)", 64, mpfr_pow},
                                                        {"native_recip(a)", 3, reciprocal},
                                                        {"native_divide(a, b)", 3, mpfr_div, 0, 9}})
    expectClose(function, "-cl-fast-relaxed-math");
}

} // namespace
} // namespace weft::test
