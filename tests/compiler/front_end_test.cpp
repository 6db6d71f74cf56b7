#include "support/device_test.h"
#include "weft/driver/features.h"

#include <fmt/core.h>

#include <algorithm>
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

TEST_P(FrontEnd, KeepsTheQuotesOfCharacterConstantsInMacros) {
  const std::string source = "kernel void run(global int *out) { *out = C; }";
  EXPECT_EQ(resultOf(source, "-D C='4'"), '4');
  EXPECT_EQ(resultOf(source, R"(-DC='\n'+' '+'\x41'+'"'+'\'')"), '\n' + ' ' + 'A' + '"' + '\'');
  EXPECT_EQ(resultOf(source, R"(-D C="'b' - 1")"), 'a');
  EXPECT_EQ(resultOf(source, R"(-D C=\'a\')"), 'a');
  EXPECT_EQ(resultOf(source, "'-D A=1 + 2' '-DC=A + B' -D B='(2 * 2)'"), 7);
}

TEST_P(FrontEnd, FindsHeadersInAFolderWithSpaces) {
  const auto folder = scratchFolder() / "my headers";
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "answer.h") << "#define ANSWER 42\n";
  EXPECT_EQ(resultOf("#include \"answer.h\"\nkernel void run(global int *out) { *out = ANSWER; }",
                     "-I \"" + folder.string() + "\""),
            42);
}

TEST_P(FrontEnd, NeedsNoWorkingDirectory) {
  const auto before = std::filesystem::current_path(), folder = scratchFolder() / "gone";
  std::filesystem::create_directory(folder);
  std::filesystem::current_path(folder);
  std::filesystem::remove(folder);
  EXPECT_EQ(resultOf("kernel void run(global int *out) { *out = 404; }"), 404);
  std::filesystem::current_path(before);
}

TEST_P(FrontEnd, ReadsSourceAsWindowsSavesIt) {
  EXPECT_EQ(resultOf("\xEF\xBB\xBF// caf\xE9\r\n#define TWICE(x) \\\r\n  (2 * (x))\r\n"
                     "kernel void run(global int *out) {\r\n  *out = TWICE(4);\r\n}\r\n"),
            8);
}

TEST_P(FrontEnd, SkipsAByteOrderMarkAfterAPreamble) {
  EXPECT_EQ(resultOf("#define N 4\n\xEF\xBB\xBFkernel void run(global int *out) { *out = N; }"), 4);
}

TEST_P(FrontEnd, OnlyWarnsOfLooseConversionsUnlessToldOtherwise) {
  const std::string source = R"(
    static three() { return 3; }
    kernel void run(global int *out) {
      global uint *sign = out;
      global float *other = out;
      size_t address = other;
      global int *again = address;
      *again = three();
    })";
  EXPECT_EQ(resultOf(source), 3);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "warning: incompatible pointer types",
                      buildLog(buildProgram(source)));
  EXPECT_EQ(buildLog(buildProgram(source, "-w")), "");
  expectFailure(source, "error: incompatible pointer types", "-Werror");
}

TEST_P(FrontEnd, CompilesOpenClC2AsVersion3AndSaysSo) {
  const std::string source =
      "int version = __OPENCL_C_VERSION__; void copy(int *p) { *p = version; }"
      "kernel void run(global int *out) { copy(out); }";
  EXPECT_EQ(resultOf(source, "-cl-std=CL2.0 -Werror"), 300);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "warning: OpenCL C 2.0 is not supported",
                      buildLog(buildProgram(source, "-cl-std=CL2.0")));
  EXPECT_EQ(buildLog(buildProgram(source, "-cl-std=CL2.0 -w")), "");
}

TEST_P(FrontEnd, TakesEveryStandardOption) {
  const std::string source = R"(
    #ifndef __FAST_RELAXED_MATH__
    #define __FAST_RELAXED_MATH__ 0
    #endif
    kernel void run(global int *out) {
      *out = 100 * __OPENCL_C_VERSION__ + 10 * sizeof 1.0 + __FAST_RELAXED_MATH__;
    })";
  EXPECT_EQ(resultOf(source,
                     "-cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt -g "
                     "-cl-opt-disable -cl-strict-aliasing -cl-uniform-work-group-size "
                     "-cl-no-subgroup-ifp -cl-mad-enable -cl-no-signed-zeros -Werror "
                     "-cl-unsafe-math-optimizations -cl-finite-math-only -cl-kernel-arg-info"),
            12080);
  EXPECT_EQ(resultOf(source, "-cl-std=CL1.1 -cl-single-precision-constant -cl-fast-relaxed-math"),
            11041);
}

TEST_P(FrontEnd, GivesRightProgramsTheirResultsUnderLoudPoison) {
  EXPECT_EQ(resultOf("kernel void run(global int *out) { *out = get_global_id(0) + 4; }",
                     "-weft-loud-poison"),
            4);
}

TEST_P(FrontEnd, TakesThePragmaOfEveryListedExtensionInEveryVersion) {
  std::string source;
  for (const auto &extension : info<std::vector<cl_name_version>>(
           clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
    source += fmt::format("#pragma OPENCL EXTENSION {} : enable\n", extension.name);
    if (!std::ranges::count(apiExtensions, extension.name, &Feature::name))
      source += fmt::format("#if !{}\n#error no macro\n#endif\n", extension.name);
  }
  source += "#pragma OPENCL EXTENSION all : disable\nkernel void run() {}\n";
  for (const std::string version : {"CL1.0", "CL1.1", "CL1.2", "CL3.0"})
    EXPECT_EQ(buildLog(buildProgram(source, "-Werror -cl-std=" + version)), "");
  expectFailure(source + "#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable",
                "cl_khr_mipmap_image", "-Werror -cl-std=CL3.0");
}

TEST_P(FrontEnd, DefinesNoMacroForWhatTheDeviceLacks) {
  std::string source;
  for (const char *name : {"__opencl_c_pipes", "__opencl_c_device_enqueue", "cl_khr_subgroups",
                           "cl_khr_mipmap_image", "cl_khr_kernel_clock", "cl_intel_planar_yuv",
                           "cl_amd_media_ops", "cles_khr_int64", "__EMBEDDED_PROFILE__"})
    source += fmt::format("#ifdef {}\n#error defined\n#endif\n", name);
  EXPECT_EQ(buildLog(buildProgram(source, "-cl-std=CL3.0")), "");
  EXPECT_EQ(buildLog(buildProgram(
                source + "#ifdef __opencl_c_generic_address_space\n#error too new\n#endif")),
            "");
}

TEST_P(FrontEnd, DefinesPlainInlineFunctions) {
  const std::string source =
      "inline int three() { return 3; } kernel void run(global int *out) { *out = three(); }";
  EXPECT_EQ(resultOf(source), 3);
  EXPECT_EQ(resultOf(source, "-cl-opt-disable"), 3);
}

TEST_P(FrontEnd, DefinesInlineKernelsAndInlineFunctionsThatForbidInlining) {
  EXPECT_EQ(resultOf("inline __attribute__((noinline)) int three() { return 3; }"
                     "inline kernel void run(global int *out) { *out = three(); }"),
            3);
}

TEST_P(FrontEnd, KeepsABuiltinBesideTheProgramsOverloadsOfIt) {
  EXPECT_EQ(resultOf(R"(
    typedef struct { int x, y; } pair;
    __attribute__((overloadable)) int max(pair p) { return max(p.x, p.y); }
    __attribute__((overloadable)) int min(int a, int b) { return 1000; }
    kernel void run(global int *out) {
      *out = max((pair){2, 3}) + max(10.0f, 20.0f) + min(1, 2) + min(100u, 200u);
    })"),
            1123);
}

TEST_P(FrontEnd, KeepsEventsInArraysAndAcrossBarriersWithoutOptimisation) {
  EXPECT_EQ(resultOf(R"(
    kernel void run(global int *out) {
      local int copies[4];
      int count = 3 + get_global_size(0);
      *out = 5;
      barrier(CLK_GLOBAL_MEM_FENCE);
      event_t events[4];
      for (int i = 0; i < count; ++i) events[i] = async_work_group_copy(copies + i, out, 1, 0);
      wait_group_events(count, events);
      event_t last = async_work_group_copy(copies, out, 0, count > 9 ? events[0] : events[1]);
      wait_group_events(1, &last);
      *out = copies[0] + copies[3];
    })",
                     "-cl-opt-disable"),
            10);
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
