#include "support/device_test.h"

#include <CL/cl_ext.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace weft::test {
namespace {

using Sizes = std::vector<size_t>;

/// The work-items that take part in a call, as seen from one of them.
struct Company {
  std::vector<int64_t> values; ///< By lane, or by local linear id.
  size_t own = 0;
  std::vector<bool> isActive;

  /// The sum of the active values in [from, to), or their `operation`.
  template <class Operation = std::plus<>>
  int64_t fold(size_t from, size_t to, int64_t start = 0, Operation operation = {}) const {
    for (size_t i = from; i < std::min(to, values.size()); ++i)
      if (isActive[i]) start = operation(start, values[i]);
    return start;
  }
  size_t size() const { return values.size(); }
  size_t first() const { return std::ranges::find(isActive, true) - isActive.begin(); }
  int64_t lanesWhere(bool (*holds)(int64_t)) const {
    uint64_t lanes = 0;
    for (size_t i = 0; i < size(); ++i) lanes |= uint64_t{isActive[i] && holds(values[i])} << i;
    return int64_t(lanes);
  }
  /// The value of another lane, unless the result is undefined.
  std::optional<int64_t> at(size_t lane) const {
    return lane < size() && isActive[lane] ? std::optional(values[lane]) : std::nullopt;
  }
};

constexpr auto least = [](int64_t a, int64_t b) { return std::min(a, b); };
constexpr auto most = [](int64_t a, int64_t b) { return std::max(a, b); };
bool isOdd(int64_t value) { return value & 1; }

struct Check {
  const char *expression; ///< Of the `int x` and the `lane`.
  std::function<std::optional<int64_t>(const Company &)> expected;
};

int valueOf(size_t item) { return int(item * 2654435761U % 199) - 99; }

class Collectives : public DeviceTest {
protected:
  /// Runs the checks in two groups, where `x % 3 != 0` if `isDivergent`. A `width` of 0 is for
  /// work-group functions.
  void expect(const std::vector<Check> &checks, size_t width, const std::vector<Sizes> &groups,
              bool isDivergent = false, const std::string &options = "") const {
    std::string body;
    for (const Check &check : checks) body += fmt::format("*out++ = {};\n", check.expression);
    const Kernel kernel = buildKernel(
        fmt::format(
            R"({} kernel void run(global long *out, global const int *in) {{
              size_t group = get_group_id(0) * get_local_size(0) * get_local_size(1) * get_local_size(2);
              int x = in[group + get_local_linear_id()];
              uint lane = get_sub_group_local_id();
              out += (group + get_local_linear_id()) * {};
              if ({}) {{ {} }}
            }})",
            width ? fmt::format("__attribute__((intel_reqd_sub_group_size({})))", width) : "",
            checks.size(), isDivergent ? "x % 3 == 1 || in[group] + x % 3 != in[group]" : "1",
            body),
        "-cl-std=CL3.0 " + options);
    for (const Sizes &local : groups) {
      const size_t items = std::reduce(local.begin(), local.end(), size_t{1}, std::multiplies());
      Sizes global = local;
      global[0] *= 2;
      std::vector<int> in(2 * items);
      for (size_t i = 0; i < in.size(); ++i) in[i] = valueOf(i);
      const Buffer out = allocate(in.size() * checks.size() * sizeof(int64_t));
      run(kernel, {global, local}, out, makeBuffer(in));
      SCOPED_TRACE(fmt::format("width {}, groups of {}", width, fmt::join(local, "x")));
      compare(checks, read<int64_t>(out), items, width ? width : items, isDivergent);
    }
  }

  Sizes widths() const {
    return info<Sizes>(clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
  }

private:
  static void compare(const std::vector<Check> &checks, const std::vector<int64_t> &results,
                      size_t items, size_t width, bool isDivergent) {
    for (size_t item = 0; item < 2 * items; ++item) {
      Company company{.own = item % items % width};
      const size_t first = item - company.own, groupEnd = item - item % items + items;
      for (size_t other = first; other < std::min(first + width, groupEnd); ++other) {
        company.values.push_back(valueOf(other));
        company.isActive.push_back(!isDivergent || valueOf(other) % 3 != 0);
      }
      for (size_t i = 0; i < checks.size() && company.isActive[company.own]; ++i)
        if (const auto expected = checks[i].expected(company)) {
          ASSERT_EQ(results[item * checks.size() + i], *expected)
              << checks[i].expression << " in work-item " << item;
        }
    }
  }
};
WEFT_ON_EVERY_DEVICE(Collectives);

using C = const Company &;

TEST_P(Collectives, OfWholeSubGroupsWorkInGroupsOfAnyShape) {
  const std::vector<Check> checks = {
      {"lane", [](C c) { return c.own; }},
      {"get_sub_group_size()", [](C c) { return c.size(); }},
      {"get_sub_group_id() * get_max_sub_group_size() + lane - get_local_linear_id()",
       [](C) { return 0; }},
      {"get_global_id(0) - get_group_id(0) * get_local_size(0) - get_local_id(0)",
       [](C) { return 0; }},
      {"sub_group_reduce_add(x)", [](C c) { return c.fold(0, 64); }},
      {"sub_group_reduce_min((char)x)", [](C c) { return c.fold(0, 64, 127, least); }},
      {"sub_group_scan_inclusive_add((double)x)", [](C c) { return c.fold(0, c.own + 1); }},
      {"sub_group_scan_exclusive_max((long)x)",
       [](C c) { return c.fold(0, c.own, INT64_MIN, most); }},
      {"fmin(sub_group_scan_exclusive_min((float)x), 1e3f)",
       [](C c) { return c.fold(0, c.own, 1000, least); }},
      {"sub_group_broadcast((long3)(0, 0, x), 2).z", [](C c) { return c.at(2); }},
      {"!!sub_group_any(x > 90)", [](C c) { return c.fold(0, 64, 0, most) > 90; }},
      {"!!sub_group_all(x < 90)", [](C c) { return c.fold(0, 64, 0, most) < 90; }},
  };
  expect(checks, widths().front(), {{64}, {7}, {5, 3, 5}}, false, "-cl-opt-disable");
  // The last two sizes share the code that is not made for any one.
  expect(checks, widths()[widths().size() / 2], {{100}, {32, 3}, {2, 32}, {1}, {9, 9}, {64, 2}});
}

TEST_P(Collectives, TakeInOnlyTheWorkItemsThatReachThem) {
  const std::vector<Check> checks = {
      {"as_long(sub_group_ballot(x & 1).xy)", [](C c) { return c.lanesWhere(isOdd); }},
      {"sub_group_ballot_exclusive_scan(sub_group_ballot(x & 1))",
       [](C c) { return std::popcount(c.lanesWhere(isOdd) & ((uint64_t{1} << c.own) - 1)); }},
      {"!!sub_group_elect()", [](C c) { return c.own == c.first(); }},
      {"sub_group_broadcast_first((short)x)", [](C c) { return c.at(c.first()); }},
      {"!!sub_group_non_uniform_all_equal(x % 3 ? 0.5f : x)", [](C) { return 1; }},
      {"!!sub_group_non_uniform_any(x % 3 == 0)", [](C) { return 0; }},
      {"sub_group_non_uniform_reduce_add((float)x)", [](C c) { return c.fold(0, 64); }},
      {"sub_group_non_uniform_scan_exclusive_xor(x)",
       [](C c) { return c.fold(0, c.own, 0, std::bit_xor()); }},
      {"fmax(sub_group_non_uniform_scan_exclusive_max((double)x), -1e3)",
       [](C c) { return c.fold(0, c.own, -1000, most); }},
      {"!!sub_group_non_uniform_scan_inclusive_logical_xor(x)",
       [](C c) {
         return c.fold(0, c.own + 1, 0, [](int64_t a, int64_t b) { return a ^ (b != 0); });
       }},
      {"sub_group_clustered_reduce_add(x, 4)",
       [](C c) { return c.fold(c.own & ~3, (c.own | 3) + 1); }},
      {"sub_group_shuffle((long)x, x & 3)", [](C c) { return c.at(c.values[c.own] & 3); }},
      {"sub_group_shuffle_xor(x, 1)", [](C c) { return c.at(c.own ^ 1); }},
      {"sub_group_shuffle_up((char)x, 2)", [](C c) { return c.at(c.own - 2); }},
      {"sub_group_shuffle_down((float)x, 9)", [](C c) { return c.at(c.own + 9); }},
      {"sub_group_clustered_rotate(x, -1, 4)",
       [](C c) { return c.at((c.own & ~3) | ((c.own + 3) & 3)); }},
  };
  for (const size_t width : widths()) expect(checks, width, {{width * 2 + 3}}, true);
}

TEST_P(Collectives, OfWorkGroupsFollowTheLocalLinearId) {
  expect(
      {
          {"work_group_reduce_add(x)", [](C c) { return c.fold(0, c.size()); }},
          {"work_group_scan_inclusive_add((double)x)", [](C c) { return c.fold(0, c.own + 1); }},
          {"work_group_scan_exclusive_min((long)x)",
           [](C c) { return c.fold(0, c.own, INT64_MAX, least); }},
          {"work_group_reduce_max((float)x)", [](C c) { return c.fold(0, c.size(), -1000, most); }},
          {"work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1, "
           "get_local_size(2) - 1)",
           [](C c) { return c.values.back(); }},
          {"!!work_group_any(x == 99)", [](C c) { return c.fold(0, c.size(), 0, most) == 99; }},
          {"!!work_group_all(x + 100)", [](C) { return 1; }},
      },
      0, {{1}, {256}, {7, 5, 3}});
}

TEST_P(Collectives, MeetAgainAfterALoopThatTheyLeaveOneByOne) {
  const Kernel kernel = buildKernel(R"(
    __attribute__((intel_reqd_sub_group_size(32))) kernel void run(global uint *out) {
      local uint passed[64];
      uint lane = get_sub_group_local_id(), l = get_local_id(0), seen = 0;
      for (uint i = 0; i < lane; ++i) {
        if (i == 20 && lane & 1) break;
        seen += sub_group_non_uniform_reduce_add(1);
      }
      passed[l] = seen + sub_group_ballot_bit_count(sub_group_ballot(1));
      sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      out[l] = passed[l ^ 31];
      while (out[l] == 0) printf("never\n");
    })",
                                    "-cl-std=CL3.0");
  const auto trips = [](unsigned lane) { return lane & 1 ? std::min(lane, 20U) : lane; };
  std::vector<unsigned> expected(64, 32);
  for (unsigned item = 0; item < 64; ++item)
    for (unsigned other = 0; other < 32; ++other)
      expected[item] += std::min(trips(~item & 31), trips(other));
  const Buffer out = allocate(64 * sizeof(unsigned));
  run(kernel, {{64}, {64}}, out);
  EXPECT_EQ(read<unsigned>(out), expected);
}

TEST_P(Collectives, AreDescribedByTheKernelQueries) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(global uint *out) { out[0] = get_max_sub_group_size(), out[1] = get_num_sub_groups(); })");
  const Sizes local{10, 7};
  const auto ask = [&](cl_uint name, const Sizes &input) {
    return info<Sizes>(clGetKernelSubGroupInfo, kernel, device, name, input.size() * sizeof(size_t),
                       input.data());
  };
  const Buffer out = allocate(2 * sizeof(unsigned));
  run(kernel, {local, local}, out);
  const size_t width = read<unsigned>(out)[0], count = read<unsigned>(out)[1];
  EXPECT_EQ(count, (70 + width - 1) / width);
  EXPECT_EQ(ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local), Sizes{width});
  EXPECT_EQ(ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local), Sizes{count});
  EXPECT_EQ(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {3}), (Sizes{3 * width, 1, 1}));
  EXPECT_EQ(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {SIZE_MAX}), (Sizes{0, 0, 0}));
  EXPECT_EQ(ask(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, {}), Sizes{0});
  EXPECT_EQ(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0,
                                    nullptr, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_P(Collectives, OfASizeThatTheDeviceLacksAreABuildError) {
  const Program program =
      makeProgram("__attribute__((intel_reqd_sub_group_size(12))) kernel void k() {}");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr),
            CL_BUILD_PROGRAM_FAILURE);
  EXPECT_NE(buildLog(program).find("'k' requires sub-groups of 12"), std::string::npos);
}

} // namespace
} // namespace weft::test
