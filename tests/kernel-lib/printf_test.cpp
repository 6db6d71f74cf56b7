// What printf's lowering hands to the runtime, seen in the text that comes out.

#include "support/device_test.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace weft::test {
namespace {

class Printf : public DeviceTest {
protected:
  /// What `body` prints. It may use `int i`, its global id, and `global int *out`.
  std::string printed(const std::string &body, size_t items = 1) {
    const Kernel kernel =
        buildKernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                    "kernel void run(global int *out) { int i = get_global_id(0);\n" +
                    body + "}");
    out = makeBuffer(std::vector<int>(items, 'x'));
    return printedBy([&] { run(kernel, {{items}}, out); });
  }

  std::string printedBy(const std::function<void()> &launch) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    launch();
    complaints = testing::internal::GetCapturedStderr();
    return testing::internal::GetCapturedStdout();
  }

  bool isCpu() const {
    return info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY);
  }
  size_t bufferBytes() const {
    return info<size_t>(clGetDeviceInfo, device, CL_DEVICE_PRINTF_BUFFER_SIZE);
  }

  std::string complaints;
  Buffer out;
};
WEFT_ON_EVERY_DEVICE(Printf);

TEST_P(Printf, PassesScalarsOfEveryType) {
  EXPECT_EQ(
      printed(R"(printf("%c %hhd %hu %d %lx %.2f %g %%\n", 'a', (char)-2, (ushort)65535, i - 3,
                              0x123456789abcUL, 1.25f, 1e100);)"),
      "a -2 65535 -3 123456789abc 1.25 1e+100 %\n");
}

TEST_P(Printf, NarrowsLongLongAndLongDouble) {
  EXPECT_EQ(printed(R"(printf("%lu %llu %ld %.1f", (i + 5) * 3ULL, i + 6ULL, i - 2LL, i + 1.5L);)"),
            "15 6 -2 1.5");
}

TEST_P(Printf, PassesVectorsWithoutPadding) {
  EXPECT_EQ(printed(R"(printf("%v3hhd %.1v3hlf %v2ld %v4hx|%d", (char3)(1, -2, 3), (float3)(0.5f),
                              (long2)(-1, 1L << 40), (ushort4)(10, 11, 12, 13), 7);)"),
            "1,-2,3 0.5,0.5,0.5 -1,1099511627776 a,b,c,d|7");
}

TEST_P(Printf, PassesHalves) {
  EXPECT_EQ(
      printed(R"(half h = 0.1h + i; printf("%.6f %v3hg", h, (half3)(h, -65504, 1 / (half)i));)"),
      "0.099976 0.0999756,-65504,inf");
}

TEST_P(Printf, CopiesStringsFromEveryAddressSpace) {
  EXPECT_EQ(printed(R"(char own[] = {'a' + i, 'b', 0};
                       printf("%%s %5s|%-3.1s|%s|%s|%s", "one", "two", "", own, (global char *)out);)"),
            "%s   one|t  ||ab|x");
}

TEST_P(Printf, PrintsAStringsAddressForP) {
  const std::string text =
      printed(R"(constant char *s = "text"; printf("%p 0x%lx", s, (ulong)s);)");
  const size_t space = text.find(' ');
  EXPECT_EQ(std::stoull(text.substr(0, space), nullptr, 16),
            std::stoull(text.substr(space), nullptr, 16));
}

TEST_P(Printf, KeepsEachCallWholeUnderDivergentControl) {
  const std::string text = printed(
      R"(if (i % 3) out[i] = printf(i % 2 ? "<%d %s>" : "[%d %s]", i, i < 9 ? "a" : "bc");)", 50);
  size_t length = 0;
  const auto statuses = read<int>(out);
  for (int i = 0; i < 50; ++i) {
    EXPECT_EQ(statuses[i], i % 3 ? 0 : 'x');
    if (i % 3 == 0) continue;
    const std::string record =
        (i % 2 ? "<" : "[") + std::to_string(i) + (i < 9 ? " a" : " bc") + (i % 2 ? ">" : "]");
    EXPECT_NE(text.find(record), std::string::npos) << record;
    length += record.size();
  }
  EXPECT_EQ(text.size(), length);
}

TEST_P(Printf, LosesNothingOrSaysHowMuch) {
  const std::string line(1000, '.');
  const size_t items = bufferBytes() / 500;
  const std::string text = printed("out[i] = printf(\"" + line + "\");", items);
  const auto statuses = read<int>(out);
  const size_t failures = std::ranges::count(statuses, -1);
  EXPECT_EQ(failures + std::ranges::count(statuses, 0), items);
  EXPECT_EQ(text.size(), (items - failures) * line.size());
  if (isCpu()) {
    EXPECT_EQ(failures, 0U);
    EXPECT_EQ(complaints, "");
  } else {
    EXPECT_LT(failures, 2 * items / 3);
    EXPECT_TRUE(complaints.starts_with(
        fmt::format("weft: dropped the output of {} printf calls of kernel 'run'", failures)))
        << complaints;
  }
}

TEST_P(Printf, KeepsEachWorkItemsLinesWholeAndInOrderPastTheBuffersSize) {
  if (!isCpu()) GTEST_SKIP() << "a card holds a launch's output until its end";
  constexpr size_t items = 1024, lines = 100;
  const std::string tail(40, '-');
  // The lanes of a sub-group make their records together.
  for (const std::string between :
       {"", "barrier(CLK_LOCAL_MEM_FENCE);", "out[i] = sub_group_reduce_add(n);"}) {
    std::istringstream text(printed(
        fmt::format(R"(for (int n = 0; n < {}; ++n) {{ printf("%d %d %s\n", i, n, "{}"); {} }})",
                    lines, tail, between),
        items));
    std::vector<size_t> next(items);
    std::string rest;
    for (size_t item = 0, line = 0; text >> item >> line >> rest;) {
      ASSERT_EQ(line, next.at(item)++) << between;
      ASSERT_EQ(rest, tail) << between;
    }
    EXPECT_EQ(next, std::vector(items, lines)) << between;
  }
}

TEST_P(Printf, TakesOneCallThatIsLargerThanTheBuffer) {
  if (!isCpu()) GTEST_SKIP() << "a card holds a launch's output until its end";
  std::vector<char> letters(bufferBytes() + 1000, 'w');
  letters.back() = 0;
  const Kernel kernel = buildKernel(
      R"(kernel void k(global char *s) { printf("<"); printf("%s|%.70000s", s, s); printf(">"); })");
  const std::string text = printedBy([&] { run(kernel, {{1}}, makeBuffer(letters)); });
  EXPECT_TRUE(text == fmt::format("<{}|{}>", letters.data(), std::string(70000, 'w')));
}

} // namespace
} // namespace weft::test
