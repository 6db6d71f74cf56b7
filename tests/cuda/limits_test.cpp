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
  EXPECT_TRUE(contains(gpu().messages(),
                       "cannot allocate 400000 bytes: cuMemAllocFromPoolAsync failed "
                       "with CUDA_ERROR_OUT_OF_MEMORY"));

  // Blocks that were kept for reuse make way for one of another size.
  buffers.clear();
  EXPECT_EQ(gpu().read<int>(gpu().makeBuffer(counting<int>(120000))), counting<int>(120000));
}

TEST_F(Limits, OfMemoryHoldBackALaunchUntilEarlierOnesHaveGivenTheirsBack) {
  setLimits("memory=1048576");
  const Kernel kernel = gpu().buildKernel(incrementSource);
  standin::pauseStreams(true);
  for (int i = 0; i < 6; ++i) {
    const Buffer temporary = gpu().allocate(400000 + i * 4);
    setArguments(kernel, temporary);
    check(gpu().enqueue(kernel, {{1}}));
    if (i == 1) standin::pauseStreams(false);
  }
  EXPECT_EQ(clFinish(gpu().queue), CL_SUCCESS);
}

TEST_F(Limits, LetOneBufferTakeNearlyAllOfTheCard) {
  setLimits("memory=8388608");
  const auto bytes = info<cl_ulong>(clGetDeviceInfo, gpu().device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  EXPECT_EQ(bytes, 7U << 20);
  const Buffer buffer = gpu().allocate(bytes);
  store(gpu().queue, buffer, 7);
  EXPECT_EQ(gpu().read<int>(buffer).front(), 7);
}

TEST_F(Limits, LetLocalArgumentsTakeAllThatIsStated) {
  const Kernel kernel = gpu().buildKernel(R"(
    kernel void k(global int *out, local char *a, local long *b, local char *c, local int *d, int n) {
      a[130] = 1, b[15] = 20, c[130] = 3, d[n] = 400;
      barrier(CLK_LOCAL_MEM_FENCE);
      *out = a[130] + b[15] + c[130] + d[n];
    })");
  const size_t rest = info<cl_ulong>(clGetDeviceInfo, gpu().device, CL_DEVICE_LOCAL_MEM_SIZE) - 392;
  const Buffer out = gpu().allocate(4);
  gpu().run(kernel, {{1}}, out, Local{131}, Local{130}, Local{131}, Local{rest}, int(rest / 4 - 1));
  EXPECT_EQ(gpu().read<int>(out), std::vector{424});
}

TEST_F(Limits, OfPrivateMemoryAreWhatTheCardCanReserveForAllItsThreads) {
  setLimits("memory=16777216,multiprocessors=2"); // Half of it, over 4096 threads.
  const Buffer out = gpu().makeBuffer(std::vector{3});
  for (const int words : {256, 1024}) {
    const Kernel kernel = gpu().buildKernel(
        "kernel void k(global int *p) { volatile int own[N]; own[*p] = 5; *p = own[*p] - 2; }",
        "-DN=" + std::to_string(words));
    setArguments(kernel, out);
    EXPECT_EQ(gpu().enqueue(kernel, {{1}}), words == 256 ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
  }
  EXPECT_TRUE(contains(gpu().lastMessage(), "the card can reserve 2048 for a work-item"));
}

TEST_F(Limits, OfACardWithoutPoolsLeaveTheOlderAllocator) {
  setLimits("memory_pools=0");
  EXPECT_EQ(gpu().read<int>(gpu().makeBuffer(counting<int>(9))), counting<int>(9));
  EXPECT_EQ(standin::calls("cuMemAlloc"), 1U);
}

TEST_F(Limits, OfPinnedMemoryStopNoMapCopyOrPrintf) {
  setLimits("pinned_memory=0");
  const size_t words = 1 << 17;
  const Buffer buffer = gpu().makeBuffer(counting<int>(words));
  const Kernel kernel =
      gpu().buildKernel(R"(kernel void k(global int *p) { printf("%d ", ++*p); })");
  testing::internal::CaptureStdout();
  for (int round = 1; round <= 3; ++round) {
    gpu().run(kernel, {{1}}, buffer);
    auto *mapped = static_cast<int *>(create(clEnqueueMapBuffer, gpu().queue, buffer, CL_TRUE,
                                             CL_MAP_READ, 0, words * 4, 0, nullptr, nullptr));
    EXPECT_EQ(mapped[0], round);
    check(clEnqueueUnmapMemObject(gpu().queue, buffer, mapped, 0, nullptr, nullptr));
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "1 2 3 ");
}

} // namespace
} // namespace weft::test
