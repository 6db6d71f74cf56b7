// What is true of one work-item, on one path and at one time, must not outlive the code's moving.

#include "support/device_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace weft::test {
namespace {

class Facts : public DeviceTest {
protected:
  bool isCpu() const {
    return info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
  }
};
WEFT_ON_EVERY_DEVICE(Facts);

std::vector<cl_uint> counting(size_t count) {
  std::vector<cl_uint> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_P(Facts, AGuardedDifferenceMayWrapWhereItIsNotUsed) {
  for (const char *type : {"uint", "ulong", "ushort", "uchar", "int"}) {
    const Kernel kernel = buildKernel(fmt::format(R"(
      kernel void run(global uint *out, global const uint *in, uint distance, int rows) {{
        {0} l = get_local_id(0), d = distance;
        uint sum = 0;
        for (int j = 0; j < rows; ++j) {{
          global const uint *row = in + j * 64;
          if (l >= d) sum += row[({0})(l - d)];
        }}
        out[get_global_id(0)] = sum;
      }})",
                                                  type));
    const Buffer out = allocate(64 * sizeof(cl_uint));
    for (const size_t size : {8, 16, 32}) {
      run(kernel, {{64}, {size}}, out, makeBuffer(counting(5 * 64)), 3, 5);
      const std::vector<cl_uint> sums = read<cl_uint>(out);
      for (size_t i = 0; i < 64; ++i)
        ASSERT_EQ(sums[i], i % size >= 3 ? 5 * (i % size - 3) + 640 : 0) << type << " " << size;
    }
  }
}

TEST_P(Facts, ASignedHashOfTheIdWraps) {
  const Kernel kernel = buildKernel(R"(
    int next(int seed) { return seed * 1103515245 + 12345; }
    kernel void run(global int4 *out, global const int *table) {
      int id = get_global_id(0), seed = id, hash = id;
      for (int i = 0; i < 9; ++i) seed = next(seed), hash = hash * 31 + 100;
      out[id] = (int4)(seed >> 16 & 32767, next(id + 1) & INT_MAX, next(id) % 1000,
                       table[(hash & INT_MAX) % 61]);
    })");
  const Buffer out = allocate(64 * sizeof(cl_int4));
  run(kernel, {{64}, {32}}, out, makeBuffer(counting(61)));
  const auto next = [](cl_uint seed) { return seed * 1103515245 + 12345; };
  std::vector<cl_int> expected;
  for (cl_uint id = 0; id < 64; ++id) {
    cl_uint seed = id, hash = id;
    for (int i = 0; i < 9; ++i) seed = next(seed), hash = hash * 31 + 100;
    expected.insert(expected.end(), {cl_int(seed >> 16 & 32767), cl_int(next(id + 1) & CL_INT_MAX),
                                     cl_int(next(id)) % 1000, cl_int((hash & CL_INT_MAX) % 61)});
  }
  EXPECT_EQ(read<cl_int>(out), expected);
}

TEST_P(Facts, RestrictHoldsForOneCallOfAHelper) {
  // The ballot takes a GPU's code through the passes that restructure it.
  for (const char *extra : {"", "if (n < 0) row[0] = sub_group_ballot(lag).x;"})
    for (const char *distance : {"2", "lag"}) {
      const Kernel kernel = buildKernel(fmt::format(R"(
        void add(global uint *restrict to, global const uint *restrict from) {{ *to += *from * 3; }}
        kernel void run(global uint *a, int n, int lag) {{
          global uint *row = a + get_global_id(0) * n;
          {1}
          for (int j = 0; j + {0} < n; ++j) add(row + j + {0}, row + j);
        }})",
                                                    distance, extra));
      for (const size_t items : {1, 32}) {
        constexpr int n = 50;
        std::vector<cl_uint> expected = counting(items * n);
        const Buffer rows = makeBuffer(expected);
        for (size_t i = 0; i < expected.size(); ++i)
          if (i % n >= 2) expected[i] += expected[i - 2] * 3;
        run(kernel, {{items}}, rows, n, 2);
        ASSERT_EQ(read<cl_uint>(rows), expected) << distance << " " << items << " " << extra;
      }
    }
}

TEST_P(Facts, AValueReadUnderALockDiffersBetweenWorkItems) {
  for (const char *options : {"-cl-std=CL3.0", "-cl-std=CL3.0 -cl-opt-disable"}) {
    const Kernel kernel = buildKernel(R"(
      kernel void run(global uint *out, global atomic_int *lock, global uint *counter) {
        local uint turns;
        if (get_local_id(0) == 0) turns = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        while (atomic_exchange_explicit(lock, 1, memory_order_acquire, memory_scope_device)) {}
        uint ticket = (*counter)++, turn = turns++;
        atomic_store_explicit(lock, 0, memory_order_release, memory_scope_device);
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[ticket] = 1 + ticket;
        if (turn % 2) out[128 + get_group_id(0) * 16 + turn / 2] = 129 + get_group_id(0) * 16 + turn / 2;
      })",
                                      options);
    const std::vector<cl_uint> zeros(192);
    const Buffer out = makeBuffer(zeros);
    run(kernel, {{128}, {32}}, out, makeBuffer(zeros), makeBuffer(zeros));
    std::vector<cl_uint> expected(192);
    std::iota(expected.begin(), expected.end(), 1);
    EXPECT_EQ(read<cl_uint>(out), expected) << options;
  }
}

TEST_P(Facts, ALoadThatOnlyTheWriterUsesIsNotTheWholeGroups) {
  // LLVM may load a `local` variable whatever the condition.
  for (const char *options : {"", "-cl-opt-disable"}) {
    const Kernel kernel = buildKernel(R"(
      kernel void run(global uint *out, uint n) {
        local uint total;
        uint l = get_local_id(0), old = 0;
        if (l == 0) total = 5;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l == 0) old = total;
        out[l] = l;
        if (l == 0) total = old + n;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l] += old + 1000 * total;
      })",
                                      options);
    const Buffer out = allocate(256 * sizeof(cl_uint));
    run(kernel, {{256}, {256}}, out, 100);
    const std::vector<cl_uint> found = read<cl_uint>(out);
    for (size_t l = 0; l < 256; ++l) ASSERT_EQ(found[l], 105'000 + (l ? l : 5)) << options;
  }
}

TEST_P(Facts, AnArrayHasTheAlignmentThatItAsksFor) {
  if (!isCpu()) GTEST_SKIP() << "a GPU's addresses of local and private memory are not flat";
  const Kernel kernel = buildKernel(R"(
    kernel void run(global ulong *out, local int *before) {
      local char shared[5] __attribute__((aligned(1024)));
      char own[5] __attribute__((aligned(4096)));
      out[2 * get_global_id(0)] = (ulong)shared, out[2 * get_global_id(0) + 1] = (ulong)own;
    })");
  const Buffer out = allocate(64 * sizeof(cl_ulong));
  for (const size_t bytes : {4, 132}) {
    run(kernel, {{32}, {16}}, out, Local{bytes});
    const std::vector<cl_ulong> addresses = read<cl_ulong>(out);
    for (size_t i = 0; i < 64; ++i) ASSERT_EQ(addresses[i] % (i % 2 ? 4096 : 1024), 0U) << i;
  }
}

TEST_P(Facts, AnUnsignedIndexMayStepBack) {
  if (!isCpu()) GTEST_SKIP() << "only the CPU has loud poison";
  const Kernel kernel = buildKernel(R"(
    kernel void run(global uint *out, global const uint *in, ulong back) {
      out[get_global_id(0)] = (in + 9 + get_global_id(0))[-back];
    })",
                                    "-weft-loud-poison");
  const Buffer out = allocate(32 * sizeof(cl_uint));
  run(kernel, {{32}}, out, makeBuffer(counting(64)), cl_ulong{9});
  EXPECT_EQ(read<cl_uint>(out), counting(32));
}

TEST_P(Facts, VectorsOfThreeInATableArePadded) {
  const Kernel kernel = buildKernel(R"(
    typedef struct { uchar3 pair[2]; uint last; } Row;
    constant Row rows[2] = {{{(uchar3)(0, 1, 2), (uchar3)(3, 4, 5)}, 6},
                            {{(uchar3)(7, 8, 9), (uchar3)(10, 11, 12)}, 13}};
    kernel void run(global uint *out) {
      uint g = get_global_id(0), i = g % 7;
      uint3 own[3] = {(uint3)(0), (uint3)(1), (uint3)(2)};
      out[g] = (i == 6 ? rows[g / 7].last : rows[g / 7].pair[i / 3][i % 3]) + own[g % 3].z - g % 3;
    })");
  const Buffer out = allocate(14 * sizeof(cl_uint));
  run(kernel, {{14}}, out);
  EXPECT_EQ(read<cl_uint>(out), counting(14));
}

TEST_P(Facts, AMisalignedAccessToAPrivateArrayGivesItsBytes) {
  if (!isCpu()) GTEST_SKIP() << "a GPU faults at a misaligned address";
  // Arrays that are chosen from, interleaved, and kept across a barrier.
  for (const char *options : {"-DN=4", "-DN=16", "-DN=16 -DWAIT", "-DN=16 -cl-opt-disable"}) {
    const Kernel kernel = buildKernel(R"(
      typedef struct { uint a, b; } Pair;
      kernel void run(global uint4 *out, global const uint *in, int shift) {
        uint g = get_global_id(0), w[N];
        for (int i = 0; i < N; ++i) w[i] = in[g * 16 + i];
        uchar *at = (uchar *)w + shift + g % 4;
      #ifdef WAIT
        barrier(CLK_LOCAL_MEM_FENCE);
      #endif
        uint word = *(uint *)at;
        Pair pair = *(Pair *)(at + 1);
        *(uint *)(at + 2) = 0x04030201;
        out[g] = (uint4)(word, pair.b, ((uint2 *)at)->x, ((uint2 *)at)->y);
      })",
                                      options);
    std::vector<cl_uchar> bytes(64 * 64);
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = cl_uchar(i * 7 + i / 64);
    const Buffer out = allocate(64 * sizeof(cl_uint4));
    run(kernel, {{64}, {32}}, out, makeBuffer(bytes), 1);
    std::vector<cl_uchar> expected;
    for (size_t g = 0; g < 64; ++g) {
      const cl_uchar *at = &bytes[g * 64 + 1 + g % 4];
      expected.insert(expected.end(), {at[0], at[1], at[2], at[3], at[5], at[6], at[7], at[8],
                                       at[0], at[1], 1, 2, 3, 4, at[6], at[7]});
    }
    EXPECT_EQ(read<cl_uchar>(out), expected) << options;
  }
}

TEST_P(Facts, AnAddressInAPrivateArrayIsNotCarriedToARegionWithAnotherStep) {
  // The lock keeps the second region scalar, and the first is wide. Normal form hoists a part of
  // the array's addresses out of the loop, and so above the barrier.
  const Kernel kernel = buildKernel(R"(
    kernel void run(global uint *out) {
      local uint lock;
      if (get_local_id(0) == 0) lock = 0;
      uint found = 0;
      for (int i = 3; i; i >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint words[4] = {0x80000000u, 7, 8, 9};
        *(uchar4 *)((uchar *)words + get_local_size(1)) = (uchar4)1;
        found = *(short *)((uchar *)words + 1);
      }
      while (atomic_cmpxchg(&lock, 0, 1)) {}
      atomic_xchg(&lock, 0);
      out[get_global_id(1) * 32 + get_global_id(0)] = found;
    })");
  if (!isCpu()) GTEST_SKIP() << "a GPU faults at a misaligned address";
  const Buffer out = allocate(64 * sizeof(cl_uint));
  run(kernel, {{32, 2}, {8, 2}}, out);
  EXPECT_EQ(read<cl_uint>(out), std::vector<cl_uint>(64, 0x100));
}

TEST_P(Facts, AMisalignedVectorInABufferGivesItsBytes) {
  if (!isCpu()) GTEST_SKIP() << "a GPU faults at a misaligned address";
  // In groups of one, the members of a struct are merged into vectors with its alignment.
  const Kernel kernel = buildKernel(R"(
    typedef struct __attribute__((aligned(32))) { uint a, b, c, d, e, f, g, h; } Block;
    kernel void run(global uchar *bytes, int shift) {
      global Block *block = (global Block *)(bytes + shift) + get_group_id(0) * 2;
      block->a += 1, block->b += 1, block->c += 1, block->d += 1;
      block->e += 1, block->f += 1, block->g += 1, block->h += 1;
      *(global uint8 *)(block + 1) += *(global uint8 *)block;
    })");
  const Buffer bytes = makeBuffer(std::vector<cl_uchar>(4 * 64 + 3));
  run(kernel, {{4}, {1}}, bytes, 3);
  const std::vector<cl_uchar> found = read<cl_uchar>(bytes);
  for (size_t i = 0; i < found.size(); ++i) ASSERT_EQ(found[i], i % 4 == 3) << i;
}

TEST_P(Facts, OfANarrowTypeHoldForAFloatOutsideItsRange) {
  if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
    GTEST_SKIP() << "the result is the device's to choose";
  std::vector<float> in(64);
  std::vector<cl_uint> expected(in.size());
  for (int item = 0; item < 64; ++item) {
    in[item] = float((item - 32) * 3001);
    expected[item] = uint8_t((item - 32) * 3001) + uint16_t((item - 32) * 3001);
  }
  const Buffer out = makeBuffer(std::vector<cl_uint>(in.size()));
  run(buildKernel("kernel void run(global uint *out, global const float *in) {"
                  "  float x = in[get_global_id(0)]; out[get_global_id(0)] = (uchar)x + "
                  "convert_ushort(x); }"),
      {{in.size()}}, out, makeBuffer(in));
  EXPECT_EQ(read<cl_uint>(out), expected);
}

TEST_P(Facts, OfAConversionThatIsOutOfRangeLeaveOtherResultsAlone) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *out, int step) {
      int id = get_global_id(0) * step, rounds = (int)(1000.0f / (step - 1));
      for (int i = 0; i < min(rounds, 4); ++i) out[id + 64] += out[id + i];
      out[id] = 7;
    })");
  const Buffer out = makeBuffer(std::vector<cl_int>(128));
  run(kernel, {{64}}, out, 1);
  std::vector<cl_int> values = read<cl_int>(out);
  values.resize(64);
  EXPECT_EQ(values, std::vector<cl_int>(64, 7));
}

} // namespace
} // namespace weft::test
