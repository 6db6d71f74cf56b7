// What Clang takes beyond OpenCL C either runs or fails the build, at its line.

#include "language_test.h"
#include "support/filter.h"

#include <regex>

namespace weft::test {
namespace {

using Extensions = LanguageTest;
WEFT_ON_EVERY_DEVICE(Extensions);

const std::string preamble = R"(
    #define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
    int next(int x) { barrier(CLK_LOCAL_MEM_FENCE); return x + 1; }
    int aliased(int) __attribute__((alias("next")));
    int tail(int x) { __attribute__((musttail)) return next(x); }
    __attribute__((returns_twice, section("odd"), weak)) int odd(int x) { return next(x); }
    constant int table[] __attribute__((section("data"), annotate("a"))) = {5, 6};
)";

/// Each is 5, with 0 in `z` and `f`. The first is allowed only before any branch.
const char *const fives[] = {
    "({ char *p = __builtin_alloca(64); for (int i = 0; i < 64; ++i) p[i] = i; p[z + 63] - 58; })",
    "__builtin_sinf(f) + __builtin_exp2(f + 2) + __builtin_powf(f + 1, 9)",
    "__builtin_ldexpf(f + 1.25f, z + 2)",
    "__builtin_llround(f + 4.6f)",
    "__builtin_fmod(f + 12, 7)",
    "({ _Complex float a = f + 10, b = f + 2; __imag__ b = 2; __real__(a / b * b) / 2; })",
    "({ long long r; __builtin_mul_overflow((long long)(z + 1) << 100, 1LL << 40, &r) + 4; })",
    "({ VECTOR(int, 5) v = z + 1; __builtin_reduce_add(v); })",
    "({ VECTOR(long long, 3) v = z + 35; (v / (z + 7))[z + 2]; })",
    "({ VECTOR(long double, 2) v = f + 10; (v / 2).y; })",
    "({ int p[2] = {2, 2}, e = 2; __atomic_compare_exchange_n(p + z, &e, 5, 0, 5, 5); p[0]; })",
    "({ int x; [[clang::noinline]] x = next(z + 4); x; })",
    "({ int x __attribute__((annotate(\"a\"))) = z + 5; x; })",
    "(__builtin_prefetch(&z), 5)",
    "aliased(z + 2) + tail(z) + odd(z)",
    "table[z]",
};

std::string sourceOfFives() {
  std::string source = preamble + "kernel void run(global int *out) { int z = *out; float f = z;\n";
  for (const char *five : fives) source += fmt::format("*out++ = {};\n", five);
  return source + "}";
}

TEST_P(Extensions, ThatBuildGiveTheirValue) {
  for (const char *options : {"", "-cl-opt-disable"}) {
    const Buffer out = makeBuffer(std::vector<int>(std::size(fives)));
    run(makeKernel(built(makeProgram(sourceOfFives()), options), "run"), {{1}}, out);
    EXPECT_EQ(read<int>(out), std::vector(std::size(fives), 5)) << options;
  }
}

TEST(ExtensionsOnOtherTargets, NeedNothingThatIsMissing) {
  const std::string compile =
      word(WEFT_BUILD_DIR "/bin/weft") + " compile - --options=-w --emit asm ";
  for (const char *architecture : {"avx512", "neon"}) {
    const std::string code = filter(compile + "--arch " + architecture, sourceOfFives());
    const std::regex call(R"(\t(?:callq|bl)\t([\w.]+))"), helper("mem(set|cpy)|__u?(div|mod)ti3");
    for (std::sregex_iterator found(code.begin(), code.end(), call), end; found != end; ++found)
      EXPECT_TRUE(std::regex_match(found->str(1), helper) ||
                  code.find('\n' + found->str(1) + ':') != code.npos)
          << found->str(1) << " on " << architecture;
  }
  const std::string ptx = filter(compile + "--device cuda", sourceOfFives());
  if (!std::filesystem::exists(WEFT_PTXAS)) GTEST_SKIP() << "ptxas is not installed";
  EXPECT_EQ(filter(word(WEFT_PTXAS) + " -O0 -arch sm_75 -o /dev/null /dev/stdin", ptx), "");
}

TEST_P(Extensions, ThatCannotRunFailTheBuildAtTheirLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"(__int128)*out", "__int128 is not supported"},
      {"(_BitInt(200))*out", "greater than 128"},
      {"(__float128)*out", "__float128 is not supported"},
      {"(__bf16)*out", "uses the type __bf16"},
      {"__builtin_sqrtl(*out)", "(llvm.sqrt) on a long double"},
      {"__builtin_fmodl(*out, 3)", "the remainder of a long double"},
      {"__builtin_cbrtf(*out)", "'cbrtf' is called but not defined"},
      {"({ int e; __builtin_frexpf(*out, &e); })", "(llvm.frexp)"},
      {"__builtin_readcyclecounter()", "(llvm.readcyclecounter)"},
      {"(long)__builtin_frame_address(0)", "(llvm.frameaddress)"},
      {"*(char *)__builtin_alloca(*out)", "allocated at run time"},
      {"({ int a[*out]; 1; })", "variable length arrays"},
      {"({ here: (long)&&here; })", "the address of a label"},
      {"({ goto *(*out ? &&a : &&b); a: out[1] = 1; b: 2; })", "a computed goto"},
      {"__sync_fetch_and_add((global long long *)out, 1)", "more than 64 bits"},
      {"({ typedef int odd __attribute__((aligned(1))); __atomic_fetch_add((global odd *)out, 1, "
       "0); })",
       "not aligned"},
      {"*(__attribute__((address_space(7))) int *)(long)out", "address space 7"},
      {"((global struct __attribute__((packed)) { long a; long long b; } *)out)->b",
       "packed struct"},
      {"({ int __weft_barrier(int); __weft_barrier(1); })", "is called but not defined"},
      {"({ extern constant int absent; absent; })", "'absent' is used but not defined"},
  };
  for (const auto &[expression, words] : cases) {
    const std::string log = refusalOf(storing(expression), "-w");
    EXPECT_TRUE(log.starts_with("program.cl:2:")) << log;
    EXPECT_CONTAINS(log, words);
    EXPECT_CONTAINS(log, expression) << "the line is quoted";
  }
  EXPECT_CONTAINS(refusalOf("\nkernel void run(_BitInt(33) x) {}"),
                  "program.cl:2: error: kernel 'run' has parameter 0 of a type");
  EXPECT_CONTAINS(refusalOf("int f(int n) {\n return n ? f(n - 1) : 0; }\n" + storing("f(*out)")),
                  "program.cl:2:13: error: function 'f' is recursive");
}

} // namespace
} // namespace weft::test
