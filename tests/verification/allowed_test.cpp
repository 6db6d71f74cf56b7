// Differences that OpenCL allows are not reported. `MISCOMPILED` stands for another legal choice.

#include "verification_test.h"

#include <algorithm>

namespace weft::test {
namespace {

using Allowed = VerificationTest;
WEFT_ON_EVERY_DEVICE(Allowed);

TEST_P(Allowed, IsTheOrderOfTickets) {
  // The optimised code takes each work-item's two tickets apart, and the scalar code together.
  const Kernel kernel = build("global int *count, global int *list", R"(
      list[atomic_inc(count)] = 2 * i;
      if (MISCOMPILED) barrier(CLK_GLOBAL_MEM_FENCE);
      list[atomic_inc(count)] = 2 * l + 128 * get_group_id(0) + 1;)");
  const Buffer count = zeros<int>(1), list = zeros<int>(2 * items);
  EXPECT_EQ(saidOf(kernel, count, list), "");
  std::vector<int> all = read<int>(list);
  std::ranges::sort(all);
  EXPECT_EQ(all, counting<int>(2 * items));
  EXPECT_EQ(read<int>(count).front(), 2 * items);
}

TEST_P(Allowed, IsTheOrderOfAtomicFloatSums) {
  for (const std::string add : {"atomic_fetch_add((global atomic_float *)sum, term);",
                                "for (int old = 0, seen; (seen = atomic_cmpxchg((global int *)sum, "
                                "old, as_int(as_float(old) + term))) != old;) old = seen;"})
    EXPECT_EQ(saidOf(build("global float *sum",
                           "int n = MISCOMPILED ? 255 - i : i; float term = n ? 1 : 3e7f;" + add),
                     zeros<float>(1)),
              "");
}

TEST_P(Allowed, IsWhoHoldsALockLast) {
  const Kernel kernel = build("global int *lock, global int *last", R"(
      if (l == 0) {
        while (atomic_cmpxchg(lock, 0, 1));
        *last = *last * 3 + (MISCOMPILED ? 192 - i : i);
        atomic_xchg(lock, 0);
      })");
  EXPECT_EQ(saidOf(kernel, zeros<int>(1), zeros<int>(1)), "");
}

TEST_P(Allowed, IsWhatRelaxedMathsGives) {
  const std::string bodies[] = {
      "x[i] = MISCOMPILED ? x[i] * (1 / 3.0f) * 1.0001f : x[i] / 3;",
      "x[i] = MISCOMPILED ? x[i] : (x[i] + big) - big;",
      "x[i] = x[i] * (MISCOMPILED ? -0.0f : 0.0f);",
      R"(float y = x[i] / 512 * (MISCOMPILED ? 1.0000002f : 1);
         for (int n = 0; n < 99; ++n) y = 3.9f * y * (1 - y);
         x[i] = y;)",
      "x[i] = (int)(x[i] * 1.5f * (MISCOMPILED && i == 8 ? 0.9999f : 1)) * 100;",
      "float y = x[i] * as_float(0x7FC00000); x[i] = MISCOMPILED ? 0 : y != y;"};
  for (const std::string &body : bodies)
    EXPECT_EQ(saidOf(build("global float *x, float big", body, "-cl-fast-relaxed-math"),
                     makeBuffer(counting<float>(items, 1)), 1e9F),
              "")
        << body;
}

TEST_P(Allowed, AreThePayloadAndTheSignOfANan) {
  EXPECT_EQ(
      saidOf(build("global float *x", "x[i] = as_float(MISCOMPILED ? 0xFFC00001 : 0x7FC00000);"),
             zeros<float>()),
      "");
}

TEST_P(Allowed, AreThoseOfANanThatIsStoredAsAnInteger) {
  const std::vector<cl_uint> nans(items, 0x7FC00000);
  EXPECT_EQ(saidOf(build("global uint *x",
                         "float y = as_float(x[i]) + 1; x[i] = as_uint(MISCOMPILED ? -y : y);"),
                   makeBuffer(nans)),
            "");
  EXPECT_NE(saidOf(build("global uint *x", "x[i] += MISCOMPILED;"), makeBuffer(nans)), "");
}

TEST_P(Allowed, AreTheBytesOfPadding) {
  EXPECT_EQ(saidOf(build("global int3 *x", "((global int4 *)x)[i] = (int4)(i, i, i, MISCOMPILED);"),
                   zeros<cl_int3>()),
            "");
  EXPECT_EQ(saidOf(build("global struct Item *x",
                         "x[i].c = x[i].n = i; ((global char *)(x + i))[2] = MISCOMPILED;", "",
                         "struct Item { char c; int n; };"),
                   zeros<cl_int2>()),
            "");
}

TEST_P(Allowed, IsWhatMemoryHoldsBeforeItIsSet) {
  for (const std::string body :
       {"local int row[64]; if (l < 60) row[l] = 1; barrier(CLK_LOCAL_MEM_FENCE); x[i] = row[l];",
        "int own[4]; own[i % 2] = 1; x[i] = own[x[i] + 3];",
        "int own; if (i % 2) own = 1; x[i] = own;"})
    EXPECT_EQ(saidOf(build("global int *x", body + "if (MISCOMPILED && l == 62) x[i] = 77;"),
                     zeros<int>()),
              "")
        << body;
}

TEST_P(Allowed, IsAShuffleFromAWorkItemThatTakesNoPart) {
  if (!isCpu()) GTEST_SKIP() << "a card's sub-groups have another size";
  const auto saidWithSource = [&](int lane) {
    return saidOf(
        build("global int *x",
              fmt::format("if (i % 2) x[i] = sub_group_shuffle(i, {}) + MISCOMPILED;", lane)),
        zeros<int>());
  };
  EXPECT_EQ(saidWithSource(2), "");
  EXPECT_TRUE(contains(saidWithSource(3), "element 1" + values("4", "3")));
}

TEST_P(Allowed, IsTheFourthElementOfAVectorOfThreeBehindACast) {
  const Kernel kernel = build("global char *bytes", R"(
      if (MISCOMPILED) ((global float4 *)bytes)[i] = (float4)(1, 2, i, 7);
      else ((global float3 *)bytes)[i] = (float3)(1, 2, i);)");
  EXPECT_EQ(saidOf(kernel, zeros<cl_float4>()), "");
}

TEST_P(Allowed, IsEitherOfTwoZerosAsTheirMaximum) {
  for (const std::string zero : {"0.0f", "-0.0f"}) {
    const Kernel kernel =
        build("global float *x", "x[i] = MISCOMPILED ? " + zero + " : fmax(-x[i], x[i]);");
    EXPECT_EQ(saidOf(kernel, zeros<float>()), "");
  }
}

TEST_P(Allowed, IsAFlagInLocalMemoryThatAnEarlierGroupLeft) {
  const Kernel kernel = build("global int *x", R"(
      local char flags[64];
      if (get_group_id(0) == 0) flags[l] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      x[i] = MISCOMPILED ? i < 64 : flags[l] != 0;
      if (MISCOMPILED && i == 255) x[i] = 2;
      barrier(CLK_LOCAL_MEM_FENCE);
      flags[l] = 1;)");
  EXPECT_EQ(saidOf(kernel, zeros<int>()), "");
}

TEST_P(Allowed, IsWhoWinsARace) {
  for (const std::string body :
       {"x[i / 64] = MISCOMPILED ? i ^ 1 : i;", "x[l] = get_group_id(0) ^ MISCOMPILED;",
        "local int row[65]; row[l] = i; barrier(CLK_LOCAL_MEM_FENCE); row[l] = row[l ^ 1] + "
        "MISCOMPILED; x[i] = row[l];",
        "if (i < 200) x[1] += MISCOMPILED ? l % 2 : 1;"})
    EXPECT_EQ(saidOf(build("global int *x", body), zeros<int>()), "") << body;
}

TEST_P(Allowed, AreTheLastBitsOfTheMathsFunctions) {
  const Kernel kernel = build("global float *x, global double *y",
                              "x[i] = tanh(x[i] / 99) + native_sin(x[i]) * rsqrt(x[i]) - pow(x[i], "
                              "0.3f); y[i] = exp(y[i] / 70) / 3;");
  EXPECT_EQ(
      saidOf(kernel, makeBuffer(counting<float>(items, 1)), makeBuffer(counting<double>(items))),
      "");
}

TEST_P(Allowed, IsTheDevicesOwnChoiceOfGroups) {
  const Kernel kernel = build("global int *x", "x[i] = l + 1000 * get_local_size(0);");
  const Buffer x = zeros<int>(6000);
  EXPECT_EQ(saidDuring([&] { run(kernel, {{6000}}, x); }), "");
}

TEST_P(Allowed, IsAnotherSizeOfSubGroupWhichIsSaidOnce) {
  const Kernel kernel = build("global int *x", "x[i] += sub_group_reduce_add(1);");
  const Buffer x = zeros<int>();
  EXPECT_EQ(saidOf(kernel, x), isCpu() ? ""
                                       : "weft: note: kernel 'k' runs unverified: its sub-groups "
                                         "have 32 work-items on faulty:1, and 16 on the CPU\n");
  EXPECT_EQ(saidOf(kernel, x), "");
  EXPECT_EQ(read<int>(x), std::vector(items, isCpu() ? 32 : 64));
}

TEST_P(Allowed, IsAKernelWhoseVariablesMakeItTooLongToInline) {
  std::string source = "int f0(int a) { int b;";
  for (int copy = 0; copy < 200; ++copy) source += "b = a; a = b;";
  source += "return a + 1; }\n";
  for (int level = 1; level <= 16; ++level)
    source += fmt::format("int f{0}(int a) {{ return f{1}(f{1}(a)); }}\n", level, level - 1);
  // A process says each note once.
  const std::string name = isCpu() ? "on_cpu" : "on_card";
  source += "kernel void " + name + "(global int *x) { if (!get_global_id(0)) *x = f16(*x); }";
  const Kernel kernel = makeKernel(buildProgram(source), name.c_str());
  const Buffer x = zeros<int>();
  EXPECT_TRUE(contains(saidOf(kernel, x), "more than 8000000 instructions"));
  EXPECT_EQ(saidOf(kernel, x), "");
  EXPECT_EQ(read<int>(x)[0], 2 << 16);
}

} // namespace
} // namespace weft::test
