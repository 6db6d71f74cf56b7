// `long double`, `long long` and wide `_BitInt`, against the host's arithmetic.

#include "language_test.h"

#include <bit>
#include <cfloat>
#include <random>

namespace weft::test {
namespace {

using Bits = unsigned __int128;
using Signed = __int128;
#if LDBL_MANT_DIG == 113
using Quad = long double;
#else
using Quad = __float128;
#endif

Quad quad(Bits bits) { return std::bit_cast<Quad>(bits); }

/// All NaNs have the same.
Bits bitsOf(Quad x) { return x != x ? ~Bits{0} : std::bit_cast<Bits>(x); }

/// Runs of zeros and ones of any length, which reach carries and ties.
Bits randomBits(std::mt19937_64 &random) {
  const Bits any = Bits{random()} << 64 | random(), run = ~Bits{0} << random() % 128;
  const Bits choices[] = {any, any & run, any | run, any & ~run, run, ~run, run ^ run << 1};
  return choices[random() % std::size(choices)];
}

/// Near 1, near the limits of each format, or anywhere.
Bits randomQuad(std::mt19937_64 &random) {
  constexpr int one = 16383;
  constexpr int centres[] = {one,       one,        one + 60,   one + 120, one - 20, one + 15,
                             one - 140, one + 1023, one - 1060, 0,         32767,    one / 2};
  const int spread = random() % 2 ? 2 : random() % 8 ? 120 : 16000;
  const int exponent = std::clamp(
      centres[random() % std::size(centres)] + int(random() % (2 * spread + 1)) - spread, 0, 32767);
  const Bits fraction = random() % 8 ? randomBits(random) >> 16 : 0;
  return Bits(random() % 2) << 127 | Bits(exponent) << 112 | fraction;
}

/// An expression of the operands `a` and `b`, and its bits, or nothing where they are unspecified.
struct Case {
  std::string expression;
  std::optional<Bits> (*expected)(Bits a, Bits b);
  bool isQuad = false; ///< The result is a `long double`, and otherwise an integer.
};

#define GIVES(value)                                                                               \
  []([[maybe_unused]] Bits a, [[maybe_unused]] Bits b) -> std::optional<Bits> { return value; }
#define GIVES_IF(condition, value) GIVES((condition) ? std::optional<Bits>(value) : std::nullopt)

class WideNumbers : public LanguageTest {
protected:
  void compare(const std::string &type, Bits (*operand)(std::mt19937_64 &),
               const std::vector<Case> &cases) const {
    const char *setting = std::getenv("WEFT_TEST_WIDE_NUMBERS");
    const size_t count = setting ? std::stoul(setting) : 1000;
    std::mt19937_64 random(count);
    std::vector<Bits> operands(2 * count);
    for (Bits &bits : operands) bits = operand(random);
    for (size_t i = 0; i < count; i += 16) operands[2 * i + 1] = operands[2 * i] + i / 16 % 3;

    std::string source = fmt::format(R"(
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        #pragma OPENCL FP_CONTRACT OFF
        typedef unsigned long long Bits;
        kernel void run(global Bits *out, global {0} *in) {{
          const {0} a = in[2 * get_global_id(0)], b = in[2 * get_global_id(0) + 1];
          out += {1} * get_global_id(0);)",
                                     type, cases.size());
    for (const Case &one : cases)
      source += fmt::format("*(global {} *)out++ = {};\n", one.isQuad ? "long double" : "Bits",
                            one.expression);

    for (const char *options : {"", "-cl-opt-disable"}) {
      const Buffer out = allocate(count * cases.size() * sizeof(Bits));
      run(makeKernel(built(makeProgram(source + "}"), options), "run"), {{count}}, out,
          makeBuffer(operands));
      const std::vector<Bits> results = read<Bits>(out);
      for (size_t at = 0; at < results.size(); ++at) {
        const Case &one = cases[at % cases.size()];
        const Bits a = operands[at / cases.size() * 2], b = operands[at / cases.size() * 2 + 1];
        const Bits result = one.isQuad ? bitsOf(quad(results[at])) : results[at];
        const Bits expected = one.expected(a, b).value_or(result);
        ASSERT_TRUE(result == expected)
            << fmt::format("{} {} of {:x} and {:x} is {:x}, not {:x}", options, one.expression, a,
                           b, result, expected);
      }
    }
  }
};
WEFT_ON_EVERY_DEVICE(WideNumbers);

TEST_P(WideNumbers, LongDoubleArithmeticIsCorrectlyRounded) {
  compare("long double", randomQuad,
          {{"a + b", GIVES(bitsOf(quad(a) + quad(b))), true},
           {"a - b", GIVES(bitsOf(quad(a) - quad(b))), true},
           {"a * b", GIVES(bitsOf(quad(a) * quad(b))), true},
           {"a / b", GIVES(bitsOf(quad(a) / quad(b))), true},
           {"-a", GIVES(bitsOf(-quad(a))), true},
           {"__builtin_fabsl(a)", GIVES(bitsOf(quad(a << 1 >> 1))), true},
           {"a < b ? a : 3.0L", GIVES(bitsOf(quad(a) < quad(b) ? quad(a) : 3)), true},
           {"a == b", GIVES(quad(a) == quad(b))},
           {"a != -b", GIVES(quad(a) != -quad(b))},
           {"a >= b", GIVES(quad(a) >= quad(b))}});
}

TEST_P(WideNumbers, LongDoubleConvertsToAndFromEveryType) {
  compare(
      "long double", randomQuad,
      {{"(double)a", GIVES(bitsOf(double(quad(a)))), true},
       {"(float)a", GIVES(bitsOf(float(quad(a)))), true},
       {"(half)(long double)(half)(float)a == (half)(float)a", GIVES(bitsOf(quad(a)) != ~Bits{0})},
       {"(int)a", GIVES_IF(quad(a << 1 >> 1) < 0x1p31, Signed(quad(a)))},
       {"(long long)a", GIVES_IF(quad(a << 1 >> 1) < 0x1p127, Signed(quad(a)))},
       {"(Bits)a", GIVES_IF(quad(a) >= 0 && quad(a) < 0x1p128, Bits(quad(a)))},
       {"(long long)(double)a", GIVES_IF(quad(a << 1 >> 1) < 0x1p126, Signed(double(quad(a))))},
       {"(Bits)(float)a",
        GIVES_IF(quad(a) >= 0 && float(quad(a)) <= FLT_MAX, Bits(float(quad(a))))}});
}

TEST_P(WideNumbers, LongLongDividesWithoutTrapping) {
  compare("Bits", randomBits,
          {{"a / b", GIVES_IF(b, a / b)},
           {"a % b", GIVES_IF(b, a % b)},
           {"(long long)a / (long long)b", GIVES_IF(b && ~b, Signed(a) / Signed(b))},
           {"(long long)a % (long long)b", GIVES_IF(b && ~b, Signed(a) % Signed(b))},
           {"(long long)((Bits)1 << 127) / (long long)b",
            GIVES_IF(b && ~b, Signed(Bits{1} << 127) / Signed(b))},
           {"(Bits)(ulong)a * (ulong)b % 1000000007",
            GIVES(Bits(uint64_t(a)) * uint64_t(b) % 1000000007)},
           {"(_BitInt(100))a / (_BitInt(100))(b >> 70)",
            GIVES_IF(b >> 70, (Signed(a << 28) >> 28) / Signed(b >> 70))},
           {"(unsigned _BitInt(65))a % 1000", GIVES((a << 63 >> 63) % 1000)}});
}

TEST_P(WideNumbers, LongLongConvertsToFloatingPoint) {
  compare("Bits", randomBits,
          {{"(float)a", GIVES(bitsOf(float(a))), true},
           {"(double)a", GIVES(bitsOf(double(a))), true},
           {"(float)(long long)a", GIVES(bitsOf(float(Signed(a)))), true},
           {"(double)(_BitInt(70))a", GIVES(bitsOf(double(Signed(a << 58) >> 58))), true},
           {"(half)(a & 2047)", GIVES(bitsOf(Quad(a & 2047))), true},
           {"a", GIVES(bitsOf(Quad(a))), true},
           {"(long long)a", GIVES(bitsOf(Quad(Signed(a)))), true},
           {"(short)a", GIVES(bitsOf(short(a))), true}});
}

TEST_P(WideNumbers, ALiteralMayBeALongDouble) {
  EXPECT_EQ(resultOf(storing("(*out + 7u) * 10 / 3.0L")), 23);
  EXPECT_EQ(resultOf(storing("*out + 1.0L + 1e-30L > 1")), 1);
  EXPECT_EQ(
      resultOf("constant struct { char c; long double x; } table[] = {{1, 2.5L}, {2, 4.5L}};" +
               storing("table[*out + 1].x * 10 + table[*out].c")),
      46);
}

} // namespace
} // namespace weft::test
