#include "evaluate.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft::test {
namespace {

using Atomics = DeviceTest;
WEFT_ON_EVERY_DEVICE(Atomics);

constexpr int items = 6000, groupSize = 60;
const std::string c11Options =
    "-cl-std=CL3.0 -D ORDER=memory_order_relaxed -D SCOPE=memory_scope_work_group";

/// What `count` work-items leave when each applies `updates` to its `value`.
template <class T> std::vector<T> expectedTotals(int count) {
  std::vector<T> totals{0, 0, 0, 0, 0, T(~T{}), 0, 0, 0, 0};
  for (int i = 0; i < count; ++i) {
    const T value = T(i - 20) * (T{1} << (sizeof(T) * 8 - 27));
    totals = {T(totals[0] + value),       T(totals[1] - value),
              T(totals[2] + 1),           std::min(totals[3], value),
              std::max(totals[4], value), T(totals[5] & (value | 5)),
              T(totals[6] | value),       T(totals[7] ^ value),
              T(totals[8] - 1),           T(totals[9] + 3)};
  }
  return totals;
}

const std::string updates = R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    #define UPDATE(p)                                                                   \
      T value = (T)((int)get_global_id(0) - 20) * ((T)1 << (sizeof(T) * 8 - 27));       \
      OP(add, p, value), OP(sub, p + 1, value), INC(p + 2);                             \
      OP(min, p + 3, value), OP(max, p + 4, value), OP(and, p + 5, value | 5);          \
      OP(or, p + 6, value), OP(xor, p + 7, value), DEC(p + 8);                          \
      for (T seen = 0; !SWAP(p + 9, seen, seen + 3);) {}

    kernel void inGlobal(global OBJECT *totals) { UPDATE(totals) }
    kernel void inLocal(global T *out) {
      local T totals[10];
      if (get_local_id(0) < 10) totals[get_local_id(0)] = out[get_local_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      UPDATE((local OBJECT *)totals)
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) < 10) out[get_local_id(0)] = totals[get_local_id(0)];
    })";

std::string legacyMacros(const std::string &type, const std::string &prefix) {
  return fmt::format(R"(
      typedef {0} T, OBJECT;
      #define OP(name, p, value) {1}##name(p, value)
      #define INC {1}inc
      #define DEC {1}dec
      #define SWAP(p, seen, next) ({{ T was = seen; (seen = {1}cmpxchg(p, was, next)) == was; }})
      )",
                     type, prefix);
}

std::string c11Macros(const std::string &type) {
  return fmt::format(R"(
      typedef {0} T;
      #define OBJECT atomic_{0}
      #define OP(name, p, value) atomic_fetch_##name##_explicit(p, (T)(value), ORDER, SCOPE)
      #define INC(p) OP(add, p, 1)
      #define DEC(p) OP(sub, p, 1)
      #define SWAP(p, seen, next) \
        atomic_compare_exchange_weak_explicit(p, &seen, next, ORDER, ORDER, SCOPE)
      )",
                     type);
}

template <class T>
void expectNoUpdateLost(const Session &session, const std::string &macros,
                        const std::string &options, int globalItems) {
  const Program program = session.buildProgram(macros + updates, options);
  for (const auto &[name, count] : {std::pair{"inGlobal", globalItems}, {"inLocal", groupSize}}) {
    const Buffer totals = session.makeBuffer(expectedTotals<T>(0));
    session.run(Session::makeKernel(program, name), {{size_t(count)}, {groupSize}}, totals);
    EXPECT_EQ(session.read<T>(totals), expectedTotals<T>(count)) << name << macros;
  }
}

TEST_P(Atomics, NoUpdateIsLost) {
  for (const char *prefix : {"atomic_", "atom_"}) {
    expectNoUpdateLost<cl_int>(*this, legacyMacros("int", prefix), "", items);
    expectNoUpdateLost<cl_uint>(*this, legacyMacros("uint", prefix), "", items);
  }
  expectNoUpdateLost<cl_long>(*this, legacyMacros("long", "atom_"), "", items);
  expectNoUpdateLost<cl_ulong>(*this, legacyMacros("ulong", "atom_"), "", items);
}

TEST_P(Atomics, NoC11UpdateIsLostWithinAGroup) {
  expectNoUpdateLost<cl_int>(*this, c11Macros("int"), c11Options, groupSize);
  expectNoUpdateLost<cl_uint>(*this, c11Macros("uint"), c11Options, groupSize);
  expectNoUpdateLost<cl_long>(*this, c11Macros("long"), c11Options, groupSize);
  expectNoUpdateLost<cl_ulong>(*this, c11Macros("ulong"), c11Options, groupSize);
}

TEST_P(Atomics, EachOldValueIsReturnedOnce) {
  const Buffer counter = makeBuffer<int>({0}), tickets = allocate(items * sizeof(int));
  const Buffer passed = makeBuffer(std::vector<float>(items + 1, items));
  run(buildKernel(R"(
      kernel void run(global int *counter, global int *tickets, global float *passed) {
        int i = get_global_id(0);
        tickets[i] = atomic_inc(counter);
        passed[i + 1] = atomic_xchg(passed, (float)i);
      })"),
      {{items}, {groupSize}}, counter, tickets, passed);

  auto numbers = read<int>(tickets);
  auto values = read<float>(passed);
  std::ranges::sort(numbers);
  std::ranges::sort(values);
  for (int i = 0; i < items; ++i) ASSERT_EQ(numbers[i], i);
  for (int i = 0; i <= items; ++i) ASSERT_EQ(values[i], i);
}

TEST_P(Atomics, C11AccessesAndFlagsWorkAtAnOrderChosenAtRunTime) {
  const Kernel kernel = buildKernel(R"(
      kernel void run(global double *out, int order) {
        local atomic_double object;
        local atomic_flag flag;
        atomic_init(&object, 1.5);
        out[0] = atomic_exchange_explicit(&object, -0.0, order, SCOPE);
        out[1] = 0.0;
        out[2] = atomic_compare_exchange_strong_explicit(&object, out + 1, 7, order, ORDER, SCOPE);
        out[3] = atomic_compare_exchange_strong_explicit(&object, out + 1, 8, order, ORDER, SCOPE);
        out[4] = atomic_load_explicit(&object, order == 2 ? order : ORDER, SCOPE);
        atomic_store_explicit(&object, 9, order == 3 ? order : ORDER, SCOPE);
        out[5] = atomic_load_explicit(&object, ORDER, SCOPE);
        atomic_flag_clear_explicit(&flag, ORDER, SCOPE);
        out[6] = atomic_flag_test_and_set_explicit(&flag, order, SCOPE);
        out[7] = atomic_flag_test_and_set_explicit(&flag, order, SCOPE);
      })",
                                    c11Options);
  const Buffer out = allocate(8 * sizeof(double));
  for (const int order : {0, 2, 3, 4, 5}) {
    run(kernel, {{1}}, out, order);
    // The first comparison fails, since it compares bits and the zeros differ in sign.
    EXPECT_EQ(read<double>(out), (std::vector<double>{1.5, 0, 0, 1, 8, 9, 0, 1})) << order;
  }
}

} // namespace
} // namespace weft::test
