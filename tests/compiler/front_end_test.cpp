#include "support/device_test.h"

#include <fstream>

namespace weft::test {
namespace {

class FrontEnd : public DeviceTest {
protected:
  /// What a program with `kernel void run(global int *out)` writes.
  int resultOf(const std::string &source, const std::string &options = "") const {
    const Buffer out = allocate(sizeof(int));
    run(buildKernel(source, options), {{1}}, out);
    return read<int>(out).front();
  }

  void expectFailure(const std::string &source, const std::string &words,
                     const std::string &options = "",
                     cl_int code = CL_BUILD_PROGRAM_FAILURE) const {
    const Program program = makeProgram(source);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr), code);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, buildLog(program));
  }
};
WEFT_ON_EVERY_DEVICE(FrontEnd);

TEST_P(FrontEnd, PointsAtAnErrorWithLineAndCaret) {
  const std::string source = "kernel void run(global int *out) {\n  *out = absent;\n}";
  expectFailure(source, ":2:10: error: use of undeclared identifier 'absent'");
  expectFailure(source, "  *out = absent;\n      |          ^");
}

TEST_P(FrontEnd, NamesAnUndefinedFunction) {
  expectFailure("int absent(int); kernel void run(global int *out) { *out = absent(1); }",
                "function 'absent' is called but not defined");
}

TEST_P(FrontEnd, NamesARecursiveFunction) {
  expectFailure("int f(int n) { return n ? f(n - 1) : 0; }"
                "kernel void run(global int *out) { *out = f(*out); }",
                "function 'f' is recursive");
}

TEST_P(FrontEnd, RefusesBuiltinsOfClangThatNoDeviceHas) {
  expectFailure("kernel void run(global float *x) { *x = __builtin_sinf(*x); }",
                "__builtin_sin is not available");
  expectFailure("kernel void run(global int *n) { char *p = __builtin_alloca(*n); *n = p[*n]; }",
                "function 'run' allocates private memory at run time");
}

TEST_P(FrontEnd, RefusesInlineAssembly) {
  expectFailure("kernel void run() { __asm__(\"nop\"); }", "inline assembly");
}

TEST_P(FrontEnd, NamesAnOptionThatItDoesNotKnow) {
  expectFailure("kernel void run() {}", "'-load'", "-load evil.so", CL_INVALID_BUILD_OPTIONS);
  expectFailure("kernel void run() {}", "-D needs a value", "-D", CL_INVALID_BUILD_OPTIONS);
  expectFailure("kernel void run() {}", "CL9.9", "-cl-std=CL9.9", CL_INVALID_BUILD_OPTIONS);
}

TEST_P(FrontEnd, TakesMacrosWithParametersAndQuotes) {
  EXPECT_EQ(resultOf("kernel void run(global int *out) { *out = sizeof S(abc) + SUM * N; }",
                     "-D S(x)=#x -DSUM=\"(10 + 20)\" -D N=2"),
            64);
}

TEST_P(FrontEnd, FindsHeadersInAFolderWithSpaces) {
  const auto folder = scratchFolder() / "my headers";
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "answer.h") << "#define ANSWER 42\n";
  EXPECT_EQ(resultOf("#include \"answer.h\"\nkernel void run(global int *out) { *out = ANSWER; }",
                     "-I \"" + folder.string() + "\""),
            42);
}

TEST_P(FrontEnd, ReadsSourceAsWindowsSavesIt) {
  EXPECT_EQ(resultOf("\xEF\xBB\xBF// caf\xE9\r\n#define TWICE(x) \\\r\n  (2 * (x))\r\n"
                     "kernel void run(global int *out) {\r\n  *out = TWICE(4);\r\n}\r\n"),
            8);
}

TEST_P(FrontEnd, DefinesPlainInlineFunctions) {
  const std::string source =
      "inline int three() { return 3; } kernel void run(global int *out) { *out = three(); }";
  EXPECT_EQ(resultOf(source), 3);
  EXPECT_EQ(resultOf(source, "-cl-opt-disable"), 3);
}

TEST_P(FrontEnd, KeepsUsersNamesApartFromItsOwn) {
  EXPECT_EQ(resultOf(R"(
    constant int weft_scratch_bytes[2] = {5, 6};
    int memset(int x) { return x + 1; }
    kernel void weft_run_groups(global int *out) {
      *out = memset(weft_scratch_bytes[get_global_id(0)]);
    })"),
            6);
}

} // namespace
} // namespace weft::test
