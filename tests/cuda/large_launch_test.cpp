// Launches and boxes at the sizes where CUDA's own limits lie.

#include "helpers.h"

#include <fmt/core.h>

#include <random>

namespace weft::test {
namespace {

using LargeLaunches = DeviceTest;
WEFT_ON_EVERY_DEVICE(LargeLaunches);

TEST_P(LargeLaunches, HaveMoreThan65535GroupsInTheirLaterDimensions) {
  const Kernel kernel = buildKernel(R"(
    kernel void k(global uint4 *seen, uint axis) {
      seen[get_global_id(axis) - get_global_offset(axis)] =
          (uint4)(get_global_id(axis), get_group_id(axis), get_num_groups(axis),
                  get_global_size(axis));
    })");
  constexpr cl_uint groups = 65540;
  for (const cl_uint axis : {1, 2}) {
    Range range{{1, 1, 1}, {1, 1, 1}, {0, 0, 0}};
    range.global[axis] = groups;
    range.offset[axis] = axis == 1 ? 0 : 7;
    const Buffer seen = allocate(groups * sizeof(cl_uint4));
    run(kernel, range, seen, axis);
    std::vector<cl_uint> expected;
    for (cl_uint group = 0; group < groups; ++group)
      expected.insert(expected.end(), {cl_uint(range.offset[axis] + group), group, groups, groups});
    EXPECT_EQ(read<cl_uint>(seen), expected);
  }
}

TEST_P(LargeLaunches, VisitEachItemOfAPrimeRangeOnce) {
  const Kernel kernel = buildKernel(R"(
    kernel void k(global int *n) {
      n[(get_global_id(2) * 3 + get_global_id(1)) * get_global_size(0) + get_global_id(0)] += 1;
    })");
  const Buffer buffer = makeBuffer(counting<int>(1009 * 3 * 5));
  run(kernel, {{1009, 3, 5}}, buffer);
  EXPECT_EQ(read<int>(buffer), counting(1009 * 3 * 5, 1));
}

/// Fills a variable of `fixed` words and an argument of the rest of local memory, and sums both.
void useAllLocalMemory(const Session &session, size_t fixed) {
  const Kernel kernel = session.buildKernel(R"(
    kernel void k(global uint *sums, local uint *rest, uint words) {
      local uint fixed[FIXED];
      uint id = get_local_id(0), sum = 0;
      for (uint i = id; i < FIXED; i += 64) fixed[i] = i;
      for (uint i = id; i < words; i += 64) rest[i] = 3 * i;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint i = 63 - id; i < FIXED; i += 64) sum += fixed[i];
      for (uint i = 63 - id; i < words; i += 64) sum += rest[i];
      atomic_add(&sums[get_group_id(0)], sum);
    })",
                                            fmt::format("-D FIXED={}", fixed));
  const size_t bytes =
      info<cl_ulong>(clGetDeviceInfo, session.device, CL_DEVICE_LOCAL_MEM_SIZE) -
      info<cl_ulong>(clGetKernelWorkGroupInfo, kernel, session.device, CL_KERNEL_LOCAL_MEM_SIZE);
  const size_t words = bytes / 4;
  const Buffer sums = session.makeBuffer(std::vector<cl_uint>(2));
  session.run(kernel, {{128}, {64}}, sums, Local{bytes}, cl_uint(words));
  const cl_uint expected = fixed * (fixed - 1) / 2 + 3 * (words * (words - 1) / 2);
  EXPECT_EQ(session.read<cl_uint>(sums), std::vector(2, expected));

  setArgument(kernel, 1, Local{bytes + 4});
  EXPECT_EQ(session.enqueue(kernel, {{128}, {64}}), CL_OUT_OF_RESOURCES);
}

TEST_P(LargeLaunches, MayPassAllOfLocalMemoryAsAnArgument) { useAllLocalMemory(*this, 3); }
TEST_P(LargeLaunches, MayDeclareMoreThan48KbOfLocalMemory) { useAllLocalMemory(*this, 13001); }

TEST_P(LargeLaunches, TakeAsManyWorkItemsAsAKernelWithManyLiveValuesPromises) {
  const Kernel kernel = buildKernel(R"(
    kernel void k(global uint *out, uint rounds) {
      uint v[100], sum = 0;
      #pragma unroll
      for (int i = 0; i < 100; ++i) v[i] = get_local_id(0) + i;
      for (uint r = 0; r < rounds; ++r)
        #pragma unroll
        for (int i = 0; i < 100; ++i) v[i] = v[i] * 3 + v[(i + 1) % 100];
      #pragma unroll
      for (int i = 0; i < 100; ++i) sum ^= v[i];
      out[get_local_id(0)] = sum;
    })");
  const auto items =
      info<size_t>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE);
  std::vector<cl_uint> expected(items);
  for (cl_uint id = 0; id < items; ++id) {
    std::vector<cl_uint> v = counting(100, id);
    for (int step = 0; step < 200; ++step) v[step % 100] = v[step % 100] * 3 + v[(step + 1) % 100];
    for (const cl_uint value : v) expected[id] ^= value;
  }
  for (const size_t offset : {size_t{0}, size_t{1} << 40}) {
    const Buffer out = allocate(items * 4);
    run(kernel, {{items}, {items}, {offset}}, out, cl_uint{2});
    EXPECT_EQ(read<cl_uint>(out), expected);
  }
}

using Boxes = DeviceTest;
WEFT_ON_EVERY_DEVICE(Boxes);

TEST_P(Boxes, OfEveryAlignmentAndPackingMoveTheirBytesAndNoOthers) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): runs must repeat
  using Bytes = std::vector<uint8_t>;
  struct Side {
    std::array<size_t, 3> origin;
    size_t row, slice;
    size_t at(size_t y, size_t z) const { return origin[0] + y * row + z * slice; }
  };
  Bytes source(4096);
  for (uint8_t &byte : source) byte = 1 + random() % 255;
  const Buffer from = makeBuffer(source);

  for (int round = 0; round < 120; ++round) {
    const size_t unit = size_t{1} << 2 * (round % 3);
    const std::array<size_t, 3> size{unit * (1 + random() % 4), 1 + random() % 3, 1 + random() % 3};
    const auto draw = [&] {
      const size_t row = size[0] + unit * (random() % 2);
      return Side{{unit * (random() % 3), 0, 0}, row, row * (size[1] + random() % 2)};
    };
    const Side a = draw(), b = draw();
    Bytes expected(source.size()), received(source.size());
    for (size_t z = 0; z < size[2]; ++z)
      for (size_t y = 0; y < size[1]; ++y)
        std::copy_n(&source[a.at(y, z)], size[0], &expected[b.at(y, z)]);

    const Buffer copied = makeBuffer(received), written = makeBuffer(received);
    check(clEnqueueCopyBufferRect(queue, from, copied, a.origin.data(), b.origin.data(),
                                  size.data(), a.row, a.slice, b.row, b.slice, 0, nullptr,
                                  nullptr));
    check(clEnqueueWriteBufferRect(queue, written, CL_FALSE, b.origin.data(), a.origin.data(),
                                   size.data(), b.row, b.slice, a.row, a.slice, source.data(), 0,
                                   nullptr, nullptr));
    check(clEnqueueReadBufferRect(queue, from, CL_TRUE, a.origin.data(), b.origin.data(),
                                  size.data(), a.row, a.slice, b.row, b.slice, received.data(), 0,
                                  nullptr, nullptr));
    ASSERT_EQ(received, expected) << round;
    ASSERT_EQ(read<uint8_t>(copied), expected) << round;
    ASSERT_EQ(read<uint8_t>(written), expected) << round;
  }
}

TEST_P(Boxes, AreFilledWithPatternsThatRepeatWithinThemselves) {
  for (size_t period = 1; period <= 128; period *= 2) {
    std::vector<uint8_t> expected(128 * 7);
    for (size_t i = 128; i < 128 * 6; ++i) expected[i] = 1 + i % period;
    const Buffer buffer = makeBuffer(std::vector<uint8_t>(expected.size()));
    check(
        clEnqueueFillBuffer(queue, buffer, &expected[128], 128, 128, 128 * 5, 0, nullptr, nullptr));
    EXPECT_EQ(read<uint8_t>(buffer), expected) << period;
  }
}

} // namespace
} // namespace weft::test
