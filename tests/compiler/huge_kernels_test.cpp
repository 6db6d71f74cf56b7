// Kernels that are long enough, or have enough branches, to be cut into pieces.

#include "support/device_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace weft::test {
namespace {

class HugeKernels : public DeviceTest {
protected:
  void SetUp() override {
    if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
      GTEST_SKIP() << "only the CPU treats huge kernels differently";
  }

  static constexpr uint32_t items = 70, links = 1100;
};
WEFT_ON_EVERY_DEVICE(HugeKernels);

/// With a guard, and short loops here and there.
TEST_P(HugeKernels, KeepTheirStatementsInOrder) {
  constexpr unsigned active = 67, statements = 6500;
  std::vector<std::array<uint32_t, 8>> values(items);
  for (unsigned item = 0; item < items; ++item)
    for (unsigned i = 0; i < 8; ++i) values[item][i] = item * 977 + i;

  std::string source = "kernel void run(global uint *out, uint n) {\n"
                       "uint id = get_global_id(0); if (id >= n) return;\n";
  for (unsigned i = 0; i < 8; ++i) source += fmt::format("uint v{0} = id * 977 + {0};\n", i);
  for (unsigned line = 0; line < statements; ++line) {
    const unsigned a = line % 8, b = (a + 1 + line % 7) % 8, turn = line % 31 + 1;
    const bool isLoop = line % 1000 == 500;
    if (isLoop) source += fmt::format("for (uint k = v{} & 3; k > 0; --k) ", b);
    source += fmt::format("v{0} = (v{0} ^ {3}u) * 9 + rotate(v{1}, {2}u);\n", a, b, turn, line);
    for (auto &v : values)
      for (unsigned k = isLoop ? v[b] & 3 : 1; k > 0; --k)
        v[a] = (v[a] ^ line) * 9 + std::rotl(v[b], int(turn));
  }
  source += "out[id] = v0 ^ v7; }";

  std::vector<uint32_t> expected(items);
  for (unsigned item = 0; item < active; ++item) expected[item] = values[item][0] ^ values[item][7];
  const Buffer out = makeBuffer(std::vector<uint32_t>(items));
  run(buildKernel(source), {{items}}, out, active);
  EXPECT_EQ(read<uint32_t>(out), expected);
}

/// Varying, uniform and boolean values, some of them changed by a loop around the barriers.
TEST_P(HugeKernels, KeepManyValuesAcrossManyBarriers) {
  constexpr uint32_t values = 120, barriers = 40;
  std::string define, wait, use;
  for (uint32_t k = 0; k < values; ++k) {
    define += fmt::format("uint v{0} = in[{1}] * {0}; bool b{0} = in[{0} % 70] & 2;\n", k,
                          k % 3 ? "id" : "1");
    use += fmt::format("sum = sum * 3 + (b{0} ? v{0} : 1); v{0} += lap;\n", k);
  }
  for (uint32_t k = 0; k < barriers; ++k) wait += "barrier(CLK_GLOBAL_MEM_FENCE); out[id] += 1;\n";
  std::vector<uint32_t> in(items), expected(items);
  for (uint32_t item = 0; item < items; ++item) in[item] = item * 389 + 3;
  for (uint32_t item = 0; item < items; ++item) {
    uint32_t sum = 0;
    for (uint32_t lap = 0; lap < 3; ++lap)
      for (uint32_t k = 0; k < values; ++k)
        sum = sum * 3 + (in[k % items] & 2 ? in[k % 3 ? item : 1] * k + lap / 2 : 1);
    expected[item] = sum + 3 * barriers;
  }
  const Buffer out = makeBuffer(std::vector<uint32_t>(items));
  run(buildKernel("kernel void run(global uint *out, global uint *in, uint laps) {\n"
                  "uint id = get_global_id(0), sum = 0;\n" +
                  define + "for (uint lap = 0; lap < laps; ++lap) {" + wait + use +
                  "} out[id] += sum; }"),
      {{items}, {items}}, out, makeBuffer(in), 3U);
  EXPECT_EQ(read<uint32_t>(out), expected);
}

TEST_P(HugeKernels, FollowAMachineOfManyStates) {
  const auto target = [](uint32_t state) { return (state * 577 + 13) % links; };
  std::string source =
      "kernel void run(global uint *out) { uint x = get_global_id(0), fuel = 50;\n";
  for (uint32_t state = 0; state < links; ++state)
    source +=
        fmt::format("L{0}: x = x * 5 + {0}; if ((x & 0x300) == 0 && fuel && fuel--) goto L{1};\n",
                    state, target(state));
  std::vector<uint32_t> expected(items);
  for (uint32_t item = 0; item < items; ++item) {
    uint32_t x = item, fuel = 50;
    for (uint32_t state = 0; state < links;) {
      x = x * 5 + state;
      const bool jumps = (x & 0x300) == 0 && fuel;
      fuel -= jumps;
      state = jumps ? target(state) : state + 1;
    }
    expected[item] = x;
  }
  const Buffer out = makeBuffer(std::vector<uint32_t>(items));
  run(buildKernel(source + "out[get_global_id(0)] = x; }"), {{items}}, out);
  EXPECT_EQ(read<uint32_t>(out), expected);
}

TEST_P(HugeKernels, TakeOneArmOfALongChoice) {
  std::string chain, cases;
  for (uint32_t link = 0; link < links; ++link) {
    chain += fmt::format("if (x == {0}) r = in[{1}] + {0}; else\n", link, link % items);
    cases += fmt::format("case {0}: r = in[{1}] + {0}; break;\n", link, link % items);
  }
  std::vector<uint32_t> in(items), expected(items);
  for (uint32_t item = 0; item < items; ++item) in[item] = item * 389 % 1200;
  for (uint32_t item = 0; item < items; ++item)
    expected[item] = in[item] < links ? in[in[item] % items] + in[item] : 7;

  for (const std::string &choice :
       {chain + "r = 7;", "switch (x) {" + cases + "default: r = 7; }"}) {
    const Kernel kernel = buildKernel(fmt::format(R"(
      kernel void run(global uint *out, global const uint *in) {{
        uint x = in[get_global_id(0)], r;
        {}
        out[get_global_id(0)] = r;
      }})",
                                                  choice));
    const Buffer out = makeBuffer(std::vector<uint32_t>(items));
    run(kernel, {{items}, {35}}, out, makeBuffer(in));
    EXPECT_EQ(read<uint32_t>(out), expected) << choice.substr(0, 6);
  }
}

/// An interpreter: each case changes one register or two, and the others must keep their values.
TEST_P(HugeKernels, KeepTheVariablesThatACaseLeavesAlone) {
  std::string cases;
  for (uint32_t link = 0; link < links; ++link)
    cases +=
        fmt::format("case {0}: v{1} = v{1} * 3 + {0}; if (v{1} & 2) break; v{2} ^= v{1}; {3}\n",
                    link, link % 4, (link + 1) % 4, link % 5 ? "break;" : "");
  const Kernel kernel = buildKernel(fmt::format(R"(
    kernel void run(global uint4 *out) {{
      uint id = get_global_id(0), v0 = id, v1 = id * 7, v2 = 5, v3 = ~id;
      for (uint step = 0; step < id % 9; ++step)
        switch ((v0 + v2 * 31 + step * 389) % 1200) {{ {} }}
      out[id] = (uint4)(v0, v1, v2, v3);
    }})",
                                                cases));

  std::vector<uint32_t> expected;
  for (uint32_t id = 0; id < items; ++id) {
    std::array<uint32_t, 4> v{id, id * 7, 5, ~id};
    for (uint32_t step = 0; step < id % 9; ++step)
      for (uint32_t link = (v[0] + v[2] * 31 + step * 389) % 1200; link < links; ++link) {
        v[link % 4] = v[link % 4] * 3 + link;
        if (v[link % 4] & 2) break;
        v[(link + 1) % 4] ^= v[link % 4];
        if (link % 5) break;
      }
    expected.insert(expected.end(), v.begin(), v.end());
  }
  const Buffer out = makeBuffer(std::vector<uint32_t>(expected.size()));
  run(kernel, {{items}}, out);
  EXPECT_EQ(read<uint32_t>(out), expected);
}

/// Those that leave the inner loop early start it again while the others are still in it.
TEST_P(HugeKernels, KeepEachWorkItemsPlaceInDivergentLoopsBetweenBarriers) {
  std::string body;
  for (uint32_t link = 0; link < links; ++link)
    body += fmt::format("x = x * 5 + i + {}; if (x % 901 == 0) continue;\n", link);
  const Kernel kernel = buildKernel(fmt::format(R"(
    kernel void run(global uint *out, local uint *shared) {{
      uint id = get_local_id(0), x = id;
      for (uint round = 0; round < 2; ++round) {{
        for (uint lap = 0; lap < id % 4; ++lap)
          for (uint i = lap; i < id % 7; ++i) {{
            {}
            x ^= 1;
          }}
        shared[id] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        x = shared[get_local_size(0) - 1 - id] + round;
        barrier(CLK_LOCAL_MEM_FENCE);
      }}
      out[id] = x;
    }})",
                                                body));

  std::vector<uint32_t> expected(items);
  std::iota(expected.begin(), expected.end(), 0);
  for (uint32_t round = 0; round < 2; ++round) {
    for (uint32_t id = 0; id < items; ++id)
      for (uint32_t lap = 0; lap < id % 4; ++lap)
        for (uint32_t i = lap, &x = expected[id]; i < id % 7; ++i) {
          bool skips = false;
          for (uint32_t link = 0; link < links && !skips; ++link) {
            x = x * 5 + i + link;
            skips = x % 901 == 0;
          }
          x ^= !skips;
        }
    std::ranges::reverse(expected);
    for (uint32_t &x : expected) x += round;
  }
  const Buffer out = makeBuffer(std::vector<uint32_t>(items));
  run(kernel, {{items}, {items}}, out, Local{items * sizeof(uint32_t)});
  EXPECT_EQ(read<uint32_t>(out), expected);
}

} // namespace
} // namespace weft::test
