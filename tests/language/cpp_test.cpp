// C++ for OpenCL.

#include "language_test.h"

namespace weft::test {
namespace {

using Cpp = LanguageTest;
WEFT_ON_EVERY_DEVICE(Cpp);

constexpr const char *latest = "-cl-std=CLC++2021";

TEST_P(Cpp, HasBothVersions) {
  EXPECT_EQ(resultOf(storing("__OPENCL_CPP_VERSION__"), "-cl-std=CLC++"), 100);
  EXPECT_EQ(resultOf(storing("__OPENCL_CPP_VERSION__"), latest), 202100);
  const Program program = makeProgram(storing("1"));
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-cl-std=CLC++17", nullptr, nullptr),
            CL_INVALID_BUILD_OPTIONS);
  EXPECT_CONTAINS(buildLog(program), "CLC++ or CLC++2021");
}

TEST_P(Cpp, HasClassesTemplatesAndLambdas) {
  const std::string source = R"(
    namespace shapes {
      template <class T, int N> struct Row {
        T values[N];
        T &operator[](int i) { return values[i]; }
      };
      struct Counted {
        int &count;
        explicit Counted(int &count) : count(count) { count += 1; }
        ~Counted() { count *= 10; }
      };
    }
    template <class F> constexpr auto twice(F f, int x) { return f(f(x)); }
    kernel void run(global int *out) {
      local shapes::Row<int, 4> shared;
      int count = 1;
      { shapes::Counted scope(count); }
      shared[2] = count;
      barrier(CLK_LOCAL_MEM_FENCE);
      auto add = [&](int x) { return x + shared[2]; };
      *out = twice(add, max(2, *out));
    })";
  for (const char *version : {"-cl-std=CLC++", latest, "-cl-std=CLC++2021 -g -cl-opt-disable"})
    EXPECT_EQ(resultOf(source, version), 42) << version;
}

TEST_P(Cpp, OverloadsTheBuiltInsForAProgramsOwnTypes) {
  EXPECT_EQ(resultOf(R"(
    struct Dual { float value, slope; };
    inline Dual sqrt(Dual x) { return {sqrt(x.value), x.slope / (2 * sqrt(x.value))}; }
    template <class T> T root(T x) { return sqrt(x); }
    struct Path { int length() const { return 100; } };
    int step = 1000;
    kernel void run(global int *out) {
      *out = round(root(Dual{4, 12}).slope + root(16.0f) + length((float2)(30, 40))) +
             Path().length() + (step);
    })",
                     latest),
            3 + 4 + 50 + 100 + 1000);
}

TEST_P(Cpp, LetsAProgramTakeTheNameOfABuiltIn) {
  EXPECT_EQ(resultOf(R"(
    namespace maths { using ::sqrt; }
    struct Walk { int length() { return 1; } int all() { return 2; } };
    int length = 10, total;
    enum { none, all };
    int rotate(int a, int b) { return total += a + b; }
    template <class T> T step(T a, T b) { return a + b; }
    static bool isnan(float) { return true; }
    kernel void run(global int *out) {
      rotate(100, 100);
      rotate(100, 100);
      *out = total + length + all + isnan(0.0f) + (::max)(1000, 0) + (int)maths::sqrt(4.0f) +
             rotate(1u, 12u) + step(1e4f, 1e4f);
    })",
                     latest),
            400 + 10 + 1 + 1 + 1000 + 2 + 4096 + 20000);
  const Program own = compiled("inline float mix(float, float, float) { return 70; }"
                               "extern \"C\" int own() { return mix(0.0f, 0.0f, 0.0f); }",
                               latest);
  const Program user = compiled("int own(void);" + storing("own() + mix(0.0f, 10.0f, 0.5f)"));
  EXPECT_EQ(resultOf(linked({own, user})), 75);
}

TEST_P(Cpp, NeedsNoSupportLibrary) {
  EXPECT_EQ(resultOf(R"(
    struct Base { int n = 3; };
    struct Derived : virtual Base {};
    int forgets(global int *out) { out[1] = 10; }
    extern "C" { inline kernel void (run)(global int *out) {
      static const float roots[2] = {sqrt(16.0f), 0};
      forgets(out);
      *out = out[1] + roots[0] + Derived().n;
    } })",
                     latest),
            17);
}

constexpr const char *constructed = R"(
  struct Squares {
    int values[8];
    Squares(int first) { for (int i = 0; i < 8; ++i) values[i] = (first + i) * (first + i); }
    ~Squares() { values[0] = 0; }
  };
  Squares low(0);
  const Squares high(low.values[3]);
  kernel void run(global int *out) { *out = high.values[1] + low.values[2]++; })";

TEST_P(Cpp, ConstructsItsVariablesOnceBeforeTheFirstKernel) {
  for (const char *options : {latest, "-cl-std=CLC++ -g"}) {
    const Program program = built(makeProgram(constructed), options);
    EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "run");
    EXPECT_EQ(resultOf(program), 104);
    EXPECT_EQ(resultOf(program), 105);

    std::string binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 0);
    char *start = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
    EXPECT_EQ(resultOf(built(fromBinary(binary))), 104);
  }
}

TEST_P(Cpp, ConstructsTheVariablesOfEachLinkedObject) {
  const std::string type = "struct Tens { int n; Tens(int n) : n(10 * n) {} };\n";
  const Program first = compiled(type + "Tens a(4);", latest);
  const Program second =
      compiled(type + "extern Tens a; Tens b(20);" + storing("a.n + b.n"), latest);
  EXPECT_EQ(resultOf(linked({first, second})), 240);
}

TEST_P(Cpp, RefusesWhatTheLanguageLeavesOut) {
  EXPECT_CONTAINS(refusalOf("constant float r = sqrt(16.0f);" + storing("r"), latest),
                  "variable 'r' is `constant`, but has no value before a kernel runs");
  EXPECT_CONTAINS(refusalOf("struct S { virtual void f(); };", latest), "virtual functions");
  EXPECT_CONTAINS(
      refusalOf("int f(int n) { return n ? f(n - 1) : 0; }" + storing("f(*out)"), latest),
      "function 'f(int)' is recursive");
  EXPECT_CONTAINS(
      refusalOf("template <int N> int f() { return f<N + 1>(); }" + storing("f<0>()"), latest),
      "exceeded maximum depth");
}

} // namespace
} // namespace weft::test
