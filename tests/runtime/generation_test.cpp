// When a CPU's code is generated, and by whom. It runs with WEFT_LOG=info and WEFT_QUICK_CODE=on.

#include "logged_test.h"
#include "support/child.h"

#include <fmt/format.h>

#include <fstream>

namespace weft::test {
namespace {

constexpr size_t items = 256, stages = 150;

class Generation : public LoggedTest {
protected:
  size_t fullVersions() const { return logged("weft: code for kernel '{}'"); }
  size_t quickVersions() const { return logged("weft: quick code for kernel '{}'"); }

  /// Its full code takes about a second to generate.
  static std::string longSource() {
    std::string source = fmt::format("kernel void {}(global float *out) {{ local float t[64];"
                                     "uint l = get_local_id(0); float x = get_global_id(0);",
                                     name());
    for (size_t stage = 0; stage < stages; ++stage)
      source += fmt::format("t[l] = x; barrier(CLK_LOCAL_MEM_FENCE);"
                            "x = t[(l + {0}) & 63] * 0.3f + x / 1.5f + (l > {0} % 64 ? sin(x) : 0);"
                            "barrier(CLK_LOCAL_MEM_FENCE);",
                            stage);
    return source + "out[get_global_id(0)] = x; }";
  }
  Kernel longKernel(const std::string &options = "") const {
    return buildKernel(longSource(), options);
  }

  std::vector<uint32_t> bitsOf(const Kernel &kernel) const {
    run(kernel, {{items}, {64}}, out);
    return read<uint32_t>(out);
  }

  const Buffer out = allocate(items * sizeof(float));
};

TEST_F(Generation, IsNotAwaitedByAnEnqueueNorCountedInAProfile) {
  queue = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  const Kernel kernel = longKernel();
  setArguments(kernel, out);
  cl_event event = nullptr;
  check(enqueue(kernel, {{items}, {64}}, &event));
  EXPECT_EQ(fullVersions(), 0);
  check(clWaitForEvents(1, &event));
  const auto time = [&](cl_profiling_info which) {
    return info<cl_ulong>(clGetEventProfilingInfo, event, which);
  };
  EXPECT_LT(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START),
            time(CL_PROFILING_COMMAND_START) - time(CL_PROFILING_COMMAND_QUEUED));
  clReleaseEvent(event);
  EXPECT_EQ(logged("weft: generating kernel '{}', of"), 1);
  EXPECT_EQ(fullVersions(), 1);
  EXPECT_EQ(quickVersions(), 0);
}

TEST_F(Generation, StartsWithQuickCodeOfTheSameBitsAndLeavesTheFullCodeInTheCache) {
  const Kernel kernel = longKernel();
  const std::vector<uint32_t> first = bitsOf(kernel);
  EXPECT_EQ(quickVersions(), 1);
  for (bool isLast = false; !isLast;) {
    isLast = fullVersions() == 1;
    ASSERT_EQ(bitsOf(kernel), first);
  }
  EXPECT_EQ(bitsOf(longKernel()), first);
  EXPECT_EQ(quickVersions(), 1);
  EXPECT_EQ(fullVersions(), 2);
}

TEST_F(Generation, MakesNoQuickCodeOfRelaxedArithmetic) {
  bitsOf(longKernel("-cl-fast-relaxed-math"));
  EXPECT_EQ(quickVersions(), 0);
  EXPECT_EQ(fullVersions(), 1);
}

TEST_F(Generation, ThatFailsHaltsTheQueueUntilTheProgramHasHeard) {
  constexpr int levels = 200, vectors = 40;
  std::string before, after, source = "void f0(global volatile double16 *p) {}\n";
  for (int k = 0; k < vectors; ++k) {
    before += fmt::format("double16 v{0} = p[{0}];", k);
    after += fmt::format("p[{0}] = v{0};", k);
  }
  for (int level = 1; level <= levels; ++level)
    source += fmt::format(
        "__attribute__((noinline)) void f{}(global volatile double16 *p) {{ {} f{}(p); {} }}\n",
        level, before, level - 1, after);
  const Kernel kernel = buildKernel(
      source + fmt::format("kernel void deep(global double16 *p) {{ f{}(p); }}", levels),
      "-cl-opt-disable");
  const Buffer vectorsBuffer = allocate(vectors * sizeof(cl_double16));
  setArguments(kernel, vectorsBuffer);
  cl_event event = nullptr;
  ASSERT_EQ(enqueue(kernel, {{1}}, &event), CL_SUCCESS);
  // What follows it would give stale results, whether it comes before the failure or after.
  std::array<cl_event, 2> reads{};
  cl_uint word = 0;
  for (cl_event &copy : reads) {
    check(clEnqueueReadBuffer(queue, out, CL_FALSE, 0, sizeof word, &word, 0, nullptr, &copy));
    while (info<cl_int>(clGetEventInfo, copy, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
      usleep(1000);
    EXPECT_LT(info<cl_int>(clGetEventInfo, copy, CL_EVENT_COMMAND_EXECUTION_STATUS), 0);
    clReleaseEvent(copy);
  }
  EXPECT_EQ(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof word, &word, 0, nullptr, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS),
            CL_OUT_OF_RESOURCES);
  clReleaseEvent(event);
  EXPECT_NE(messages().find("bytes of stack, and the limit is"), std::string::npos) << messages();

  run(buildKernel("kernel void fine(global uint *p) { p[0] = 42; }"), {{1}}, out);
  EXPECT_EQ(read<uint32_t>(out)[0], 42);
}

TEST_F(Generation, TakesNoMoreThreadsThanThereAreProcessors) {
  const auto processors = info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  for (cl_uint count = 0; count < 4 * processors; ++count) {
    const Kernel kernel =
        buildKernel(fmt::format("kernel void {}(global uint *p) {{ p[0] = {}; }}", name(), count));
    setArguments(kernel, out);
    check(enqueue(kernel, {{1}}));
  }
  EXPECT_EQ(read<uint32_t>(out)[0], 4 * processors - 1);
  size_t threads = 0;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task"))
    if (std::string title; std::ifstream(task.path() / "comm") >> title)
      threads += title == "weft-jobs";
  EXPECT_GE(threads, 1);
  // The compiler's own threads inherit the name, and a background job may still have one.
  EXPECT_LE(threads, 2 * processors);
}

TEST_F(Generation, HoldsUpNeitherAForkedChildNorItsExit) {
  const std::vector<uint32_t> bits = bitsOf(longKernel());
  EXPECT_EQ(statusOfChild([&] {
              const Session own(device);
              const Buffer result = own.allocate(items * sizeof(float));
              const Kernel kernel = own.buildKernel(longSource(), "-DAFRESH");
              own.run(kernel, {{items}, {64}}, result);
              return own.read<uint32_t>(result) == bits;
            }),
            0);
}

TEST_F(Generation, SharesOneVariantAmongTheSmallLevelsOfAPyramid) {
  const Kernel kernel =
      buildKernel(fmt::format("kernel void {}(global uint *p) {{ p[get_global_id(1) * 608 + "
                              "get_global_id(0)] = get_global_size(0); }}",
                              name()));
  const Buffer level = allocate(size_t{608} * 608 * sizeof(uint32_t));
  for (const size_t side : {608, 304, 152, 76, 38, 19, 10, 5, 3}) {
    run(kernel, {{side, side}}, level);
    EXPECT_EQ(read<uint32_t>(level)[(side - 1) * 609], side);
  }
  EXPECT_EQ(fullVersions(), 2);
  EXPECT_EQ(logged("kernel '{}' again, as this launch differs in what divides the range"), 1);

  // A shape that is launched often earns a variant of its own.
  while (fullVersions() == 2) run(kernel, {{304, 304}}, level);
  run(kernel, {{304, 304}}, level);
  EXPECT_EQ(read<uint32_t>(level)[303 * 609], 304);
}

TEST_F(Generation, LeavesKernelsThatShareTheirMemoryMappings) {
  constexpr size_t kernels = 300;
  const auto mappings = [] {
    std::ifstream file("/proc/self/maps");
    return std::count(std::istreambuf_iterator<char>(file), {}, '\n');
  };
  const Program first =
      buildProgram("kernel void k(global float *p) { p[get_global_id(0)] *= 1.5f; }");
  run(makeKernel(first, "k"), {{items}}, out);
  const std::string source =
      info<std::string>(clGetProgramInfo, cl_program(first), CL_PROGRAM_SOURCE);
  const auto before = mappings();
  std::vector<Program> programs;
  while (programs.size() < kernels)
    run(makeKernel(programs.emplace_back(buildProgram(source)), "k"), {{items}}, out);
  EXPECT_LT(mappings() - before, kernels / 4);
}

} // namespace
} // namespace weft::test
