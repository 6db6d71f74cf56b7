// Cards with limits that are small enough to reach.

#include "stand_in_test.h"

namespace weft::test {
namespace {

using Limits = StandInTest;

TEST_F(Limits, OfTheGridSplitALaunchWithoutItsKernelNoticing) {
  setLimits("grid_x=3,grid_y=2,grid_z=2");
  const Kernel kernel = gpu().buildKernel(R"(
    kernel void k(global int *seen) {
      size_t i = 0;
      for (int d = 2; d >= 0; --d)
        i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
      for (int d = 0; d < 3; ++d)
        seen[3 * i + d] += get_global_id(d) * 10000 + get_group_id(d) * 100 + get_num_groups(d);
    })");
  const Range range{{28, 10, 3}, {4, 2, 1}, {5, 0, 9}};
  std::vector<int> expected;
  for (size_t i = 0; i < 28 * 10 * 3; ++i) {
    const std::array id{i % 28, i / 28 % 10, i / 280};
    for (size_t d = 0; d < 3; ++d)
      expected.push_back((id[d] + range.offset[d]) * 10000 + id[d] / range.local[d] * 100 +
                         range.global[d] / range.local[d]);
  }
  const Buffer seen = gpu().makeBuffer(std::vector<int>(expected.size()));
  gpu().run(kernel, range, seen);
  EXPECT_EQ(gpu().read<int>(seen), expected);
  EXPECT_EQ(standin::calls("cuLaunchKernel"), 3U * 3 * 2);
}

TEST_F(Limits, OfACompiledKernelBoundItsGroups) {
  setLimits("kernel_threads=384");
  const Kernel kernel = gpu().buildKernel(incrementSource);
  EXPECT_EQ(info<size_t>(clGetKernelWorkGroupInfo, kernel, gpu().device, CL_KERNEL_WORK_GROUP_SIZE),
            384U);
  const Buffer buffer = gpu().makeBuffer(counting<int>(1536));
  gpu().run(kernel, {{1536}, {384}}, buffer);
  EXPECT_EQ(gpu().enqueue(kernel, {{1536}, {512}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(gpu().read<int>(buffer), counting(1536, 1));
  EXPECT_EQ(standin::calls("cuModuleLoadDataEx"), 1U);
}

TEST_F(Limits, OfRegistersGiveWayToARequiredSize) {
  setLimits("kernel_threads=384");
  const Kernel kernel = gpu().buildKernel(
      std::string("__attribute__((reqd_work_group_size(1024, 1, 1))) ") + incrementSource);
  const Buffer buffer = gpu().makeBuffer(counting<int>(2048));
  gpu().run(kernel, {{2048}}, buffer);
  EXPECT_EQ(gpu().read<int>(buffer), counting(2048, 1));
}

TEST_F(Limits, OfSharedMemoryAreRaisedOnlyAtNeed) {
  const Kernel kernel = gpu().buildKernel(R"(
    kernel void k(global int *out, local int *scratch, int last) {
      if (get_local_id(0) == 1) scratch[last] = last;
      barrier(CLK_LOCAL_MEM_FENCE);
      *out = scratch[last];
    })");
  const Buffer out = gpu().allocate(4);
  for (const int words : {12288, 12289, 50000}) {
    gpu().run(kernel, {{2}, {2}}, out, Local{words * sizeof(int)}, words - 1);
    EXPECT_EQ(gpu().read<int>(out), std::vector{words - 1});
    EXPECT_EQ(standin::calls("cuFuncSetAttribute"), words > 12288 ? 1U : 0U);
  }
}

TEST_F(Limits, OfThePitchTurnABoxIntoRows) {
  setLimits("pitch=64");
  const std::vector<int> values = counting<int>(200);
  const Buffer buffer = gpu().makeBuffer(values);
  const std::array<size_t, 3> origin{}, size{8, 2, 2};
  std::vector<int> box(8);
  check(clEnqueueReadBufferRect(gpu().queue, buffer, CL_TRUE, origin.data(), origin.data(),
                                size.data(), 80, 400, 0, 0, box.data(), 0, nullptr, nullptr));
  EXPECT_EQ(box, (std::vector{0, 1, 20, 21, 100, 101, 120, 121}));
}

TEST_F(Limits, OfMemoryFailTheCommandThatPassesThem) {
  setLimits("memory=1048576");
  std::vector<Buffer> buffers;
  for (int i = 0; i < 3; ++i) {
    store(gpu().queue, buffers.emplace_back(gpu().allocate(400000)), i);
    EXPECT_EQ(clFinish(gpu().queue), i < 2 ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }
  EXPECT_TRUE(contains(gpu().messages(), "cannot allocate 400000 bytes: cuMemAlloc failed with "
                                         "CUDA_ERROR_OUT_OF_MEMORY"));

  // Blocks that were kept for reuse make way for one of another size.
  buffers.clear();
  EXPECT_EQ(gpu().read<int>(gpu().makeBuffer(counting<int>(120000))), counting<int>(120000));
}

} // namespace
} // namespace weft::test
