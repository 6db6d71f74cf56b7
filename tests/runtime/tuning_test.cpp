// Trials of other code on the CPU. No test says which code is faster. It runs with WEFT_LOG=info.

#include "logged_test.h"

#include <numeric>

namespace weft::test {
namespace {

class Tuning : public LoggedTest {
protected:
  static constexpr cl_uint items = 1 << 14;

  Kernel kernelWith(std::string_view body, const std::string &options = "") const {
    return buildKernel(
        fmt::format("kernel void {}(global uint *out, global const uint *in, uint n) {{"
                    "uint id = get_global_id(0); {} }}",
                    name(), body),
        options);
  }

  static std::vector<cl_uint> counting() {
    std::vector<cl_uint> values(items);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }

  size_t verdicts() const {
    return logged("kernel '{}' now runs code") + logged("kernel '{}' does not keep code");
  }

  /// Each launch must give `expected`, from an output of zeros.
  void launch(const Kernel &kernel, const Range &range, cl_uint n,
              const std::vector<cl_uint> &expected) const {
    const Buffer out = makeBuffer(std::vector<cl_uint>(expected.size()));
    run(kernel, range, out, in, n);
    EXPECT_EQ(read<cl_uint>(out), expected);
  }

  /// Whether launches bring the number of verdicts to `count`.
  bool reaches(size_t count, const Kernel &kernel, const Range &range, cl_uint n,
               const std::vector<cl_uint> &expected) const {
    return eventually([&] {
      launch(kernel, range, n, expected);
      return verdicts() >= count || HasFailure();
    });
  }

  static constexpr std::string_view remainders =
      "uint x = id; for (int i = 0; i < 16; ++i) x = (x * 77 + 1) % n; out[id] += x;";
  static std::vector<cl_uint> remaindersBy(cl_uint n) {
    std::vector<cl_uint> values = counting();
    for (cl_uint &x : values)
      for (int i = 0; i < 16; ++i) x = (x * 77 + 1) % n;
    return values;
  }

  const Buffer in = makeBuffer(counting());
};

TEST_F(Tuning, TimesADivergentWalkWithoutVectors) {
  const Kernel kernel = kernelWith("for (uint at = id; at; at = in[at] * 7 / 8) ++out[id];");
  std::vector<cl_uint> steps(items);
  for (cl_uint id = 0; id < items; ++id)
    for (cl_uint at = id; at; at = at * 7 / 8) ++steps[id];
  EXPECT_TRUE(reaches(1, kernel, {{items}}, 0, steps));
  launch(kernel, {{items}}, 0, steps);
  EXPECT_EQ(logged("generating kernel '{}' again, to try code with"), 1);
}

TEST_F(Tuning, TimesFewGroupsOfOneWithVectorsAndSaysThatLanesAreEmpty) {
  const Kernel kernel = kernelWith(
      "uint x = get_group_id(0); for (int i = 0; i < 100000; ++i) x = x * x + i; out[id] += x;");
  std::vector<cl_uint> hashes{0, 1, 2, 3, 4, 5, 6, 7};
  for (cl_uint &x : hashes)
    for (int i = 0; i < 100000; ++i) x = x * x + i;
  EXPECT_TRUE(reaches(1, kernel, {{8}, {1}}, 0, hashes));
  launch(kernel, {{8}, {1}}, 0, hashes);
  EXPECT_EQ(logged("generating kernel '{}' again, to try code with vectors"), 1);
  EXPECT_EQ(logged("kernel '{}' cannot fill the lanes"), 1);
}

TEST_F(Tuning, TimesAWalkDownColumnsRowByRow) {
  const Kernel kernel =
      kernelWith("uint sum = 0; for (int r = 0; r < 4096; ++r) sum += in[r * n + id];"
                 "out[id] += sum;");
  std::vector<cl_uint> sums(1000);
  for (cl_uint id = 0; id < sums.size(); ++id) sums[id] = 4096 * id + 3 * 4095 * 2048;
  EXPECT_TRUE(eventually([&] {
    launch(kernel, {{sums.size()}}, 3, sums);
    return logged("code in which a group takes each iteration together, which took") > 0;
  }));
  launch(kernel, {{sums.size()}}, 3, sums);
}

TEST_F(Tuning, TimesLongCodeIn64BitsWithHalfTheLanes) {
  const Kernel kernel =
      kernelWith("ulong x = id;\n#pragma unroll\n"
                 "for (int i = 0; i < 60; ++i) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15 + i;"
                 "out[id] += x >> 32;");
  std::vector<cl_uint> hashes = counting();
  for (cl_uint &hash : hashes) {
    uint64_t x = hash;
    for (int i = 0; i < 60; ++i) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15 + i;
    hash = x >> 32;
  }
  EXPECT_TRUE(reaches(1, kernel, {{items}}, 0, hashes));
  EXPECT_EQ(logged("generating kernel '{}' again, to try code with half the lanes"), 1);
}

TEST_F(Tuning, SpecialisesOnAFewValuesThatRepeat) {
  const Kernel kernel = kernelWith(remainders);
  for (cl_uint round = 1; round <= 4; ++round)
    ASSERT_TRUE(reaches(round, kernel, {{items}}, 1000 + round, remaindersBy(1000 + round)));
  EXPECT_EQ(logged("generating kernel '{}' again, to try code for n = 1003"), 1);
  for (const cl_uint n : {1002, 5, 1001}) {
    const std::vector<cl_uint> expected = remaindersBy(n);
    for (int count = 0; count < 1000; ++count) launch(kernel, {{items}}, n, expected);
  }
  EXPECT_EQ(logged("generating kernel '{}' again"), 4);
}

TEST_F(Tuning, LeavesAKernelWithRelaxedArithmeticAlone) {
  const Kernel kernel = kernelWith(fmt::format("{} if (!n) out[id] = id * 0.1f;", remainders),
                                   "-cl-fast-relaxed-math");
  const std::vector<cl_uint> expected = remaindersBy(999);
  for (int count = 0; count < 3000; ++count) launch(kernel, {{items}}, 999, expected);
  EXPECT_EQ(logged("generating kernel '{}' again"), 0);
}

} // namespace
} // namespace weft::test
