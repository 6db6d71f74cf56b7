// The switches for the compiler's passes.

#include "shell.h"

#include <fmt/ranges.h>

#include <sstream>

namespace weft::tools {
namespace {

constexpr const char *scale = "kernel void run(global float *x) { x[get_global_id(0)] *= 3; }";

/// Those of one kind, from `--list-passes`.
std::vector<std::string> passesOf(const std::string &device, std::string_view wanted) {
  std::istringstream list(outputOf("weft compile --list-passes --device " + device));
  std::vector<std::string> names;
  for (std::string line; std::getline(list, line);)
    if (std::string name, kind; std::istringstream(line) >> name >> kind && kind == wanted)
      names.push_back(name);
  return names;
}

TEST(Passes, AreListedByStageInTheirOrder) {
  const std::string list = outputOf("weft compile --list-passes");
  EXPECT_LT(list.find("prepared:\n"), list.find("  inline "));
  EXPECT_LT(list.find("  inline "), list.find("vectorised:\n"));
  EXPECT_LT(list.find("vectorised:\n"), list.find("  widen "));
  EXPECT_EQ(std::ranges::count(passesOf("cpu", "optional"), "widen"), 1);
  EXPECT_EQ(std::ranges::count(passesOf("cpu", "required"), "inline"), 1);
  EXPECT_EQ(std::ranges::count(passesOf("cuda", "optional"), "ptx-optimise"), 1);
}

TEST(Passes, PrintTheIrAfterEachThatIsNamed) {
  save("a.cl", scale);
  const std::string text = outputOf(
      "weft compile --print-after plan-factor,widen --print-after pieces a.cl --arch avx2");
  const size_t planned = text.find("after plan-factor\n"), widened = text.find("after widen\n");
  ASSERT_NE(widened, std::string::npos);
  EXPECT_LT(text.find("after pieces, which does not apply to it\n"), planned);
  EXPECT_LT(text.find("fmul float", planned), widened);
  EXPECT_GT(text.find("fmul <8 x float>"), widened);
  EXPECT_TRUE(has(text, "fmul <8 x float>"));
  expectRefusal("weft compile a.cl --print-after widne", 2, "unknown pass 'widne'; the choices");
  expectRefusal("weft compile a.cl --print-after widen --device cuda", 2, "ptx-entry");
}

TEST(Passes, AreTimedOnStandardError) {
  save("a.cl", scale);
  const Outcome timed = shell("weft compile a.cl --time-passes --emit asm");
  EXPECT_EQ(timed.out, outputOf("weft compile a.cl --emit asm"));
  for (const char *part : {"Kernel 'run' takes ", "%  widen\n", "%  (code generator)\n"})
    EXPECT_TRUE(has(timed.err, part));
}

TEST(Passes, ThatAreOptionalCanAllBeDisabledTogether) {
  save("a.cl", scale);
  for (const char *device : {"cpu", "cuda"})
    EXPECT_TRUE(has(outputOf(fmt::format("WEFT_DISABLE_PASSES={} weft compile a.cl --device {}",
                                         fmt::join(passesOf(device, "optional"), ","), device)),
                    "run(x)"));
}

TEST(Passes, ThatAreDisabledShowInTheExplanation) {
  save("a.cl", scale);
  EXPECT_TRUE(has(outputOf("WEFT_DISABLE_PASSES=' Widen, simplify' weft explain a.cl"),
                  "because the pass 'widen' is disabled"));
}

TEST(Passes, RefuseANameThatIsUnknownOrRequired) {
  save("a.cl", scale);
  expectRefusal("WEFT_DISABLE_PASSES=widen,widne weft compile a.cl", 2,
                "names 'widne', which is no pass; the choices are: ");
  expectRefusal("WEFT_DISABLE_PASSES=inline weft compile a.cl --device cuda", 1,
                "names 'inline', which is required");
}

} // namespace
} // namespace weft::tools
