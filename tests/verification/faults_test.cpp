// A miscompile is reported, and the program goes on with the scalar result.

#include "verification_test.h"

#include <algorithm>

namespace weft::test {
namespace {

using Faults = VerificationTest;
WEFT_ON_EVERY_DEVICE(Faults);

TEST_P(Faults, AreNotInventedAndALaunchTakesEffectOnce) {
  const Buffer x = makeBuffer(counting<int>(items));
  const Kernel kernel = build("global int *x", "x[i] += 1;");
  for (int launch = 0; launch < 3; ++launch) EXPECT_EQ(saidOf(kernel, x), "");
  EXPECT_EQ(read<int>(x), counting(items, 3));
}

TEST_P(Faults, NameTheKernelTheArgumentTheFirstElementAndThePass) {
  const Buffer in = makeBuffer(counting<int>(items)), out = makeBuffer(counting<int>(items));
  const Kernel kernel = build("global int *in, global int *out",
                              "out[i] -= 2 * in[i] + (MISCOMPILED && i % 100 == 37);");
  EXPECT_EQ(
      saidOf(kernel, in, out),
      "weft: error: kernel 'k' differs from the scalar path in argument 1 ('out'): element 37" +
          values("-38", "-37") +
          "note: so do at least 2 more values there\n"
          "note: the range is 256 in groups of 64, and the program goes on with the scalar "
          "result\n" +
          fmt::format("note: the difference appears with the pass '{0}'; try "
                      "WEFT_DISABLE_PASSES={0}\n",
                      isCpu() ? "widen" : "ptx-optimise"));
  std::vector<int> expected = counting(items, 1 - int{items});
  std::ranges::reverse(expected);
  EXPECT_EQ(read<int>(out), expected);
}

TEST_P(Faults, ShowValuesInTheArgumentsType) {
  const std::string types = "typedef struct { char tag; float2 at; } Item; typedef uint word; "
                            "typedef struct { int a[50]; } Row;";
  const std::array<std::string, 5> cases[] = {
      {"word", "x[i] = -1 - wrong", "element 5", "4294967294", "4294967295"},
      {"uchar", "x[i] = 200 + wrong", "element 5", "201", "200"},
      {"double", "x[i] = wrong ? 0.25 : 1e100", "element 5", "0.25", "1e+100"},
      {"float3", "x[i] = (float3)(1, 2.5f, wrong)", "element 5", "(1, 2.5, 1)", "(1, 2.5, 0)"},
      {"half", "vstore_half(wrong ? 3 : 0.5f, i, x)", "element 5", "3", "0.5"},
      {"Item", "x[i].tag = 7, x[i].at = (float2)(wrong, 2)", "element 5", "{7, (1, 2)}",
       "{7, (0, 2)}"},
      {"Row", "x[i].a[3] = wrong", "byte 12 of element 5", "1", "0"},
      {"char", "((global float *)x)[i] = 1.5f + wrong", "element 5", "2.5", "1.5"}};
  for (const auto &[type, statement, place, found, expected] : cases) {
    const Kernel kernel =
        build("global " + type + " *x",
              "const int wrong = MISCOMPILED && i == 5;" + statement + ";", "", types);
    EXPECT_TRUE(contains(saidOf(kernel, zeros<int>(50 * items)), place + values(found, expected)));
  }
}

TEST_P(Faults, IncludeAWriteThatIsMissingOrExtra) {
  const Kernel kernel = build("global int *x", "if (i != (MISCOMPILED ? 9 : 200)) x[i] = 1;");
  const Buffer x = zeros<int>();
  EXPECT_TRUE(contains(saidOf(kernel, x), "element 9" + values("0", "1")));
  EXPECT_EQ(read<int>(x)[200], 0);
}

TEST_P(Faults, AreFoundBesideBarriersAndLocalMemory) {
  const Kernel kernel = build("global int *x, local int *row", R"(
      row[l] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      x[i] = row[63 - l] + get_local_size(0) + (MISCOMPILED && i == 70);)");
  EXPECT_TRUE(
      contains(saidOf(kernel, zeros<int>(), Local{256}), "element 70" + values("186", "185")));
}

TEST_P(Faults, AreFoundInAKernelWithCommutativeAtomics) {
  const Kernel histogram = build("global int *bins", R"(
      local atomic_int own[4];
      if (l < 4) atomic_store(&own[l], 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (!MISCOMPILED || i != 6) atomic_fetch_add(&own[i % 4], 1);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l < 4) atomic_add(&bins[l], atomic_load(&own[l]));)");
  EXPECT_TRUE(contains(saidOf(histogram, zeros<int>(4)), "element 2" + values("63", "64")));
}

TEST_P(Faults, AreFoundInTheOutputsThatDoNotDependOnATicket) {
  const Kernel kernel =
      build("global int *count, global int *list, global int *x",
            "list[atomic_inc(count)] = MISCOMPILED ? 255 - i : i; x[i] = MISCOMPILED && i == 3;");
  const std::string said = saidOf(kernel, zeros<int>(1), zeros<int>(), zeros<int>());
  EXPECT_TRUE(contains(said, "argument 2 ('x'): element 3"));
  EXPECT_FALSE(contains(said, "'list'"));
}

TEST_P(Faults, IncludeAGrossErrorUnderRelaxedMaths) {
  const Buffer x = makeBuffer(counting<float>(items));
  const Kernel smooth =
      build("global float *x", "x[i] = sqrt(x[i]) * 3 + (MISCOMPILED && i == 16 ? 2 : 0);",
            "-cl-fast-relaxed-math");
  EXPECT_TRUE(contains(saidOf(smooth, x), "argument 0 ('x'): element 16 is 1"));
  const Kernel stepped =
      build("global float *x", "float y = x[i] * 1.1f; x[i] = y > 9 ? y + 10 * MISCOMPILED : 0;",
            "-cl-fast-relaxed-math");
  EXPECT_TRUE(contains(saidOf(stepped, x), "more than rounding or relaxed maths explains"));
}

TEST_P(Faults, IncludeTheLastBitOfAFloatOnTheCpu) {
  const Kernel kernel =
      build("global float *x", "x[i] = MISCOMPILED ? nextafter(exp(x[i]), 9) : exp(x[i]);");
  const std::string said = saidOf(kernel, zeros<float>());
  EXPECT_TRUE(isCpu() ? contains(said, "element 0" + values("1.0000001", "1"))
                      : testing::AssertionResult(said.empty()));
}

TEST_P(Faults, LeaveWhatIsPrintedToAppearOnce) {
  for (const std::string value : {"0", "MISCOMPILED"}) {
    const Kernel kernel = build(
        "global int *x", fmt::format(R"(x[i] = {0}; if (i == 0) printf("%d\n", {0});)", value));
    testing::internal::CaptureStdout();
    EXPECT_EQ(saidOf(kernel, zeros<int>()).empty(), value == "0");
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "0\n");
  }
}

TEST_P(Faults, OfOneKernelAreReportedTenTimes) {
  const Kernel kernel = build("global int *x", "x[i] += 1 + MISCOMPILED;");
  const Buffer x = makeBuffer(counting<int>(items));
  for (int launch = 1; launch <= 12; ++launch) EXPECT_EQ(saidOf(kernel, x).empty(), launch > 10);
  EXPECT_EQ(read<int>(x), counting(items, 12));
}

} // namespace
} // namespace weft::test
