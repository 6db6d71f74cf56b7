// Functions that stay calls.

#include "support/device_test.h"

#include <fmt/format.h>

#include <numeric>

namespace weft::test {
namespace {

class Calls : public DeviceTest {
protected:
  static constexpr uint32_t items = 192, groupItems = 48;

  /// Runs a kernel whose one argument starts as 0, 1, 2 and so on.
  std::vector<uint32_t> resultOf(const std::string &source, const std::string &options = "") const {
    std::vector<uint32_t> values(items);
    std::iota(values.begin(), values.end(), 0);
    const Buffer buffer = makeBuffer(values);
    run(buildKernel("#define CALLED __attribute__((noinline))\n" + source, options),
        {{items}, {groupItems}}, buffer);
    return read<uint32_t>(buffer);
  }

  template <class Function> static std::vector<uint32_t> tableOf(Function function) {
    std::vector<uint32_t> values(items);
    for (uint32_t item = 0; item < items; ++item) values[item] = function(item);
    return values;
  }
};
WEFT_ON_EVERY_DEVICE(Calls);

TEST_P(Calls, RunOnlyForTheWorkItemsThatMakeThem) {
  EXPECT_EQ(resultOf(R"(
    CALLED uint steps(global uint *p, uint n) {
      uint count = 0;
      for (; n > 1; ++count) n = n & 1 ? 3 * n + 1 : n / 2;
      *p += 1000;
      return count;
    }
    kernel void run(global uint *p) {
      uint i = get_global_id(0);
      if (i % 3 == 1) { uint n = steps(p + i, i); p[i] += n; }
    })"),
            tableOf([](uint32_t i) {
              uint32_t count = 0;
              for (uint32_t n = i; n > 1; ++count) n = n & 1 ? 3 * n + 1 : n / 2;
              return i % 3 == 1 ? i + 1000 + count : i;
            }));
}

TEST_P(Calls, SeeTheIdsAndTheLocalMemoryOfTheirWorkItem) {
  EXPECT_EQ(resultOf(R"(
    CALLED __attribute__((const)) uint id(uint d) { return get_local_id(d) + 100 * get_group_id(0); }
    CALLED uint opposite(local uint *all) { return all[get_local_size(0) - 1 - get_local_id(0)]; }
    CALLED uint outer(local uint *all) { return opposite(all) + get_work_dim(); }
    kernel void run(global uint *p) {
      local uint all[48];
      all[get_local_id(0)] = id(p[get_global_id(0)] / 1000);
      barrier(CLK_LOCAL_MEM_FENCE);
      p[get_global_id(0)] = outer(all);
    })"),
            tableOf([](uint32_t i) { return groupItems - i % groupItems + i / groupItems * 100; }));
}

TEST_P(Calls, KeepTheirArraysApartFromThoseOfTheirCallees) {
  EXPECT_EQ(resultOf(R"(
    CALLED uint inner(uint x, const uint *outside) {
      uint own[40];
      for (uint k = 0; k < 40; ++k) own[(k + x) % 40] = k;
      return own[0] + outside[x % 50];
    }
    CALLED uint outer(uint x) {
      uint own[50];
      for (uint k = 0; k < 50; ++k) own[k] = k * x;
      return inner(x, own) + inner(x + 1, own) + own[x % 7];
    }
    kernel void run(global uint *p) { p[get_global_id(0)] = outer(p[get_global_id(0)]); })"),
            tableOf([](uint32_t x) {
              const auto inner = [&](uint32_t y) { return (40 - y % 40) % 40 + y % 50 * x; };
              return inner(x) + inner(x + 1) + x % 7 * x;
            }));
}

TEST_P(Calls, CopyStructsThatTheyTakeAndReturn) {
  EXPECT_EQ(resultOf(R"(
    typedef struct { uint a[9]; uchar3 b; } Record;
    CALLED Record changed(Record r, uint k) { r.a[k % 9] += 5; r.b.z = 7; return r; }
    kernel void run(global uint *p) {
      uint i = get_global_id(0);
      Record r = {{i, i, i, i, i, i, i, i, i}, (uchar3)1}, s = changed(r, i);
      p[i] = r.a[i % 9] + r.b.z + 1000 * (s.a[i % 9] + s.b.z);
    })"),
            tableOf([](uint32_t i) { return i + 1 + 1000 * (i + 12); }));
}

TEST_P(Calls, UseProgramVariablesAndGenericPointers) {
  EXPECT_EQ(resultOf(R"(
    global uint table[4] = {10, 20, 30, 40};
    CALLED uint add(const uint *any, uint k) { return any ? *any + table[k % 4] : 1; }
    kernel void run(global uint *p) {
      uint i = get_global_id(0), own = 7;
      p[i] = add(i % 3 == 0 ? (uint *)(p + i) : i % 3 == 1 ? (uint *)&own : 0, i);
    })",
                     "-cl-std=CL3.0"),
            tableOf([](uint32_t i) { return i % 3 == 2 ? 1 : (i % 3 ? 7 : i) + 10 + i % 4 * 10; }));
}

TEST_P(Calls, WithABarrierAreInlinedWhateverTheyAsk) {
  EXPECT_EQ(resultOf(R"(
    CALLED uint swapped(local uint *all, uint x) {
      all[get_local_id(0)] = x;
      barrier(CLK_LOCAL_MEM_FENCE);
      return all[get_local_id(0) ^ 1];
    }
    kernel void run(global uint *p) {
      local uint all[48];
      p[get_global_id(0)] = swapped(all, p[get_global_id(0)]);
    })"),
            tableOf([](uint32_t i) { return i ^ 1; }));
}

TEST_P(Calls, MayTakeAndReturnEvents) {
  EXPECT_EQ(resultOf(R"(
    CALLED event_t same(event_t event) { return event; }
    kernel void run(global uint *p) {
      local uint all[48];
      event_t copied = same(async_work_group_copy(all, p + 48 * get_group_id(0), 48, 0));
      wait_group_events(1, &copied);
      p[get_global_id(0)] = all[get_local_id(0) ^ 1];
    })"),
            tableOf([](uint32_t i) { return i ^ 1; }));
}

TEST_P(Calls, MayTryALockInTheCallersLoop) {
  if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
    GTEST_SKIP() << "only the CPU runs such a loop one work-item at a time";
  EXPECT_EQ(resultOf(R"(
    CALLED bool tryLock(volatile global uint *lock) { return atomic_cmpxchg(lock, 0, 1) == 0; }
    kernel void run(volatile global uint *p) {
      while (!tryLock(p)) {}
      p[1] += 1;
      atomic_xchg(p, 0);
    })")[1],
            1 + items);
}

TEST_P(Calls, MayWaitForALockThatTheCallerReleases) {
  if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
    GTEST_SKIP() << "only the CPU lets the work-items of a group take turns at a lock";
  for (const char *one : {"1", "sub_group_all(1) != 0"})
    EXPECT_EQ(resultOf(fmt::format(R"(
      CALLED void spin(volatile global uint *lock) {{ while (atomic_cmpxchg(lock, 0, 1)) {{}} }}
      CALLED void take(volatile global uint *lock) {{ spin(lock); }}
      kernel void run(volatile global uint *p) {{
        uint one = {};
        take(p);
        p[1] += one;
        atomic_xchg(p, 0);
      }})",
                                   one))[1],
              1 + items);
}

/// With every call inlined, it would have 4^14 copies of the first function.
TEST_P(Calls, LetATreeOfHelpersBuild) {
  std::string source = "uint f0(uint x, uint way) { return x * 3 + 1; }\n";
  for (int level = 1; level <= 14; ++level)
    source += fmt::format(
        "uint f{0}(uint x, uint way) {{ switch (way & 3) {{"
        "case 0: return f{1}(x, way >> 2); case 1: return f{1}(x + 1, way >> 2) * 3;"
        "case 2: return f{1}(x ^ 5, way >> 2) + 7; default: return ~f{1}(x, way >> 1); }} }}\n",
        level, level - 1);
  const auto expected = [](const auto &self, int level, uint32_t x, uint32_t way) -> uint32_t {
    if (level == 0) return x * 3 + 1;
    switch (way & 3) {
    case 0: return self(self, level - 1, x, way >> 2);
    case 1: return self(self, level - 1, x + 1, way >> 2) * 3;
    case 2: return self(self, level - 1, x ^ 5, way >> 2) + 7;
    default: return ~self(self, level - 1, x, way >> 1);
    }
  };
  EXPECT_EQ(resultOf(source + R"(
    kernel void run(global uint *p) {
      uint x = p[get_global_id(0)];
      p[get_global_id(0)] = f14(x, x * 2654435761u);
    })"),
            tableOf([&](uint32_t x) { return expected(expected, 14, x, x * 2654435761U); }));
}

} // namespace
} // namespace weft::test
