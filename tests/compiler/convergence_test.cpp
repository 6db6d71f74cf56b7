// Who takes part in a sub-group function does not depend on how the compiler reshapes loops.

#include "support/device_test.h"

#include <fmt/format.h>

namespace weft::test {
namespace {

class Convergence : public DeviceTest {
protected:
  /// Runs `body` in one group of two sub-groups, with `n` as 4. It fills `out` for each `l`, up to
  /// `rounds` times.
  void expectAll(std::string_view body, size_t rounds, cl_uint (*expected)(size_t)) const {
    for (const char *options : {"-cl-std=CL3.0", "-cl-std=CL3.0 -cl-opt-disable"}) {
      const Kernel kernel = buildKernel(fmt::format(R"(
        __attribute__((intel_reqd_sub_group_size(32)))
        kernel void run(global uint *out, global uint *other, uint n) {{
          uint l = get_local_id(0);
          {}
        }})",
                                                    body),
                                        options);
      const Buffer out = allocate(rounds * 64 * sizeof(cl_uint));
      run(kernel, {{64}, {64}}, out, makeBuffer(std::vector<cl_uint>(64)), 4);
      const std::vector<cl_uint> found = read<cl_uint>(out);
      for (size_t i = 0; i < found.size(); ++i)
        ASSERT_EQ(found[i], expected(i)) << i << " with " << options << body;
    }
  }
};
WEFT_ON_EVERY_DEVICE(Convergence);

TEST_P(Convergence, ACallStaysInTheLoopThatItsFlagEnds) {
  constexpr std::string_view turn = R"(
    if (l % n == sub_group_broadcast_first(l % n)) {
      out[l] = sub_group_non_uniform_reduce_add(1);
      done = true;
    })";
  for (const std::string &loop :
       {fmt::format("while (!done) {}", turn), fmt::format("do {{ {} }} while (!done);", turn),
        fmt::format("for (;;) {{ {} if (done) break; }}", turn)})
    expectAll("bool done = false; " + loop, 1, [](size_t) { return 8U; });
}

TEST_P(Convergence, AFlagAtTheTopDoesNotMakeTwoLoopsOfOne) {
  expectAll(R"(
    bool extra = true;
    for (uint i = 0;;) {
      if (extra) other[l] += i;
      out[i * 64 + l] = sub_group_reduce_add(1);
      if (++i == n) break;
      if (l % 3 == i) { other[l] ^= 1; extra = true; } else extra = false;
    })",
            4, [](size_t) { return 32U; });
}

TEST_P(Convergence, ABarrierInOneArmDoesNotMakeTwoLoopsOfOne) {
  expectAll(R"(
    for (uint outer = 0; outer < n / 2; ++outer)
      for (uint i = 0; i < n; ++i) {
        if (l % 8 < 8 - i) {
          if (i + outer == 0) barrier(CLK_GLOBAL_MEM_FENCE);
          other[l] += i;
        }
        out[(outer * n + i) * 64 + l] = sub_group_reduce_add(1);
      })",
            8, [](size_t) { return 32U; });
}

TEST_P(Convergence, ALaneKeepsItsIdWhereACallFoldsAway) {
  expectAll(R"(
    uint x = 1;
    for (uint i = 0; i < n; ++i) {
      if (i > 0) x = sub_group_reduce_add(x);
      out[i * 64 + l] = get_sub_group_local_id();
      barrier(CLK_GLOBAL_MEM_FENCE);
    }
    other[l] = x;)",
            4, [](size_t i) { return cl_uint(i % 32); });
}

TEST_P(Convergence, ATrapThatNobodyReachesStaysUnderItsCondition) {
  expectAll("if (other[l] == 77) __builtin_trap(); out[l] = sub_group_reduce_add(1);", 1,
            [](size_t) { return 32U; });
}

} // namespace
} // namespace weft::test
