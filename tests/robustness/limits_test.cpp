// Source that is meant to break a compiler, on both sides of each limit in docs/limits.md.

#include "robustness.h"

#include <fmt/core.h>

#include <malloc.h>
#include <sys/stat.h>

namespace weft::test {
namespace {

std::string times(int count, const std::string &text) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

/// `rule` for each {0} from 1 to `count`, with {1} for the number before.
std::string series(int count, const std::string &rule) {
  std::string all;
  for (int i = 1; i <= count; ++i) all += fmt::format(fmt::runtime(rule), i, i - 1);
  return all;
}

struct Source {
  std::string declarations, body;

  std::string text() const {
    return declarations + "\nkernel void k(global int *out, int x) {\n" + body + "\n}\n";
  }
};

Source expression(const std::string &text, const std::string &declarations = "") {
  return {declarations, "*out = " + text + ";"};
}

Source nestedCalls(int count, const std::string &macros, const std::string &innermost) {
  return {macros, times(count, "F(") + innermost + times(count, ")")};
}

/// Sources are made at need, since some have megabytes.
template <class Outcome> struct Case {
  const char *name;
  Source (*source)();
  Outcome outcome;
};

template <class Outcome>
class Limits : public CpuTest, public testing::WithParamInterface<Case<Outcome>> {};
const auto caseName = [](const auto &parameter) { return parameter.param.name; };

#define SOURCE(...) [] { return Source(__VA_ARGS__); }

constexpr auto tooDeep = "operators and statements are nested more than 25000 deep";
constexpr auto tooManyTokens = "expand to more than 16000000 tokens";
constexpr auto tooLargeABlock = "in the compiler, and the limit is 536870912";

const Case<const char *> refused[] = {
    {"Parentheses", SOURCE(expression(times(10'000, "(") + "x" + times(10'000, ")"))),
     "brackets are nested more than 2048 deep"},
    {"Braces", SOURCE({"", times(10'000, "{") + times(10'000, "}")}), "more than 2048 deep"},
    {"UnaryOperators", SOURCE(expression(times(50'000, "- ") + "x")), tooDeep},
    {"Casts", SOURCE(expression(times(50'000, "(int)") + "x")), tooDeep},
    {"CastsAndSigns", SOURCE(expression(times(50'000, "(int)-") + "x")), "nested"},
    {"Conditionals", SOURCE(expression(times(50'000, "x ? x + 1 : ") + "x")), tooDeep},
    {"Assignments", SOURCE(expression(times(50'000, "x = ") + "1")), tooDeep},
    {"ElseIfs", SOURCE({"", times(50'000, "if (x) {} else ") + ";"}), tooDeep},
    {"Sums", SOURCE(expression(times(1'000'000, "x + ") + "x")), tooDeep},
    {"SumsOfSums", SOURCE(expression("(x" + times(150'000, "+x") + ")" + times(150'000, "+x"))),
     tooDeep},
    {"Commas", SOURCE({"", times(1'000'000, "x++, ") + "x;"}), tooDeep},
    {"Dimensions", SOURCE({"", "int a" + times(10'000, "[1]") + ";"}), tooDeep},
    {"ParenthesesInADirective",
     SOURCE({"#if " + times(5'000'000, "(") + "1" + times(5'000'000, ")") + "\n#endif", ""}),
     "the source is nested too deeply"},
    {"MacrosThatDoubleAnExpression",
     SOURCE(expression("A60", "#define A0 x\n" + series(60, "#define A{0} A{1} + A{1}\n"))),
     tooDeep},
    {"MacrosThatDoubleNothing",
     SOURCE({"#define A0\n" + series(60, "#define A{0} A{1} A{1}\n"), "A60"}), tooManyTokens},
    {"MacrosThatDoubleAnArgument", SOURCE(nestedCalls(60, "#define F(a) a a", "x++;")),
     tooManyTokens},
    {"MacrosInTheirOwnArguments", SOURCE(nestedCalls(10'000, "#define F(a) a", "x++;")),
     tooManyTokens},
    {"MacrosThatDoubleAName", SOURCE(nestedCalls(60, "#define G(a) a##a\n#define F(a) G(a)", "y")),
     tooManyTokens},
    {"AFileThatIncludesItself", SOURCE({"#include <loop.h>", ""}), "#include nested too deeply"},
    {"FilesThatEachIncludeTheNextTwice", SOURCE({"#include <60.h>", ""}), tooManyTokens},
    {"AnIncludedPipe", SOURCE({"#include <pipe.h>", ""}), "pipe.h"},
    {"NestedStructs",
     SOURCE({"struct S0 { int a; };" + series(20'000, "struct S{0} {{ struct S{1} a; }};"), ""}),
     "types are nested more than 1024 deep"},
    {"NestedTypedefs", SOURCE({"typedef int T0;" + series(20'000, "typedef T{1} T{0}[1];"), ""}),
     "types are nested more than 1024 deep"},
    {"StructsThatDouble",
     SOURCE({"struct S0 { char a; };" + series(60, "struct S{0} {{ struct S{1} a, b; }};"), ""}),
     "more than 16000000 members"},
    {"AHugeIndexInAnInitialiser",
     SOURCE(expression("t[x]", "constant char t[] = {[1 << 30] = 1};")), tooLargeABlock},
    {"AHugeConstant", SOURCE(expression("t[x]", "constant char t[1 << 30] = {1};")),
     "constants have 1073741824 bytes, and the limit is 134217728"},
    {"AHugePrivateArray", SOURCE({"", "char t[1L << 60]; t[x] = 1; barrier(0); *out = t[0];"}),
     "more than 4294967296 bytes in a private variable"},
    {"AHugeLocalArray", SOURCE({"", "local char t[1L << 60]; t[x] = 1;"}),
     "and the limit is 4294967296"},
    {"AHugeArgument", SOURCE({"struct S { char a[1L << 33]; }; kernel void j(struct S s) {}", ""}),
     "huge 'byval' arguments"},
    {"AFunctionNamedAsOneOfLlvms", SOURCE(expression("f(x)", "int f(int) __asm__(\"llvm.trap\");")),
     "llvm.trap"},
    {"AHugeVector",
     SOURCE({"typedef int V __attribute__((ext_vector_type(65536)));", "*(global V *)out *= x;"}),
     "more than 1024 elements in a vector"},
    {"CallsThatDouble",
     SOURCE(expression("f99(x)", "int f0(int x) { barrier(0); return x * x + 1; }" +
                                     series(99, "int f{0}(int x) {{ return f{1}(f{1}(x)); }}"))),
     "operations once its calls are inlined"},
    {"AChainOfCalls",
     SOURCE(expression("f3000(x)", "int f0(int x) { return x; }" +
                                       series(3000, "int f{0}(int x) {{ return f{1}(x) + 1; }}"))),
     "more than 2048 levels of calls"},
    {"NestedLoops", SOURCE({"", times(1000, "for (int i = 0; i < x; ++i) ") + "++*out;"}),
     "more than 256 levels of loops"},
};

using PastALimit = Limits<const char *>;
INSTANTIATE_TEST_SUITE_P(, PastALimit, testing::ValuesIn(refused), caseName);

TEST_P(PastALimit, IsRefusedByName) {
  const std::filesystem::path &folder = scratchFolder();
  std::ofstream(folder / "loop.h") << times(2, "#include <loop.h>\n");
  std::ofstream(folder / "0.h") << "/*" << times(1000, "comment ") << "*/";
  for (int i = 1; i <= 60; ++i)
    std::ofstream(folder / fmt::format("{}.h", i))
        << times(2, fmt::format("#include <{}.h>\n", i - 1));
  mkfifo((folder / "pipe.h").c_str(), 0600);

  const Program program = makeProgram(GetParam().source().text());
  const std::string options = "-I '" + folder.string() + "'";
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr),
            CL_BUILD_PROGRAM_FAILURE);
  EXPECT_TRUE(contains(buildLog(program), GetParam().outcome));
  EXPECT_TRUE(adds(*this, 1));
}

/// With x = 3.
const Case<int> accepted[] = {
    {"Parentheses", SOURCE(expression(times(2000, "(") + "x" + times(2000, ")"))), 3},
    {"Casts", SOURCE(expression(times(3000, "(int)-") + "x")), 3},
    {"ASumOf50000", SOURCE(expression(times(50'000, "1 + ") + "x")), 50'003},
    {"AChainOf2000ElseIfs",
     SOURCE({"", series(2000, "if (x == {0}) *out = {0}" + times(100, "+1") + ";\nelse ") + ";"}),
     103},
    {"StatementsAndTablesOfAnyLength",
     SOURCE({"constant int t[] = {" + series(250'000, "-{0},") + "};",
             times(30'000, "if (0) {} ") + "*out = t[x];"}),
     -4},
    {"MacrosThatMakeAMillionTokens",
     SOURCE(
         {"#define A0 1,\n" + series(19, "#define A{0} A{1} A{1}\n") + "constant char t[] = {A19};",
          "*out = sizeof t;"}),
     1 << 19},
    {"AHintToUnrollAMillionTimes",
     SOURCE({"", "uint y = x;\n#pragma unroll 1000000\n"
                 "for (int i = 0; i < 1000000; ++i) y ^= y * 2 & 4; *out = y;"}),
     3},
};

using WithinTheLimits = Limits<int>;
INSTANTIATE_TEST_SUITE_P(, WithinTheLimits, testing::ValuesIn(accepted), caseName);

TEST_P(WithinTheLimits, GivesTheRightResult) {
  const Buffer out = allocate(sizeof(int));
  run(buildKernel(GetParam().source().text(), "-Werror"), {{1}}, out, 3);
  EXPECT_EQ(read<int>(out).front(), GetParam().outcome);
}

using Refusals = CpuTest;

TEST_F(Refusals, GiveBackTheirMemory) {
  const std::string source = expression(times(30'000, "x ? 1 : ") + "x").text();
  const auto heapAfter = [&](int builds) {
    for (int i = 0; i < builds; ++i) EXPECT_THROW(buildProgram(source), std::runtime_error);
    return mallinfo2().uordblks;
  };
  const size_t before = heapAfter(1);
  EXPECT_LT(heapAfter(10), before + (1 << 20));
}

using BuildLog = CpuTest;

TEST_F(BuildLog, ShowsTheFirst1000WarningsAndEveryError) {
  const Program program = makeProgram(Source{"", times(5000, "x + 1;\n") + "oops;"}.text());
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  const std::string log = buildLog(program);
  EXPECT_TRUE(contains(log, "program.cl:1002:3: warning"));
  EXPECT_FALSE(contains(log, "program.cl:1003:"));
  EXPECT_TRUE(contains(log, "'oops'"));
  EXPECT_TRUE(contains(log, "5000 warnings and 1 error"));
}

} // namespace
} // namespace weft::test
