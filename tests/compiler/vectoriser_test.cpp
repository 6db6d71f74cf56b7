// What running work-items side by side could get wrong. tests/differential looks for more.

#include "support/device_test.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <limits>
#include <numeric>

namespace weft::test {
namespace {

class WideCode : public DeviceTest {
protected:
  /// Divides each value by each, with a divisor that all work-items share and with their own.
  template <class Signed>
  void expectExactDivision(std::string_view type, const std::vector<Signed> &values) {
    using Unsigned = std::make_unsigned_t<Signed>;
    const Kernel kernel = buildKernel(fmt::format(R"(
      kernel void run(global {0}4 *shared, global {0}4 *own, global const {0} *values, {0} d) {{
        {0} i = get_global_id(0), x = values[i], e = d + (x == 12345);
        shared[i] = ({0}4)(x / d, x % d, (u{0})x / (u{0})d, (u{0})x % (u{0})d);
        own[i] = ({0}4)(x / e, x % e, (u{0})x / (u{0})e, (u{0})x % (u{0})e);
      }})",
                                                  type));
    const Buffer shared = allocate(4 * values.size() * sizeof(Signed));
    const Buffer own = allocate(4 * values.size() * sizeof(Signed));
    for (const Signed d : values) {
      run(kernel, {{values.size()}}, shared, own, makeBuffer(values), d);
      for (const std::vector<Signed> &results : {read<Signed>(shared), read<Signed>(own)})
        for (size_t i = 0; i < values.size(); ++i) {
          const Signed x = values[i];
          if (d == 0 || (d == -1 && x == std::numeric_limits<Signed>::min())) continue; // any value
          const std::vector<Signed> expected = {x / d, x % d, Signed(Unsigned(x) / Unsigned(d)),
                                                Signed(Unsigned(x) % Unsigned(d))};
          EXPECT_EQ(std::vector(&results[4 * i], &results[4 * i] + 4), expected) << x << " / " << d;
        }
    }
  }
};
WEFT_ON_EVERY_DEVICE(WideCode);

std::vector<int> counting(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_P(WideCode, IgnoresAnIndexThatWrapsInAnInactiveLane) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *out, global const int *in) {
      uint i = get_global_id(0);
      out[i] = -1;
      if (i % 64 > 2) out[i] = in[i - 3];
    })");
  const Buffer out = allocate(128 * sizeof(int));
  run(kernel, {{128}}, out, makeBuffer(counting(128)));
  const std::vector<int> values = read<int>(out);
  for (int i = 0; i < 128; ++i) EXPECT_EQ(values[i], i % 64 > 2 ? i - 3 : -1);
}

TEST_P(WideCode, FollowsANarrowIndexThatWrapsInsideAVector) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *out, global const int *in, int shift) {
      out[get_global_id(0)] = in[(uchar)(get_global_id(0) + shift)];
    })");
  const Buffer out = allocate(512 * sizeof(int));
  run(kernel, {{512}}, out, makeBuffer(counting(256)), 253);
  const std::vector<int> values = read<int>(out);
  for (int i = 0; i < 512; ++i) EXPECT_EQ(values[i], (i + 253) % 256);
}

TEST_P(WideCode, TouchesNothingBeyondWhatActiveWorkItemsDo) {
  const size_t page = sysconf(_SC_PAGESIZE), count = page / sizeof(int);
  auto *pages =
      static_cast<char *>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
  std::iota(reinterpret_cast<int *>(pages + page), reinterpret_cast<int *>(pages + 2 * page), 0);
  {
    const Buffer in = allocate(page, CL_MEM_USE_HOST_PTR, pages + page);
    const Kernel kernel = buildKernel(R"(
      kernel void run(global int *out, global const int *in, int n) {
        int i = get_global_id(0), sum = 0;
        out[i] = 0;
        if (i >= 5 && i < n + 5) sum += in[i - 5] + in[n + 4 - i];
        if (2 * i + 1 < n) sum += in[2 * i + 1];
        out[i] = sum;
      })");
    const Buffer out = allocate((count + 64) * sizeof(int));
    const int n = count;
    run(kernel, {{count + 64}}, out, in, n);
    const std::vector<int> values = read<int>(out);
    for (int i = 0; i < n + 64; ++i)
      ASSERT_EQ(values[i], (i >= 5 && i < n + 5 ? n - 1 : 0) + (2 * i + 1 < n ? 2 * i + 1 : 0));

    // AVX-512 multiplies shorts with an instruction that reads memory whatever its mask says.
    const Kernel multiply = buildKernel(R"(
      kernel void run(global int *out, global const int *in, int n) {
        int i = get_global_id(0);
        out[i] = 3 * (i < n ? (short)in[i + 5] : (short)7);
      })");
    run(multiply, {{count + 64}, {16}}, out, in, n - 5);
    const std::vector<int> products = read<int>(out);
    for (int i = 0; i < n + 64; ++i) ASSERT_EQ(products[i], 3 * (i < n - 5 ? i + 5 : 7));
  }
  munmap(pages, 3 * page);
}

TEST_P(WideCode, ShufflesTheZerosThatASelectPutInPlaceOfMemory) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int16 *out, global const int16 *in) {
      int16 chosen = in[0] > 0;
      int16 kept = chosen ? in[1] : 0;
      out[0] = chosen ? kept.s1032547698badcfe : in[2];
    })");
  std::vector<int> in = counting(48), expected(in.begin() + 32, in.end());
  std::fill_n(in.begin(), 16, 0);
  in[0] = in[4] = in[5] = 1;
  expected[0] = 0;
  expected[4] = 21;
  expected[5] = 20;
  const Buffer out = allocate(16 * sizeof(int));
  run(kernel, {{1}, {1}}, out, makeBuffer(in));
  EXPECT_EQ(read<int>(out), expected);
}

TEST_P(WideCode, KeepsTheSignOfALongProductOfShorts) {
  constexpr size_t items = 96;
  std::vector<int16_t> in(items + 1);
  for (size_t i = 0; i < in.size(); ++i) in[i] = int16_t(i * 20011);
  for (const int shift : {16, 17, 24, 31, 32, 47}) {
    std::vector<int16_t> expected(items);
    for (size_t i = 0; i < items; ++i) expected[i] = int16_t(int64_t{in[i]} * in[i + 1] >> shift);
    for (const char *options : {"", "-cl-opt-disable"}) {
      const Kernel kernel = buildKernel(fmt::format(R"(
        kernel void run(global short *scalars, global short *vectors, global const short *in) {{
          size_t i = get_global_id(0);
          scalars[i] = (long)in[i] * in[i + 1] >> {0};
          if (i >= get_global_size(0) / 8) return;
          long8 product = convert_long8(vload8(i, in)) * convert_long8(vload8(i, in + 1));
          vstore8(convert_short8(product >> {0}), i, vectors);
        }})",
                                                    shift),
                                        options);
      const Buffer scalars = allocate(2 * items), vectors = allocate(2 * items);
      run(kernel, {{items}}, scalars, vectors, makeBuffer(in));
      EXPECT_EQ(read<int16_t>(scalars), expected) << shift << options;
      EXPECT_EQ(read<int16_t>(vectors), expected) << shift << options;
    }
  }
}

TEST_P(WideCode, ReadsTheOldValueBeforeAStoreUnderTheSameCondition) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *out, global int *data, global const int *chosen) {
      size_t i = get_global_id(0);
      int old = -1;
      if (chosen[i]) {
        old = data[i];
        data[i] = 0;
      }
      out[i] = old;
    })");
  std::vector<int> chosen(256), expected(256);
  for (int i = 0; i < 256; ++i) {
    chosen[i] = i % 3;
    expected[i] = chosen[i] ? i : -1;
  }
  const Buffer out = allocate(256 * sizeof(int));
  run(kernel, {{256}}, out, makeBuffer(counting(256)), makeBuffer(chosen));
  EXPECT_EQ(read<int>(out), expected);
}

// Only the second component is used in the end, so the optimiser leaves the first without a value.
TEST_P(WideCode, KeepsAComponentWhoseNeighbourIsUnused) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *out, global char4 *data) {
      size_t i = get_global_id(0);
      char kept = 1;
      for (int lap = 0; lap < 3; ++lap) {
        data[(uchar)i] = data[i];
        kept = (data[i].s32 ? (char2)kept : (char2)1).s1;
      }
      out[i] = kept;
    })");
  std::vector<int> data(256);
  for (int i = 0; i < 256; ++i) data[i] = i << 16;
  const Buffer out = allocate(256 * sizeof(int));
  run(kernel, {{256}}, out, makeBuffer(data));
  EXPECT_EQ(read<int>(out), std::vector<int>(256, 1));
}

TEST_P(WideCode, PicksOneComponentOfWhatASwizzleLeadsTo) {
  constexpr size_t items = 24;
  std::vector<uint64_t> in(4 * items);
  for (size_t i = 0; i < in.size(); ++i) in[i] = i;
  std::vector<float> expected;
  for (size_t i = 0; i < items; ++i) {
    const uint64_t second = in[4 * i + 1], quotient = 1000 / (second + 1);
    expected.insert(expected.end(), {float(second), float(quotient)});
  }
  for (const char *options : {"", "-cl-opt-disable"}) {
    const Kernel kernel = buildKernel(R"(
      kernel void run(global float *out, global const ulong4 *in) {
        size_t i = get_global_id(0);
        out[2 * i] = convert_float8(in[i].s11120230).s1;
        out[2 * i + 1] = ((ulong8)1000 / (in[i].s11120230 + 1)).s1;
      })",
                                      options);
    const Buffer out = allocate(sizeof(float) * expected.size());
    run(kernel, {{items}}, out, makeBuffer(in));
    EXPECT_EQ(read<float>(out), expected) << options;
  }
}

TEST_P(WideCode, GathersFromJustBeforeASubBuffer) {
  if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
    GTEST_SKIP() << "only a CPU is sure to have the whole parent buffer in place";
  const Buffer whole = makeBuffer(counting(512)), out = allocate(64 * sizeof(int));
  const cl_buffer_region half{256 * sizeof(int), 256 * sizeof(int)};
  const Buffer in(create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half));
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *out, global const int *in) {
      int i = get_global_id(0), index = i * i % 64 - 8;
      out[i] = in[index];
    })");
  run(kernel, {{64}}, out, in);
  const std::vector<int> values = read<int>(out);
  for (int i = 0; i < 64; ++i) EXPECT_EQ(values[i], 256 + i * i % 64 - 8);
}

TEST_P(WideCode, GathersBytesAndShortsAtEveryAlignment) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global uint4 *out, global const uchar *bytes) {
      uint i = get_global_id(0), at = i * i * i % 251;
      uchar3 three = vload3(0, bytes + at);
      out[i] = (uint4)(bytes[250 - at], ((global const ushort *)bytes)[at / 2],
                       three.x | three.y << 8 | three.z << 16, as_uint(vload4(0, bytes + at % 200)));
    })");
  std::vector<uint8_t> bytes(254);
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i * 37 + 11;
  const auto number = [&](unsigned at, size_t size) {
    uint32_t value = 0;
    std::memcpy(&value, &bytes[at], size);
    return value;
  };
  std::vector<uint32_t> expected;
  for (unsigned i = 0; i < 251; ++i) {
    const unsigned at = i * i * i % 251;
    expected.insert(expected.end(), {number(250 - at, 1), number(at / 2 * 2, 2), number(at, 3),
                                     number(at % 200, 4)});
  }
  const Buffer out = allocate(expected.size() * sizeof(uint32_t));
  run(kernel, {{251}}, out, makeBuffer(bytes));
  EXPECT_EQ(read<uint32_t>(out), expected);
}

TEST_P(WideCode, DividesExactlyAtTheLimitsAndNeverTraps) {
  expectExactDivision<int32_t>("int",
                               {0, 1, -1, 2, 3, -3, 7, 49, -49, 65535, 65536, 46341, 715827883,
                                INT_MAX, INT_MIN, INT_MAX - 1, INT_MIN + 1, 1 << 30});
}

TEST_P(WideCode, DividesLongsExactlyAtTheLimitsAndNeverTraps) {
  expectExactDivision<int64_t>("long",
                               {0, 1, -1, 2, -2, 3, -3, 7, 641, UINT_MAX, 1LL << 32,
                                (1LL << 32) + 1, (1LL << 53) + 1, (1LL << 61) - 1, 1LL << 62,
                                INT64_MAX / 3, INT64_MAX, INT64_MIN, INT64_MIN + 1});
}

TEST_P(WideCode, LetsWorkItemsTakeALockInTurn) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(volatile global int *lock, volatile global int *total) {
      for (bool done = false; !done;)
        if (atomic_cmpxchg(lock, 0, 1) == 0) {
          mem_fence(CLK_GLOBAL_MEM_FENCE);
          *total += 1;
          mem_fence(CLK_GLOBAL_MEM_FENCE);
          atomic_xchg(lock, 0);
          done = true;
        }
    })");
  const Buffer total = makeBuffer(std::vector{0});
  run(kernel, {{256}, {64}}, makeBuffer(std::vector{0}), total);
  EXPECT_EQ(read<int>(total).front(), 256);
}

TEST_P(WideCode, GivesEachWorkItemItsOwnTicketFromOneCounter) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *counter, global int *holders) {
      int id = get_global_id(0);
      if (id % 3 == 0) holders[atomic_inc(counter)] = id / 3;
    })");
  const Buffer counter = makeBuffer(std::vector{0}), holders = allocate(334 * sizeof(int));
  run(kernel, {{1000}}, counter, holders);
  std::vector<int> sorted = read<int>(holders);
  std::ranges::sort(sorted);
  EXPECT_EQ(sorted, counting(334));
  EXPECT_EQ(read<int>(counter).front(), 334);
}

TEST_P(WideCode, FollowsALoopWithTwoEntriesThatRepeatThemselves) {
  std::vector<unsigned> expected(50);
  for (unsigned id = 0; id < expected.size(); ++id) {
    unsigned x = id + 1;
    for (bool skipsFirst = id & 1; x <= 9999; skipsFirst = false) {
      if (!skipsFirst) do
          x += 3;
        while (x % 7 != 0);
      if (x > 9999) break;
      do x = x * 3 + 1;
      while (x % 5 < 2);
      x ^= 8;
    }
    expected[id] = x;
  }
  for (const char *options : {"", "-cl-opt-disable"}) {
    const Kernel kernel = buildKernel(R"(
      kernel void run(global uint *out) {
        uint id = get_global_id(0), x = id + 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (id & 1) goto second;
        first: x += 3;
        if (x % 7 != 0) goto first;
        if (x > 9999) goto end;
        second: x = x * 3 + 1;
        if (x % 5 < 2) goto second;
        x ^= 8;
        if (x <= 9999) goto first;
        end: out[id] = x;
      })",
                                      options);
    const Buffer out = allocate(expected.size() * sizeof(unsigned));
    run(kernel, {{expected.size()}}, out);
    EXPECT_EQ(read<unsigned>(out), expected) << options;
  }
}

TEST_P(WideCode, WritesOnlyItsOwnElementWhenOneWorkItemStoresANarrowedValue) {
  for (const size_t size : {4, 8, 16, 26}) {
    const Kernel kernel = buildKernel(R"(
      kernel void run(global int *ints, global short *shorts, global char *chars) {
        size_t id = get_global_id(0);
        long wide = ints[id] * 0x100000001L;
        if (get_local_id(0) == 0) shorts[id] = ints[id];
        if (get_local_id(0) == 2) chars[id] = ints[id];
        if (get_local_id(0) == 1) ints[id] = wide >> 8;
      })");
    std::vector<int32_t> ints(size, 0x1234);
    std::vector<int16_t> shorts(size, -1);
    std::vector<int8_t> chars(size, -1);
    const Buffer intBuffer = makeBuffer(ints), shortBuffer = makeBuffer(shorts);
    const Buffer charBuffer = makeBuffer(chars);
    run(kernel, {{size}, {size}}, intBuffer, shortBuffer, charBuffer);
    shorts[0] = 0x1234;
    chars[2] = 0x34;
    ints[1] = 0x34000012;
    EXPECT_EQ(read<int32_t>(intBuffer), ints) << size;
    EXPECT_EQ(read<int16_t>(shortBuffer), shorts) << size;
    EXPECT_EQ(read<int8_t>(charBuffer), chars) << size;
  }
}

TEST_P(WideCode, SeesOneBufferThroughTwoArguments) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global int *a, global int *b) {
      size_t i = get_global_id(0);
      a[i] = 1, b[i] = 2, a[i] += 10;
    })");
  const Buffer first = allocate(64 * sizeof(int));
  run(kernel, {{64}}, first, allocate(64 * sizeof(int)));
  EXPECT_EQ(read<int>(first), std::vector(64, 11));
  run(kernel, {{64}}, first, first);
  EXPECT_EQ(read<int>(first), std::vector(64, 12));
}

} // namespace
} // namespace weft::test
