// Work-items that run in lock-step, as they must beside a collective function, still share locks.

#include "support/device_test.h"

#include <fmt/format.h>

namespace weft::test {
namespace {

class Locks : public DeviceTest {
protected:
  /// Runs `body` in two groups of 32, and returns what it leaves in `*sum`.
  cl_int sumAfter(std::string_view body) const {
    const Kernel kernel = buildKernel(fmt::format(R"(
      bool tryLock(global atomic_int *lock) {{
        return !atomic_exchange_explicit(lock, 1, memory_order_acquire, memory_scope_device);
      }}
      void take(global atomic_int *lock) {{ while (!tryLock(lock)) {{}} }}
      void release(global atomic_int *lock) {{
        atomic_store_explicit(lock, 0, memory_order_release, memory_scope_device);
      }}
      kernel void run(global int *sum, global atomic_int *lock, global int *out, int n) {{
        int l = get_local_id(0);
        {}
      }})",
                                                  body),
                                      "-cl-std=CL3.0");
    const std::vector<cl_int> zeros(64);
    const Buffer sum = makeBuffer(zeros);
    run(kernel, {{64}, {32}}, sum, makeBuffer(zeros), makeBuffer(zeros), 3);
    return read<cl_int>(sum).front();
  }
};
WEFT_ON_EVERY_DEVICE(Locks);

TEST_P(Locks, AreTakenBetweenWorkGroupFunctions) {
  EXPECT_EQ(sumAfter(R"(
    int place = work_group_scan_inclusive_add(1);
    take(lock); *sum += place; release(lock);
    out[get_global_id(0)] = work_group_reduce_add(place);)"),
            2 * 528);
}

TEST_P(Locks, AreTakenInALoopAroundAWorkGroupFunction) {
  EXPECT_EQ(sumAfter(R"(
    for (int i = 0;; ++i) {
      int all = work_group_all(l < 32);
      take(lock);
      *sum += all;
      if (i == n) { release(lock); break; }
      *sum += 2;
      release(lock);
    }
    out[get_global_id(0)] = work_group_any(l);)"),
            64 * 10);
}

TEST_P(Locks, MayBeConditionalNestedAndRepeated) {
  EXPECT_EQ(sumAfter(R"(
    int total = work_group_reduce_add(1);
    if (l % 2) take(lock + 1);
    for (int i = 0; i < l % 3; ++i) { take(lock); ++*sum; release(lock); }
    if (l % 2) release(lock + 1);
    if (l < 5) { take(lock); *sum += total; }
    else if (l < 7) { if (!tryLock(lock)) take(lock); *sum += 1000; }
    if (l < 7) release(lock);
    out[get_global_id(0)] = work_group_reduce_max(l);)"),
            2 * (31 + 5 * 32 + 2000));
}

TEST_P(Locks, AreTakenBetweenSubGroupFunctions) {
  EXPECT_EQ(sumAfter(R"(
    for (int i = 0; i < n; ++i) {
      int one = sub_group_reduce_add(1) == get_sub_group_size();
      if (l % 2) one *= sub_group_non_uniform_reduce_add(2) == get_sub_group_size();
      take(lock); *sum += one; release(lock);
    })"),
            64 * 3);
}

TEST_P(Locks, MayBeHeldByOneSubGroupAtATime) {
  EXPECT_EQ(sumAfter(R"(
    if (sub_group_elect()) take(lock);
    int count = sub_group_reduce_add(1);
    if (sub_group_elect()) { *sum += count; release(lock); })"),
            64);
}

TEST_P(Locks, MayBeWaitedForThroughMemory) {
  EXPECT_EQ(sumAfter(R"(
    global int *has = out + get_global_id(0);
    while (!*has)
      if (tryLock(lock)) has[n - 3] = 1;
    *sum += l; release(lock);)"),
            2 * 496);
}

TEST_P(Locks, MayBeNotedAfterNestedBranches) {
  EXPECT_EQ(sumAfter(R"(
    global int *has = out + get_global_id(0);
    int x = l, one = n - 2;
    for (int i = 0; i < 200 * one; ++i) x = x * x + 1;
    do {
      int seen = atomic_fetch_or(lock, 1);
      if (((seen * one >> 1 ^ seen) & one) == 0) {
        if (seen > 100) atomic_fetch_add(lock + 1, 1); else atomic_fetch_xor(lock + 2, x);
        *has = 1;
      }
    } while (!has[one - 1]);
    *sum += l; release(lock);)"),
            2 * 496);
}

TEST_P(Locks, AreNotNeededToStoreTheAddressOfAVariable) {
  EXPECT_EQ(sumAfter(R"(
    local int own;
    int seen;
    do seen = *(volatile global int *)out; while (atomic_cmpxchg(out, seen, (size_t)&own) != seen);
    atomic_inc(sum);)"),
            64);
}

TEST_P(Locks, AreNotNeededByALoopThatRetriesAnExchange) {
  EXPECT_EQ(sumAfter(R"(
    local int own;
    if (l == 0) own = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int seen, old = 0;
    for (int i = 0; i < l % 4; ++i)
      do seen = old; while ((old = atomic_cmpxchg(&own, seen, seen + 1)) != seen);
    do seen = *(volatile global int *)out; while (atomic_cmpxchg(out, seen, seen + 1) != seen);
    atomic_add(sum, seen);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0) atomic_add(sum, own * 10000);)"),
            2016 + 2 * 48 * 10000);
}

TEST_P(Locks, MayBePolledByCopyingAVolatileStruct) {
  EXPECT_EQ(sumAfter(R"(
    typedef struct { int words[40]; } Board;
    int x = l, ticket = atomic_inc(out);
    for (int i = 0; i < 200 * n; ++i) x = x * x + 1;
    Board seen;
    do seen = *(volatile global Board *)out; while (seen.words[n] != ticket);
    out[n + 1] = x;
    atomic_add(sum, ticket);
    atomic_inc(out + n);)"),
            2016);
}

TEST_P(Locks, MayLeadToCodeThatNeverRuns) {
  // The optimiser takes the first loop to be endless.
  EXPECT_EQ(sumAfter(R"(
    int one = sub_group_all(n);
    if (l > 99 * n) { take(lock); __builtin_unreachable(); }
    take(lock); *sum += one; release(lock);)"),
            64);
}

} // namespace
} // namespace weft::test
