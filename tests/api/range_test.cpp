#include "api/api_test.h"

#include <algorithm>

namespace weft::test {
namespace {

using Sizes = std::vector<size_t>;

size_t product(const Sizes &sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), size_t{1}, std::multiplies());
}

/// `PLACE` numbers the work-items from 0, whatever the offset.
const std::string prelude =
    "#define ID(d) (get_global_id(d) - get_global_offset(d))\n"
    "#define PLACE (ID(0) + get_global_size(0) * (ID(1) + get_global_size(1) * ID(2)))\n";

using Ranges = DeviceTest;
WEFT_ON_EVERY_DEVICE(Ranges);

TEST_P(Ranges, RunEveryWorkItemOnceWithItsId) {
  const auto kernelWith = [&](const std::string &one) {
    return buildKernel(prelude + "kernel void k(global ulong *out) { out[PLACE] += " + one +
                       " + get_global_id(0) + 3 * get_global_id(1) + 7 * get_global_id(2); }");
  };
  const std::array kernels{kernelWith("1"),
                           kernelWith("(get_local_id(0) == ID(0) % get_local_size(0))")};
  const std::vector<Range> ranges{{{1}},
                                  {{10'007}},
                                  {{4096}, {1}},
                                  {{4160}, {64}, {5}},
                                  {{1000}, {8}},
                                  {{2, 3001}},
                                  {{1100, 6}, {50, 3}, {1, 2}},
                                  {{17, 13, 11}, {}, {3, 0, 9}},
                                  {{8, 8, 8}, {2, 4, 8}},
                                  {{100}, {}, {(size_t{1} << 31) - 50}},
                                  {{96, 2}, {32, 1}, {size_t{1} << 40, size_t{1} << 33}}};
  for (const Range &range : ranges) {
    Sizes global = range.global, offset = range.offset;
    global.resize(3, 1);
    offset.resize(3, 0);
    std::vector<cl_ulong> expected;
    for (size_t z = 0; z < global[2]; ++z)
      for (size_t y = 0; y < global[1]; ++y)
        for (size_t x = 0; x < global[0]; ++x)
          expected.push_back(1 + offset[0] + x + 3 * (offset[1] + y) + 7 * (offset[2] + z));
    expected.resize(expected.size() + 600); // Nothing may run past the end.
    for (const Kernel &kernel : kernels) {
      const Buffer out = makeBuffer(std::vector<cl_ulong>(expected.size()));
      run(kernel, range, out);
      EXPECT_TRUE(read<cl_ulong>(out) == expected) << testing::PrintToString(range.global);
    }
  }
}

TEST_P(Ranges, GetALocalSizeThatDividesThem) {
  const Kernel kernel = buildKernel(prelude + "kernel void k(global ulong *out) {"
                                              "  if (PLACE == 0) for (int d = 0; d < 3; ++d) {"
                                              "    out[d] = get_local_size(d);"
                                              "    out[3 + d] = get_num_groups(d); } }");
  const Buffer out = allocate(6 * sizeof(cl_ulong));
  for (const Sizes &global : {Sizes{10'007, 1, 1}, Sizes{1 << 20, 1, 1}, Sizes{6, 35, 1000}}) {
    run(kernel, {global}, out);
    const auto sizes = read<size_t>(out);
    for (size_t d = 0; d < 3; ++d) EXPECT_EQ(sizes[d] * sizes[3 + d], global[d]);
    EXPECT_LE(product({sizes[0], sizes[1], sizes[2]}),
              info<size_t>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE));
  }
}

TEST_P(Ranges, WorkAtManyLocalSizesUpToTheLargest) {
  const Kernel kernel = buildKernel("kernel void k(local int *tile, global int *out) {"
                                    "  size_t i = get_local_id(0), n = get_local_size(0);"
                                    "  tile[i] = get_global_id(0); barrier(CLK_LOCAL_MEM_FENCE);"
                                    "  out[get_global_id(0)] = tile[n - 1 - i]; }");
  const auto largest =
      info<size_t>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE);
  for (const size_t local : Sizes{1, 2, 3, 16, 24, 31, 64, 100, 192, largest, 3}) {
    std::vector<int> expected = counting<int>(3 * local);
    for (auto group = expected.begin(); group != expected.end(); group += local)
      std::reverse(group, group + local);
    const Buffer out = allocate(expected.size() * sizeof(int));
    run(kernel, {{3 * local}, {local}}, Local{local * sizeof(int)}, out);
    EXPECT_EQ(read<int>(out), expected) << local;
  }
}

TEST_P(Ranges, TakeTheRequiredLocalSizeAndNoOther) {
  const Kernel kernel =
      buildKernel("kernel __attribute__((reqd_work_group_size(3, 2, 1)))"
                  "void k(global int *out) { *out = 10 * get_num_groups(0) + get_num_groups(1); }");
  const Buffer out = allocate(4);
  run(kernel, {{12, 6}}, out);
  EXPECT_EQ(read<int>(out), std::vector{43});
  EXPECT_EQ(enqueue(kernel, {{12, 6}, {6, 1}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_TRUE(contains(lastMessage(), "the local size is 6x1x1, but kernel 'k' requires 3x2x1"));
  EXPECT_EQ(enqueue(kernel, {{13, 6}}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_P(Ranges, MayBeEmpty) {
  const Buffer out = makeBuffer(std::vector{0});
  run(buildKernel(incrementSource), {{1, 0}, {1, 1}}, out);
  EXPECT_EQ(read<int>(out), std::vector{0});
}

TEST_P(Ranges, AreRefusedWhenMalformed) {
  const Kernel kernel = buildKernel("kernel void k() {}");
  const auto limit = info<Sizes>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES)[0];
  EXPECT_EQ(enqueue(kernel, {}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(enqueue(kernel, {{1, 1, 1, 1}}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(enqueue(kernel, {{10}, {3}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(kernel, {{10}, {0}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(kernel, {{limit, 2}, {limit, 2}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(kernel, {{2 * limit}, {2 * limit}}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(enqueue(kernel, {{2}, {}, {SIZE_MAX}}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(enqueue(kernel, {{size_t{1} << 32, size_t{1} << 32}}), CL_INVALID_GLOBAL_WORK_SIZE);
}

TEST_P(Ranges, HoldAMegabyteOfPrivateMemoryAcrossABarrierExceptOnAGpu) {
  const Buffer out = allocate(64 * sizeof(int));
  const Kernel kernel =
      buildKernel("kernel void k(global int *out, int step) {"
                  "  int own[1 << 18];"
                  "  for (int i = 0; i < 1 << 18; i += step) own[i] = i + get_global_id(0);"
                  "  barrier(CLK_LOCAL_MEM_FENCE);"
                  "  out[get_global_id(0)] = own[15 * step]; }");
  setArguments(kernel, out, 1 << 14);
  const cl_int status = enqueue(kernel, {{64}, {32}});
  if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU) {
    EXPECT_EQ(status, CL_OUT_OF_RESOURCES);
    EXPECT_TRUE(contains(lastMessage(), "bytes of private memory"));
    return;
  }
  check(status);
  EXPECT_EQ(read<int>(out), counting(64, 15 << 14));
}

} // namespace
} // namespace weft::test
