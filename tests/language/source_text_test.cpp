// How source text and headers are found and read, and when the log names -cl-std.

#include "language_test.h"

#include <fstream>

namespace weft::test {
namespace {

using namespace std::literals;
namespace fs = std::filesystem;

/// Each test runs in a new working folder.
class SourceText : public LanguageTest {
protected:
  SourceText() {
    fs::remove_all(folder);
    fs::create_directory(folder);
    fs::current_path(folder);
  }
  ~SourceText() override {
    std::error_code ignored;
    fs::current_path(before, ignored);
  }

  static void save(const fs::path &file, const std::string &text) {
    fs::create_directories(fs::absolute(file).parent_path());
    std::ofstream(file, std::ios::binary) << text;
  }

  const fs::path before = fs::current_path(), folder = scratchFolder() / "working";
};
WEFT_ON_EVERY_DEVICE(SourceText);

/// For text whose characters all take one unit.
std::string encode(std::u32string_view text, size_t width, bool isBigEndian) {
  std::string bytes;
  for (const char32_t character : text)
    for (size_t index = 0; index < width; ++index)
      bytes += char(character >> 8 * (isBigEndian ? width - 1 - index : index));
  return bytes;
}

TEST_P(SourceText, AnApostropheInAnUnquotedPathIsALetter) {
  save("o'brien/a.h", "1");
  save("d'arcy's/b.h", "+ 20");
  save("x/'90s/c.h", "+ 300");
  save("x/a='b'/d.h", "+ 4000");
  save("kids'/e.h", "+ C");
  EXPECT_EQ(resultOf(storing("#include <a.h>\n#include <b.h>\n#include <c.h>\n"
                             "#include <d.h>\n#include <e.h>"),
                     "-I o'brien -Id'arcy's -I x/'90s -I  kids' -Ix/a='b' -D C='0'"),
            4321 + '0');
  EXPECT_EQ(resultOf(storing("#include <a.h>\n+ N"), "-I o'brien -D N=2"), 3);
}

TEST_P(SourceText, AQuotedPathIsReadAsAShellWould) {
  save("x/o'brien - home/a.h", "1");
  save("x/my headers/a.h", "2");
  const std::string source = storing("#include <a.h>");
  for (const char *options : {R"(-I "x/o'brien - home")", R"(-I 'x/o'"'"'brien - home')",
                              R"(-I'x/o'\''brien - home')", R"(-I x/o\'brien\ -\ home)"})
    EXPECT_EQ(resultOf(source, options), 1) << options;
  for (const char *options : {"-I 'x/my headers'", "-I x/'my headers'", "'-Ix/my headers'"})
    EXPECT_EQ(resultOf(source, options), 2) << options;
}

TEST_P(SourceText, TheWorkingFolderComesFirstForANameInQuotes) {
  const std::string quoted = storing("#include \"h.h\""),
                    options = "-I " + (folder / "inc").string();
  save("inc/h.h", "1");
  EXPECT_EQ(resultOf(quoted, options), 1);
  save("h.h", "2");
  EXPECT_EQ(resultOf(quoted, options), 2) << "the cache must notice the new header";
  EXPECT_EQ(resultOf(storing("#include <h.h>"), options), 1);
  save("other/h.h", "3");
  fs::current_path("other");
  EXPECT_EQ(resultOf(quoted, options), 3) << "and the new folder";
  fs::remove("h.h");
  EXPECT_EQ(resultOf(quoted, options), 1);
}

TEST_P(SourceText, AnEmbeddedHeaderComesBeforeTheWorkingFolder) {
  save("embedded.h", "1");
  EXPECT_EQ(resultOf(linked({compiled(storing("#include \"embedded.h\""), "", "2")})), 2);
}

TEST_P(SourceText, EachStringEndsAtItsNul) {
  const Program program = fromStrings({"#define N 3\n\0"s, "\0\0"s, storing("N") + "\0left over"s});
  EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_SOURCE),
            "#define N 3\n" + storing("N"));
  check(clBuildProgram(program, 1, &device, "-Werror", nullptr, nullptr));
  EXPECT_EQ(resultOf(program), 3);
  EXPECT_EQ(resultOf(linked({compiled(storing("#include \"embedded.h\""), "", "4\0 + 1"s)})), 4);
}

TEST_P(SourceText, InAWideEncodingIsRefusedInOneLine) {
  for (const std::u32string start :
       {U"", U"\uFEFF", U"// \u4E00\n", U"\uFEFF//\u4E00\u4E8C\n", U"//\u4E00\u4E8C\n"})
    for (const size_t width : {2, 4})
      for (const bool isBigEndian : {false, true}) {
        const std::string text = encode(start + U"kernel void run() {}\n", width, isBigEndian);
        SCOPED_TRACE(testing::PrintToString(text));
        const auto line = [&](const char *file) {
          return fmt::format("error: '{}' is in UTF-{}; save it as UTF-8\n", file, 8 * width);
        };
        EXPECT_EQ(refusalOf(fromStrings({text})), line("program.cl"));
        EXPECT_EQ(refusalOf(fromStrings({"#define N 1\n", text})), line("program.cl"));
        save("wide.h", text);
        EXPECT_EQ(refusalOf("#include \"wide.h\""), "fatal " + line("wide.h"));
        EXPECT_EQ(logThrownBy([&] { compiled("#include \"embedded.h\"", "", text); }),
                  "fatal " + line("embedded.h"));
      }
  EXPECT_CONTAINS(refusalOf("\xFF\xFEk"), "UTF-16") << "as strlen would cut it";
}

TEST_P(SourceText, ThatNeedsOpenClC3IsToldSo) {
  for (const std::string &source :
       {"global int counter;" + storing("counter"), storing("work_group_reduce_add(1)"),
        "int get(int *p) { return *p; }" + storing("get(out)"),
        storing("atomic_load((global atomic_int *)out)"), storing("ctz(*out)"),
        storing("({ static int n; n; })"),
        "#if __OPENCL_C_VERSION__ < 200\n#error too old\n#endif\n"s}) {
    EXPECT_CONTAINS(refusalOf(source), "needs OpenCL C 3.0; build it with -cl-std=CL3.0");
    EXPECT_CONTAINS(logThrownBy([&] { compiled(source, "-cl-std=CL1.1"); }), "-cl-std=CL3.0");
  }
  EXPECT_CONTAINS(refusalOf("global int counter;" + storing("misspelt")),
                  "some of these errors go away in OpenCL C 3.0, with -cl-std=CL3.0");
}

TEST_P(SourceText, ThatFailsForAnotherReasonIsNot) {
  for (const std::string &source :
       {storing("misspelt"), storing("work_group_reduce_odd(1)"), storing("1 +"),
        "int absent(void);" + storing("absent()"), "#include \"absent.h\""s,
        "kernel void run(global int *out) { local int *p = out; }"s,
        "kernel void run(read_only pipe int p) {}"s})
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "-cl-std", refusalOf(source)) << source;
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "-cl-std",
                      refusalOf(storing("misspelt"), "-cl-std=CL3.0"));
}

} // namespace
} // namespace weft::test
