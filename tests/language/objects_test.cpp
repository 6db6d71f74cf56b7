// Linking compiled objects.

#include "language_test.h"

#include <fstream>

namespace weft::test {
namespace {

using Objects = LanguageTest;
WEFT_ON_EVERY_DEVICE(Objects);

const std::string inlineForms[] = {
    "inline",
    "extern inline",
    "int twice(int); inline",
    "inline __attribute__((noinline))",
    "inline __attribute__((always_inline))",
    "inline __attribute__((gnu_inline))",
    "extern inline __attribute__((gnu_inline))",
};
const std::string twice = " int twice(int x) { return 2 * x; }\n";

TEST_P(Objects, MayCallAnInlineFunctionOfAnother) {
  const Program user = compiled("int twice(int);" + storing("twice(4)"));
  for (const std::string &form : inlineForms) {
    const Program own = compiled(form + twice);
    EXPECT_EQ(resultOf(linked({user, own})), 8) << form;
    EXPECT_EQ(resultOf(linked({linked({own}, "-create-library"), user})), 8) << form;
  }
}

TEST_P(Objects, MayEachDefineAnInlineFunctionThroughOneHeader) {
  const std::string include = "#include \"embedded.h\"\n";
  const Program third = compiled("int twice(int); int third(void) { return twice(100); }");
  for (const std::string &form : inlineForms)
    EXPECT_EQ(resultOf(linked({compiled(include + "int second(void), third(void);" +
                                            storing("twice(1) + second() + third()"),
                                        "", form + twice),
                               third,
                               compiled(include + "int second(void) { return twice(10); }",
                                        "-cl-opt-disable -g", form + twice)})),
              222)
        << form;
}

TEST_P(Objects, MayShareOverloadedInlineFunctions) {
  EXPECT_EQ(resultOf(linked(
                {compiled("__attribute__((overloadable)) int twice(int);" + storing("twice(4)")),
                 compiled("__attribute__((overloadable)) inline" + twice)})),
            8);
}

TEST_P(Objects, KeepTheirOwnInlineFunctionAndOthersPreferAPlainOne) {
  const Program first =
      compiled("inline int f(void) { return 1; } int first(void) { return f(); }");
  const Program second =
      compiled("inline int f(void) { return 20; } int second(void) { return f(); }");
  const Program plain = compiled("int f(void) { return 300; }");
  const Program user =
      compiled("int f(void), first(void), second(void);" + storing("f() + first() + second()"));
  EXPECT_EQ(resultOf(linked({first, second, plain, user})), 321);
  EXPECT_EQ(resultOf(linked({user, plain, second, first})), 321);
}

TEST_P(Objects, DoNotExportAStaticInlineFunction) {
  EXPECT_CONTAINS(logThrownBy([&] {
                    linked({compiled("int twice(int);" + storing("twice(4)")),
                            compiled("static inline" + twice)});
                  }),
                  "program.cl:2:1: error: function 'twice' is called but not defined");
}

TEST_P(Objects, FailToLinkAtTheLineOfWhatCannotRunIfItIsUsed) {
  const Program library = compiled("int fine(void) { return 1; }\n"
                                   "inline int clock(void) {\n"
                                   "  return __builtin_readcyclecounter();\n}");
  EXPECT_EQ(resultOf(linked({library, compiled("int fine(void);" + storing("fine()"))})), 1);
  EXPECT_CONTAINS(
      logThrownBy([&] { linked({library, compiled("int clock(void);" + storing("clock()"))}); }),
      "program.cl:3:10: error: function 'clock' uses a builtin of the compiler");
}

TEST_P(Objects, OfTheFirstReleaseStillLink) {
  std::ifstream file(WEFT_SOURCE_DIR "/tests/language/object.bin", std::ios::binary);
  const Program stored = fromBinary({std::istreambuf_iterator<char>(file), {}});
  const Program user =
      compiled(R"(
      int sign(int), stored(int);
      __attribute__((overloadable)) int max(int, int, int);
      inline int twice(int x) { return 0; }
      int supplied(int x) { return x + twice(x); })" +
               storing("stored(10) + sign(3) + max(1, 300, 2) + 1000 * sign(.5f)"));
  EXPECT_EQ(resultOf(linked({stored, user})), 1351);
  EXPECT_EQ(resultOf(linked({user, stored})), 1351);
}

} // namespace
} // namespace weft::test
