// Every kind of memory is verified, and sees each launch once.

#include "robustness/robustness.h"
#include "verification_test.h"

#include <algorithm>
#include <atomic>

namespace weft::test {
namespace {

class Memory : public VerificationTest {
protected:
  /// Adds 1 to each of `x`, and when miscompiled 5 to element 7.
  static constexpr const char *addOne = "x[i] += MISCOMPILED && i == 7 ? 5 : 1;";

  int *countingBlock(cl_uint type, size_t count = items) const {
    void *block = type ? allocateUnified(context, device, type, 4 * count)
                       : clSVMAlloc(context, 0, 4 * count, 0);
    copy(block, counting<int>(count).data(), 4 * count);
    return static_cast<int *>(block);
  }

  void copy(void *to, const void *from, size_t bytes) const {
    check(clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, bytes, 0, nullptr, nullptr));
  }

  std::vector<int> valuesAt(const int *start) const {
    std::vector<int> found(items);
    copy(found.data(), start, 4 * items);
    return found;
  }

  static void setPointer(cl_kernel kernel, cl_uint index, const void *pointer) {
    check(WEFT_CALL(clSetKernelArgMemPointerINTEL)(kernel, index, pointer));
  }
};
WEFT_ON_EVERY_DEVICE(Memory);

TEST_P(Memory, OfASubBufferCountsFromItsOwnStart) {
  const Buffer whole = makeBuffer(counting<int>(3 * items));
  EXPECT_TRUE(
      contains(saidOf(build("global int *x", addOne), subBuffer(whole, 4 * items, 4 * items)),
               "element 7" + values("268", "264")));
  std::vector<int> expected = counting<int>(3 * items);
  std::iota(&expected[items], &expected[2 * items], items + 1);
  EXPECT_EQ(read<int>(whole), expected);
}

TEST_P(Memory, OfArgumentsThatOverlapStillDoes) {
  const Buffer whole = zeros<int>(2 * items);
  const Kernel kernel = build("global int *x, global const int *part",
                              "x[i + 32] = 1; x[i + 32] += part[i] * (1 + MISCOMPILED);");
  EXPECT_TRUE(contains(saidOf(kernel, whole, subBuffer(whole, 128, 4 * items)),
                       "element 32" + values("3", "2")));
}

TEST_P(Memory, OfTheApplicationIsVerifiedAtAnyAlignment) {
  std::vector<int> host = counting(items + 1, -1);
  const Buffer x = allocate(4 * items, CL_MEM_USE_HOST_PTR, &host[1]);
  EXPECT_TRUE(contains(saidOf(build("global int *x", addOne), x), "element 7" + values("12", "8")));
  EXPECT_EQ(read<int>(x), counting(items, 1));
}

TEST_P(Memory, ThatIsWrittenDespiteItsFlagsIsWrittenOnce) {
  if (!isCpu()) GTEST_SKIP() << "a card's copy of read-only memory never moves back";
  const Buffer x =
      allocate(4 * items, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, counting<int>(items).data());
  EXPECT_EQ(saidOf(build("global const int *x", "((global int *)x)[i] += 1;"), x), "");
  EXPECT_EQ(read<int>(x), counting(items, 1));
}

TEST_P(Memory, OfAnImageIsReportedByPixel) {
  const cl_image_format format{CL_RG, CL_UNSIGNED_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 16, 16};
  const Buffer image(create(clCreateImage, context, 0, &format, &shape, nullptr));
  const Kernel kernel = build(
      "write_only image2d_t image",
      "write_imageui(image, (int2)(i % 16, i / 16), (uint4)(i, MISCOMPILED && i == 35, 0, 0));");
  EXPECT_TRUE(
      contains(saidOf(kernel, image), "('image'): pixel (3, 2)" + values("(35, 1)", "(35, 0)")));
}

TEST_P(Memory, OfEachSharedKindCountsFromThePointer) {
  const Kernel kernel = build("global int *x", addOne);
  for (const cl_uint type :
       {0, CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL}) {
    const int *block = countingBlock(type, items + 10);
    setPointer(kernel, 0, block + 10);
    EXPECT_TRUE(contains(saidOf(kernel), "element 7" + values("22", "18"))) << type;
    EXPECT_EQ(valuesAt(block + 10), counting(items, 11)) << type;
  }
}

TEST_P(Memory, BehindStoredPointersIsVerified) {
  int *data = countingBlock(0), *link = countingBlock(0);
  copy(link, static_cast<void *>(&data), sizeof data);
  const Kernel kernel = build("Root root", std::string("global int *x = *root.link;") + addOne, "",
                              "typedef struct { global int *global *link; } Root;");
  EXPECT_TRUE(contains(saidOf(kernel, link),
                       fmt::format("the memory at {}, which a stored pointer leads to: element 7{}",
                                   static_cast<void *>(data), values("12", "8"))));
  EXPECT_EQ(valuesAt(data), counting(items, 1));
}

TEST_P(Memory, KeepsThePointersThatAKernelStores) {
  const int *data = countingBlock(0);
  const Buffer pointers = zeros<void *>();
  const Kernel kernel =
      build("global ulong *pointers, global int *x", "pointers[i] = (ulong)(x + i); x[i] += 1;");
  setPointer(kernel, 1, data);
  EXPECT_EQ(saidOf(kernel, pointers), "");
  EXPECT_EQ(read<const int *>(pointers)[5], data + 5);
}

TEST_P(Memory, BehindADisguisedPointerIsWrittenOnce) {
  const int *data = countingBlock(0);
  const Kernel kernel = build("ulong hidden", "((global int *)~hidden)[i] += 1;");
  const std::string said = saidOf(kernel, ~reinterpret_cast<uintptr_t>(data));
  if (isCpu())
    EXPECT_TRUE(contains(
        said, "runs unverified: a stored pointer leads to memory whose extent is not known"));
  EXPECT_EQ(valuesAt(data), counting(items, 1));
}

TEST_P(Memory, OfProgramScopeVariablesIsVerified) {
  const Program program = buildProgram(R"(
      global int calls, x[256];
      kernel void k() { x[get_global_id(0)] += 1; }
      kernel void k_miscompiled() { x[get_global_id(0)] += get_global_id(0) == 7 ? 5 : 1; }
      kernel void get(global int *out) { out[get_global_id(0)] = x[get_global_id(0)]; atomic_inc(&calls); }
      kernel void count(global int *out) { out[get_global_id(0)] = calls; })",
                                       "-cl-std=CL3.0");
  EXPECT_TRUE(
      contains(saidOf(makeKernel(program, "k")), "the variable 'x': element 7" + values("5", "1")));
  const Buffer out = zeros<int>();
  EXPECT_EQ(saidOf(makeKernel(program, "get"), out), "");
  EXPECT_EQ(read<int>(out), std::vector(items, 1));
  EXPECT_EQ(saidOf(makeKernel(program, "count"), out), "");
  EXPECT_EQ(read<int>(out), std::vector<int>(items, items));
}

TEST_P(Memory, OfUnknownExtentIsWrittenOnceWhichIsSaidOnce) {
  if (!isCpu()) GTEST_SKIP() << "a card cannot use the host's own memory";
  std::vector<int> host = counting<int>(items);
  const Kernel kernel = build("global int *x", "x[i] += 1;");
  setPointer(kernel, 0, host.data());
  EXPECT_EQ(saidOf(kernel), "weft: note: kernel 'k' runs unverified: argument 0 ('x') points to "
                            "the host's own memory, whose extent is not known\n");
  EXPECT_EQ(saidOf(kernel), "");
  EXPECT_EQ(host, counting(items, 2));

  const Kernel reader = build("global int *x, global int *in", "x[i] = in[i] + MISCOMPILED;");
  setPointer(reader, 1, host.data());
  EXPECT_TRUE(contains(saidOf(reader, zeros<int>()), "element 0" + values("3", "2")));
}

TEST_P(Memory, KeepsTheWritesOfOtherQueues) {
  constexpr int rounds = 20;
  const Buffer x = zeros<int>(2 * items + 1);
  const Program program = buildProgram("kernel void k(global int *x, int first) { x[first + "
                                       "get_global_id(0)] += 1; atomic_inc(x + 512); }");
  const auto work = [&](int first) {
    const Queue own = makeQueue();
    const Kernel kernel = makeKernel(program, "k");
    setArguments(kernel, x, first);
    for (int i = 0; i < rounds; ++i)
      check(clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    check(clFinish(own));
  };
  EXPECT_FALSE(contains(saidDuring([&] {
                          const std::jthread other(work, items);
                          work(0);
                        }),
                        "error"));
  std::vector expected(2 * items, rounds);
  expected.push_back(2 * items * rounds);
  EXPECT_EQ(read<int>(x), expected);
}

TEST_P(Memory, KeepsTheWritesOfTheHost) {
  int *block = countingBlock(CL_MEM_TYPE_HOST_INTEL, items + 1);
  const Kernel kernel = build("global int *x", "x[i] += 1;");
  setPointer(kernel, 0, block);
  const std::atomic_ref beside(block[items]);
  int added = 0;
  EXPECT_FALSE(contains(saidDuring([&] {
                          const std::jthread host([&](const std::stop_token &stop) {
                            for (; !stop.stop_requested(); ++added) ++beside;
                          });
                          for (int launch = 0; launch < 20; ++launch) run(kernel, {{items}});
                        }),
                        "error"));
  EXPECT_EQ(beside, int{items} + added);
  EXPECT_EQ(valuesAt(block), counting(items, 20));
}

TEST_P(Memory, ThroughWhichAKernelWaitsForTheHostIsNotCopied) {
  if (!isCpu()) GTEST_SKIP() << "a card has no concurrent access";
  int *block = countingBlock(CL_MEM_TYPE_SHARED_INTEL);
  const std::atomic_ref state(*block);
  const Kernel kernel =
      build("global int *state", "atomic_inc(state); while (atomic_or(state, 0) < 2);");
  setPointer(kernel, 0, block);
  EXPECT_TRUE(contains(saidDuring([&] {
                         check(enqueue(kernel, {{1}}));
                         EXPECT_TRUE(eventually([&] { return state == 1; }));
                         state = 2;
                         check(clFinish(queue));
                       }),
                       "runs unverified: it may wait for the host"));
}

TEST_P(Memory, ThroughWhichAKernelWaitsForAnotherQueueIsNotCopied) {
  if (!isCpu()) GTEST_SKIP() << "a card's commands run one at a time";
  const Queue other = makeQueue();
  const Buffer flag = zeros<int>(2);
  const Kernel kernel = build("global int *flag", "while (!atomic_or(flag, 0)); flag[1] += 1;");
  setArguments(kernel, flag);
  EXPECT_TRUE(contains(saidDuring([&] {
                         Event waiting;
                         check(enqueue(kernel, {{1}}, waiting.out()));
                         EXPECT_TRUE(eventually([&] { return statusOf(waiting) == CL_RUNNING; }));
                         linger();
                         store(other, flag, 7);
                         check(clFinish(other));
                         check(clFinish(queue));
                       }),
                       "runs unverified: it may wait for a command"));
  EXPECT_EQ(read<int>(flag), (std::vector{7, 1}));
}

TEST_P(Memory, BesideACompareAndSwapSumIsVerifiedThoughTheHostSharesIt) {
  const Kernel kernel = build("global int *x, volatile global int *sum", std::string(addOne) + R"(
      int old;
      do old = *sum;
      while (atomic_cmpxchg(sum, old, as_int(as_float(old) + i)) != old);)");
  setPointer(kernel, 0, countingBlock(CL_MEM_TYPE_SHARED_INTEL));
  setPointer(kernel, 1, countingBlock(CL_MEM_TYPE_SHARED_INTEL));
  EXPECT_TRUE(contains(saidOf(kernel), "('x'): element 7" + values("12", "8")));
}

TEST_P(Memory, IsCopiedOnceAndOnlyIfItMayBeWritten) {
  if (!isCpu() || isSanitized)
    GTEST_SKIP() << "the stand-in is too slow, and a sanitizer keeps freed memory";
  constexpr size_t bytes = 64 << 20;
  const Kernel kernel =
      build("global int16 *x, global int16 *in", "x[i] = in[i] + 1 + MISCOMPILED;");
  const Buffer x = allocate(bytes), in = allocate(bytes);
  const int zero = 0;
  for (cl_mem buffer : {x.get(), in.get()})
    check(clEnqueueFillBuffer(queue, buffer, &zero, 4, 0, bytes, 0, nullptr, nullptr));
  EXPECT_NE(saidOf(kernel, zeros<cl_int16>(), zeros<cl_int16>()), "");
  std::ofstream("/proc/self/clear_refs") << "5"; // Resets the peak.
  const size_t before = processBytes("VmHWM");
  EXPECT_TRUE(contains(saidDuring([&] { run(kernel, {{bytes / 64}, {64}}, x, in); }),
                       "element 0 is (2, 2"));
  EXPECT_LT(processBytes("VmHWM"), before + bytes * 3 / 2);
}

} // namespace
} // namespace weft::test
