// Gives Weft's PTX to NVIDIA's assembler, which checks it as a driver would.

#include "bench/case.h"
#include "common/system.h"
#include "compile.h"
#include "differential/generator.h"
#include "runtime/shell.h"
#include "support/device_test.h"

#include <regex>

namespace weft::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> filesIn(const char *folder) {
  std::vector<fs::path> files(fs::directory_iterator(fs::path(WEFT_SOURCE_DIR) / folder), {});
  std::ranges::sort(files);
  return files;
}

class Assembler : public testing::Test {
protected:
  void SetUp() override {
    if (!fs::exists(WEFT_PTXAS)) GTEST_SKIP() << "ptxas, of the CUDA toolkit, is not installed";
  }

  static std::string ptxas(const std::string &arguments) {
    return outputOf(word(WEFT_PTXAS) + " " + arguments + " && echo succeeded");
  }

  /// Expects every kernel to assemble with no warning, and returns what ptxas says of them.
  static std::string assemble(const PtxJob &job) {
    const fs::path file = scratchFolder() / "kernel.ptx";
    std::string reports;
    for (const std::string &module : compileToPtx(job)) {
      tools::writeFile(file, module);
      const std::string report =
          ptxas(fmt::format("-v -Werror -arch {} {} -o /dev/null", job.architecture, word(file)));
      EXPECT_TRUE(report.ends_with("succeeded\n")) << job.options << "\n" << report;
      reports += report;
    }
    EXPECT_FALSE(reports.empty());
    return reports;
  }
};

/// The largest number that `pattern` captures in a report.
int largest(const std::string &report, const char *pattern) {
  const std::regex expression(pattern);
  int most = -1;
  for (std::sregex_iterator match(report.begin(), report.end(), expression), end; match != end;
       ++match)
    most = std::max(most, std::stoi((*match)[1]));
  return most;
}

/// It prints the table of docs/ptx.md.
TEST_F(Assembler, BenchmarkKernelsNeedNoStackAndFewRegisters) {
  fmt::print("| Case | sm_75 | sm_90 |\n|---|--:|--:|\n");
  for (const fs::path &file : filesIn("tools/bench/cases")) {
    SCOPED_TRACE(file);
    const tools::Case benchmark(file);
    std::string row = fmt::format("| {} |", file.stem().string());
    for (const char *architecture : {"sm_75", "sm_90"}) {
      const std::string report = assemble({benchmark.source, benchmark.options, architecture});
      const int registers = largest(report, "Used (\\d+) registers");
      EXPECT_EQ(largest(report, "(\\d+) bytes stack frame"), 0);
      EXPECT_LE(registers, 128); // half of what a thread can have
      row += fmt::format(" {} |", registers);
    }
    fmt::print("{}\n", row);
  }
}

TEST_F(Assembler, TakesRandomKernels) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    const std::string source = print(generate(seed, differential::Dialect::Gpu).program);
    assemble({source, seed % 4 ? "-w -cl-std=CL3.0" : "-w -cl-std=CL3.0 -cl-opt-disable", "sm_75",
              Variant{}});
    assemble({source, "-w -cl-std=CL3.0", "sm_90"});
  }
}

TEST_F(Assembler, TakesTheCodeForEveryArchitectureThatItKnows) {
  const std::string source = tools::readFile(WEFT_SOURCE_DIR "/tools/bench/cases/nbody.cl");
  const std::string help = ptxas("--help");
  for (const int number : {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121}) {
    const std::string name = fmt::format("sm_{}", number);
    if (help.find("'" + name + "'") != std::string::npos) assemble({source, "", name});
  }
}

TEST_F(Assembler, TakesKernelsWhoseNamesAreWordsOfPtx) {
  std::string source = "constant int table[2] = {1, 2};";
  for (const char *name :
       {"WARP_SZ", "_", "function_name", "inlined_at", "vprintf", "malloc", "ld", "mov", "ret",
        "bar", "entry", "tid", "sm_90", "r1", "a$b", "\u00e9t\u00e9"})
    source += fmt::format("kernel void {}(global int *p) {{ *p = table[*p]; }}", name);
  assemble({source});
}

TEST_F(Assembler, TakesLinesFromFilesOfAnyName) {
  assemble({R"(#line 7 "a \"b\" \\ \n é.cl"
               kernel void k(global float *p) { *p = tan(*p); })",
            "-g"});
}

class KernelFile : public Assembler, public testing::WithParamInterface<fs::path> {};

TEST_P(KernelFile, Assembles) {
  const std::string source = tools::readFile(GetParam());
  assemble({source, "-cl-std=CL3.0", "sm_75"});
  assemble({source, "-cl-std=CL3.0 -g -cl-fast-relaxed-math", "sm_90"});
  assemble({source, "-cl-std=CL3.0 -cl-opt-disable", "sm_90", Variant{}});
}

INSTANTIATE_TEST_SUITE_P(Assembler, KernelFile, testing::ValuesIn(filesIn("tests/ptx/kernels")),
                         [](const auto &test) { return test.param.stem().string(); });

} // namespace
} // namespace weft::test
