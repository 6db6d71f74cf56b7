#include "support/device_test.h"

#include <fmt/format.h>

namespace weft::test {
namespace {

using Optimisations = DeviceTest;
WEFT_ON_EVERY_DEVICE(Optimisations);

TEST_P(Optimisations, KeepEachElementOfWideVectorsInLoopsAndInLongBlocks) {
  const Kernel kernel = buildKernel(R"(
    #define TWICE(s) s s
    kernel void run(global uint16 *p, int n) {
      uint16 x = p[get_global_id(0)], y = x + 1;
      for (int i = 0; i < n; ++i) x = x * y + i, y = y * x + 1;
      TWICE(TWICE(TWICE(x = x * y + 3; y = y * x + 1;)))
      p[get_global_id(0)] = x ^ y;
    })");
  std::vector<uint32_t> values(size_t{16} * 64);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i * 7919;
  const Buffer buffer = makeBuffer(values);
  run(kernel, {{64}, {64}}, buffer, 5);
  for (uint32_t &x : values) {
    uint32_t y = x + 1;
    for (unsigned i = 0; i < 13; ++i) x = x * y + (i < 5 ? i : 3), y = y * x + 1;
    x ^= y;
  }
  EXPECT_EQ(read<uint32_t>(buffer), values);
}

TEST_P(Optimisations, RunLongCodeThatIsVectorisedByHandInAnyGroup) {
  for (const size_t width : {2, 16}) {
    const Kernel kernel = buildKernel(fmt::format(R"(
      #define FOUR(s) s s s s
      kernel void run(global uint{0} *p) {{
        size_t id = get_group_id(0) * get_local_size(0) + get_local_id(0);
        uint{0} x = p[id], y = x + 1;
        FOUR(FOUR(FOUR(FOUR(x ^= y >> 3; y += x * 5;))))
        p[id] = y;
      }})",
                                                  width));
    for (const size_t localSize : {1, 7}) {
      std::vector<uint32_t> values(width * 14);
      for (size_t i = 0; i < values.size(); ++i) values[i] = i * 7919;
      const Buffer buffer = makeBuffer(values);
      run(kernel, {{14}, {localSize}}, buffer);
      for (uint32_t &y : values)
        for (uint32_t x = y++, i = 0; i < 256; ++i) x ^= y >> 3, y += x * 5;
      EXPECT_EQ(read<uint32_t>(buffer), values) << width << " in groups of " << localSize;
    }
  }
}

TEST_P(Optimisations, KeepManyGroupsOfOneWorkItemApart) {
  if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
    GTEST_SKIP() << "only the CPU runs such groups together";
  const Kernel kernel = buildKernel(R"(
    kernel void run(global uint4 *out) {
      uint own[40];
      for (uint i = 0; i < 40; ++i) own[i] = get_group_id(0) + i;
      out[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = (uint4)(
          get_global_id(0), get_global_id(1), get_local_id(0) + get_local_size(0) * get_local_size(1),
          own[get_global_id(1) % 40]);
    })");
  const size_t width = 1001;
  const size_t height =
      2 * size_t{info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS)};
  std::vector<uint32_t> expected;
  for (uint32_t y = 0; y < height; ++y)
    for (uint32_t x = 0; x < width; ++x)
      expected.insert(expected.end(), {x + 5, y + 7, 1, x + (y + 7) % 40});
  const Buffer out = allocate(expected.size() * sizeof(uint32_t));
  run(kernel, {{width, height}, {1, 1}, {5, 7}}, out);
  EXPECT_EQ(read<uint32_t>(out), expected);
}

TEST_P(Optimisations, LetWorkItemsLeaveAGridStrideLoopAtAnyTime) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global uint *sums, global const uint *x, uint n) {
      local uint part[96];
      uint l = get_local_id(0), sum = l;
      if (l % 5)
        for (uint i = get_global_id(0); i < n && sum % 16; i += get_global_size(0)) sum = 3 * sum + x[i];
      part[l] = sum;
      barrier(CLK_LOCAL_MEM_FENCE);
      sums[get_global_id(0)] = part[95 - l];
    })");
  std::vector<uint32_t> x(1000);
  for (size_t i = 0; i < x.size(); ++i) x[i] = i * i / 3;
  for (const unsigned n : {0, 50, 192, 1000}) {
    std::vector<uint32_t> expected(192);
    for (unsigned item = 0; item < 192; ++item) {
      const unsigned l = item % 96;
      uint32_t &sum = expected[item - l + 95 - l] = l;
      for (unsigned i = item; l % 5 && i < n && sum % 16; i += 192) sum = 3 * sum + x[i];
    }
    const Buffer sums = allocate(192 * sizeof(uint32_t));
    run(kernel, {{192}, {96}}, sums, makeBuffer(x), n);
    EXPECT_EQ(read<uint32_t>(sums), expected) << n;
  }
}

TEST_P(Optimisations, FollowIncrementsThatAreSometimesOne) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global long *out, char small, long large) {
      long id = get_global_id(0);
      out[id * small] = id * large;
    })");
  for (const cl_char small : {1, 3, 1})
    for (const cl_long large : {1L, (1L << 32) + 1, -1L, 1L}) {
      std::vector<cl_long> expected(300);
      const Buffer out = makeBuffer(expected);
      for (cl_long id = 0; id < 100; ++id) expected[id * small] = id * large;
      run(kernel, {{100}}, out, small, large);
      EXPECT_EQ(read<cl_long>(out), expected) << +small << " and " << large;
    }
}

TEST_P(Optimisations, ReadWhatTheIterationBeforeWrote) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *rows, int n, int clear) {
      global int *row = rows + get_global_id(0) * n;
      for (int i = 1; i < n; ++i) row[i] += row[i - 1];
      for (int i = 1; i < n; ++i) row[i] -= row[i - 1], row[clear] = 0;
    })");
  constexpr int items = 40, n = 23, clear = 9;
  std::vector<int> values(size_t{items} * n);
  for (size_t i = 0; i < values.size(); ++i) values[i] = int(i * i % 101);
  const Buffer rows = makeBuffer(values);
  run(kernel, {{items}}, rows, n, clear);
  for (int *row = values.data(); row != values.data() + values.size(); row += n) {
    for (int i = 1; i < n; ++i) row[i] += row[i - 1];
    for (int i = 1; i < n; ++i) row[i] -= row[i - 1], row[clear] = 0;
  }
  EXPECT_EQ(read<int>(rows), values);
}

TEST_P(Optimisations, UseAnIndexAsItWasLoadedThoughItIsThenOverwritten) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *indices, global int *out, global const int *table) {
      size_t id = get_global_id(0);
      int first = table[indices[id]], index = indices[id];
      indices[id] = 0;
      out[index] = first + id;
    })");
  std::vector<int> indices(256), table(256), expected(256);
  for (int i = 0; i < 256; ++i) indices[i] = i * 37 % 256, table[i] = i * i;
  for (int i = 0; i < 256; ++i) expected[indices[i]] = table[indices[i]] + i;
  const Buffer out = allocate(256 * sizeof(int));
  run(kernel, {{256}}, makeBuffer(indices), out, makeBuffer(table));
  EXPECT_EQ(read<int>(out), expected);
}

TEST_P(Optimisations, ReadEachElementOfShortConstantTables) {
  for (const std::string type : {"uchar", "short", "float", "uchar3", "float2"})
    for (const unsigned length : {3, 17, 50, 100, 255}) {
      std::string values;
      for (unsigned i = 0; i < length; ++i) values += fmt::format("({})({}),", type, i * 37 % 251);
      const Kernel kernel =
          buildKernel(fmt::format(R"(
        constant {0} table[] = {{{1}}};
        kernel void run(global uint *p) {{
          uint i = p[get_global_id(0)];
          if (i < {2}) p[get_global_id(0)] = table[i]{3};
        }})",
                                  type, values, length, std::isdigit(type.back()) ? ".y" : ""));
      std::vector<uint32_t> words(512);
      for (size_t i = 0; i < words.size(); ++i) words[i] = i * 101 % 256;
      const Buffer buffer = makeBuffer(words);
      run(kernel, {{words.size()}}, buffer);
      for (uint32_t &word : words) word = word < length ? word * 37 % 251 : word;
      EXPECT_EQ(read<uint32_t>(buffer), words) << type << length;
    }
}

} // namespace
} // namespace weft::test
