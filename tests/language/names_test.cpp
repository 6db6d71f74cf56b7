// A program's own names beside those of the built-ins.

#include "language_test.h"

namespace weft::test {
namespace {

using Names = LanguageTest;
WEFT_ON_EVERY_DEVICE(Names);

TEST_P(Names, AnOwnFunctionAndTheBuiltinAreOverloads) {
  for (const std::string qualifier :
       {"", "static", "inline", "static inline", "__attribute__((overloadable))"})
    EXPECT_EQ(resultOf(qualifier + " int sign(int i) { return 7 * i; }" +
                       storing("100 * sign(*out + 0.25f) + sign(3)")),
              121)
        << qualifier;
}

TEST_P(Names, EveryKindOfBuiltinStaysBesideAnOwnFunction) {
  const std::pair<std::string, std::string> callsThatGive8[] = {
      {"clamp", "clamp(9.5f, 0.f, 8.f)"},
      {"pow", "pow(2.f, 3.f)"},
      {"rotate", "rotate(1u, 3u)"},
      {"exp", "8 * exp(0.f)"},
      {"min", "min(8, 9)"},
      {"dot", "dot((float2)2, (float2)2)"},
      {"mix", "mix(0.f, 16.f, .5f)"},
      {"step", "8 * step(1.f, 2.f)"},
      {"select", "select(1, 8, 1)"},
      {"convert_int", "convert_int(8.5f)"},
      {"vload2", "vload2(4, out).y + 8"},
      {"atomic_inc", "atomic_inc(out + 1) + 8"},
      {"get_global_size", "8 * get_global_size(0)"},
      {"barrier", "(barrier(CLK_LOCAL_MEM_FENCE), 8)"}};
  std::string own = "typedef struct { int x; } Own;\n", sum = "0";
  for (const auto &[name, call] : callsThatGive8) {
    own += fmt::format("int {}(Own a) {{ return a.x; }}\n", name);
    sum += fmt::format(" + (int)({}) + {}((Own){{1000}})", call, name);
  }
  EXPECT_EQ(resultOf(own + storing(sum), "-Werror"), 1008 * std::ssize(callsThatGive8));
}

TEST_P(Names, ItDoesNotMatterWhereTheOwnFunctionIsDeclared) {
  const std::string own = "int sign(int i) { return 7 * i; }\n";
  const std::string both = "100 * sign(0.25f) + sign(3)";
  EXPECT_EQ(resultOf("int sign(int);" + storing(both) + own), 121);
  EXPECT_EQ(resultOf(storing("({ int sign(int); " + both + "; })") + own), 121);
  EXPECT_EQ(resultOf(own + storing("100 * (sign)(0.25f) + (sign)(3)")), 121);
  EXPECT_EQ(resultOf(own + storing("({ struct sign { int x; }; sign:; " + both + "; })")), 121);
  EXPECT_EQ(resultOf(own + "enum { N = sizeof(sign((float4)1)) };" + storing("N")), 16);
  EXPECT_EQ(resultOf("int sign(int i) { return sign((float)i) + 4; }" + storing("sign(9)")), 5);
}

TEST_P(Names, AnOwnFunctionWinsOverABuiltinWithItsParameters) {
  std::string early = "float early(float x) { return 0";
  for (int call = 0; call < 100; ++call) early += " + sign(x)";
  early += "; }\n";
  for (const std::string qualifier : {"", "static", "inline"})
    EXPECT_EQ(resultOf(early + qualifier + " float sign(float x) { return 5; }" +
                       storing("10 * early(2) + sign(2.f) + sign((float2)3).x")),
              1006)
        << qualifier;
  EXPECT_EQ(resultOf("double exp(double x) { return 5; }" + storing("exp(0.0) + exp(0.f)")), 6);
  EXPECT_EQ(resultOf("inline double fabs(double x) { return __builtin_fabs(x); }" +
                     storing("fabs(*out - 3.0)")),
            3);
}

TEST_P(Names, TheLibraryDoesNotCallOwnFunctions) {
  for (const std::string attribute : {"", "__attribute__((overloadable))"})
    for (const char *options : {"-cl-std=CL3.0", "-cl-std=CL3.0 -g -cl-opt-disable"})
      EXPECT_EQ(resultOf(fmt::format(R"(
          {0} float fabs(float x) {{ return 77; }}
          {0} float fmax(float x, float y) {{ return 77; }}
          {0} float sqrt(float x) {{ return 77; }}
          {0} size_t get_global_id(uint dimension) {{ return 1000; }}
          {0} size_t get_local_size(uint dimension) {{ return 100; }})",
                                     attribute) +
                             storing("hypot(*out + 3.f, 4.f) + clamp(*out + 9.f, 0.f, 2.f) + "
                                     "get_global_linear_id() + work_group_reduce_add(1) + "
                                     "get_global_id(0) + get_local_size(0)"),
                         options),
                1108);
}

TEST_P(Names, AKernelMayHaveTheNameOfABuiltinThatItCalls) {
  for (const std::string name : {"dot", "(dot)"}) {
    const Program program =
        built(makeProgram("kernel void " + name + "(global int *out) { *out = dot(2.f, 3.f); }"));
    EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "dot");
    EXPECT_EQ(resultOf(program), 6);
  }
}

TEST_P(Names, VariablesAndTypesMayHaveTheNamesOfBuiltins) {
  EXPECT_EQ(resultOf(R"(
      int early(void) { return step(0.f, 1.f) + min(1, 2); }
      constant int step = 10;
      typedef struct { int length; } distance;
      enum { min = 100 };
      int hiding(int max) { int sign = 1000; return (max) + (sign); })" +
                     storing("early() + step + min + hiding(max(0, 20)) + (distance){300}.length")),
            1432);
}

TEST_P(Names, TheCodeGeneratorDoesNotTakeAVariableForItsHelper) {
  EXPECT_EQ(resultOf(R"(
      constant int memset[2] = {5, 6}, __weft_barrier[2] = {20, 30};
      kernel void memcpy(global int *out) {
        const int zero = out[1];
        __builtin_memset(out + 2, 1, 200 + zero);
        barrier(CLK_GLOBAL_MEM_FENCE);
        *out = memset[zero] + __weft_barrier[zero] + (out[40] & 255);
      })"),
            26);
}

TEST_P(Names, AnOwnFunctionMayBeInAnotherObject) {
  const Program user =
      compiled("int sign(int); float exp(float);" +
               storing("100 * sign(0.25f) + sign(3) + exp(0.f) + exp(0.0) + cos(0.f)"));
  const Program own = compiled(R"(
      int sign(int i) { return 7 * i * sign(0.5f); }
      float exp(float x) { return 1000; }
      float cos(float x) { return 50000; })");
  EXPECT_EQ(resultOf(linked({user, own})), 1123);
}

} // namespace
} // namespace weft::test
