#include "support/device_test.h"

#include <numeric>

namespace weft::test {
namespace {

/// Each kernel passes values to the left around its group, so a missed barrier changes the result.
class Barriers : public DeviceTest {
protected:
  /// Expects `body` to call `rotate()` exactly `rotations` times, for many sizes of group.
  void expectRotations(const std::string &body, int rotations) const {
    const std::string source = R"(
      int rotated(local int *ring, int value) {
        size_t l = get_local_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        ring[l] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        return ring[(l + 1) % get_local_size(0)];
      }
      #define rotate() (value = rotated(ring, value))
      kernel void run(global int *out, local int *ring, int three) {
        int value = get_local_id(0);
        )" + body + R"(
        out[get_global_id(0)] = value;
      })";
    for (const char *options : {"", "-cl-opt-disable"}) {
      const Kernel kernel = buildKernel(source, options);
      for (const size_t size : {1, 7, 64, 100}) {
        const Buffer out = allocate(2 * size * sizeof(int));
        run(kernel, {{2 * size}, {size}}, out, Local{size * sizeof(int)}, 3);
        std::vector<int> expected(2 * size);
        for (size_t i = 0; i < expected.size(); ++i) expected[i] = (i + rotations) % size;
        EXPECT_EQ(read<int>(out), expected) << "groups of " << size << " " << options;
      }
    }
  }
};
WEFT_ON_EVERY_DEVICE(Barriers);

TEST_P(Barriers, WorkInNestedLoopsWithBreakAndContinue) {
  // j runs to 0, 1 and 2, and skips 1.
  expectRotations(R"(
    for (int i = 0; i < three; ++i)
      for (int j = 0;; ++j) {
        if (j > i) break;
        if (j == 1) continue;
        rotate();
      })",
                  4);
}

TEST_P(Barriers, WorkInASwitchThatFallsThrough) {
  expectRotations(R"(
    for (int i = 0; i <= three; ++i)
      switch (i) {
        case 0: rotate();
        case 1: rotate(); break;
        case 2: continue;
        default: rotate(); rotate();
      })",
                  5);
}

TEST_P(Barriers, WorkInALoopEnteredByGoto) {
  expectRotations(R"(
    int left = three;
    if (three & 1) goto middle;
    top: rotate();
    middle: rotate();
    if (--left) goto top;)",
                  5);
}

TEST_P(Barriers, WorkUnderAConditionThatIsUniformOnlyAtRunTime) {
  expectRotations("for (int i = 0; i < three + get_local_id(0) / 1000; ++i) rotate();", 3);
}

TEST_P(Barriers, LetWorkItemsReturnBeforeThem) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *out, int n) {
      local int shared[64];
      int l = get_local_id(0);
      if (l >= n) return;
      shared[l] = l;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[l] = shared[n - 1 - l];
    })");
  std::vector<int> expected(64, -1);
  const Buffer out = makeBuffer(expected);
  run(kernel, {{64}, {64}}, out, 37);
  std::iota(expected.rend() - 37, expected.rend(), 0);
  EXPECT_EQ(read<int>(out), expected);
}

TEST_P(Barriers, ShowOtherWorkItemsStoresThroughRestrictPointers) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *restrict cell, global int *restrict seen) {
      size_t l = get_local_id(0);
      cell[l] = -1;
      barrier(CLK_GLOBAL_MEM_FENCE);
      cell[15 - l] = 15 - l;
      barrier(CLK_GLOBAL_MEM_FENCE);
      seen[l] = cell[l];
    })");
  const Buffer seen = allocate(16 * sizeof(int));
  run(kernel, {{16}, {16}}, allocate(16 * sizeof(int)), seen);
  std::vector<int> expected(16);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(read<int>(seen), expected);
}

TEST_P(Barriers, KeepAVectorThatTheGroupShares) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global long4 *data) {
      long4 first = data[0];
      barrier(CLK_GLOBAL_MEM_FENCE);
      data[get_global_id(0)] = first;
    })");
  std::vector<cl_long> values(4 * 16);
  std::iota(values.begin(), values.end(), 1);
  const Buffer data = makeBuffer(values);
  run(kernel, {{16}, {16}}, data);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i % 4 + 1;
  EXPECT_EQ(read<cl_long>(data), values);
}

TEST_P(Barriers, KeepEachWorkItemsPrivateArray) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *out, int n) {
      int own[4096], id = get_global_id(0);
      for (int i = 0; i < n; ++i) own[i] = id * i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = own[n - 1 - id];
    })");
  const Buffer out = allocate(96 * sizeof(int));
  run(kernel, {{96}, {48}}, out, 4096);
  const std::vector<int> values = read<int>(out);
  for (int id = 0; id < 96; ++id) EXPECT_EQ(values[id], id * (4095 - id));
}

} // namespace
} // namespace weft::test
