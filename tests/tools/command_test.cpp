// The `weft` command, run from a shell in a scratch folder.

#include "shell.h"
#include "weft/support/settings.h"

#include <nlohmann/json.hpp>

namespace weft::tools {
namespace {

using nlohmann::json;

constexpr const char *twoKernels = R"(
kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }
__attribute__((reqd_work_group_size(8, 2, 1))) kernel void clear(global int *n) { *n = 0; }
)";

constexpr const char *squares = R"(//@ global 256
//@ local 32
//@ inout int 256 1 100
//@ scratch int 32
//@ value int 3
kernel void run(global int *x, local int *tile, int add) {
  tile[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = tile[31 - get_local_id(0)] * tile[0] + add;
})";

TEST(Command, EveryHelpPageHasAnExample) {
  for (const char *command : {"", "devices", "compile", "bench", "run"})
    EXPECT_TRUE(has(outputOf(fmt::format("weft {} --help", command)), "Example"));
  EXPECT_EQ(outputOf("weft --version"), "Weft " WEFT_VERSION "\n");
}

TEST(Command, MisuseHasStatusTwo) {
  expectRefusal("weft", 2, "devices");
  expectRefusal("weft fly", 2, "fly");
  expectRefusal("weft bench --rounds 0", 2, "--rounds");
}

TEST(Command, OutputThatCannotBeWrittenIsAFailure) {
  expectRefusal("weft devices >/dev/full", 1, "cannot write");
}

TEST(Command, AnInstalledTreeWorksAfterItIsMoved) {
  save("a.cl", twoKernels);
  outputOf(R"("$CMAKE" --install "$BUILD" --prefix first && mv first 'new place')");
  EXPECT_TRUE(has(outputOf("'new place/bin/weft' compile a.cl"), "scale"));
  const json report =
      json::parse(outputOf("'new place/bin/weft' bench --quick --json --only scan"));
  EXPECT_TRUE(has(report["runtimes"][0]["library"], "new place/lib/libweft.so"));
}

TEST(DevicesCommand, ShowsTheCpuAndEverySetting) {
  const std::string text = outputOf("WEFT_DEVICES=cpu weft devices");
  EXPECT_TRUE(has(text, "cpu:0"));
  for (const settings::Setting &setting : settings::all) EXPECT_TRUE(has(text, setting.name));
}

TEST(DevicesCommand, JsonFollowsTheSettings) {
  const json report = json::parse(outputOf(
      R"(WEFT_DEVICES=cpu WEFT_CPU_THREADS=3 WEFT_CACHE_DIR='a "b"\' weft devices --json)"));
  EXPECT_EQ(report["devices"][0]["compute_units"], 3);
  EXPECT_EQ(report["settings"]["WEFT_CACHE_DIR"]["value"], R"(a "b"\)");
}

TEST(DevicesCommand, ShowsAnIgnoredValueAsANoteAndNotAsASetting) {
  const json report = json::parse(
      outputOf("WEFT_DEVICES=cpu WEFT_CHECK=maybe WEFT_STATS='no ' weft devices --json"));
  EXPECT_EQ(report["notes"][0], "WEFT_CHECK is 'maybe', which is ignored; it must be on or off");
  EXPECT_TRUE(report["settings"]["WEFT_CHECK"]["value"].is_null());
  EXPECT_EQ(report["settings"]["WEFT_STATS"]["value"], "no");
}

TEST(CompileCommand, TakesNamesInAnyCaseAndPathsFromHome) {
  save("home/a.cl", twoKernels);
  outputOf(
      "HOME=home weft compile '~/a.cl' --device 'CPU ' --arch AVX2 --emit asm --output='~/a.s'");
  EXPECT_TRUE(has(outputOf("cat home/a.s"), "ymm"));
}

TEST(DevicesCommand, SaysWhyThereIsNoDevice) {
  const Outcome outcome = shell("WEFT_DEVICES=abacus weft devices --json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(json::parse(outcome.out)["notes"].dump(), "abacus"));
}

TEST(CompileCommand, ListsTheKernelsOfAFileOrOfStandardInput) {
  save("a.cl", twoKernels);
  EXPECT_EQ(outputOf("weft compile a.cl"), "scale(x, by)\nclear(n), local size 8,2,1\n");
  EXPECT_EQ(outputOf("weft compile --kernel scale - <a.cl"), "scale(x, by)\n");
}

TEST(CompileCommand, AnErrorHasItsFileLineAndCaret) {
  save("my kernels/bad.cl", "kernel void f(global int *x) {\n  *x = y;\n}\n");
  expectRefusal("weft compile 'my kernels/bad.cl'", 1, "my kernels/bad.cl:2:8: error");
  expectRefusal("weft compile 'my kernels/bad.cl'", 1, "^");
}

TEST(CompileCommand, MacrosAndFoldersReachTheCompilerAsTheyAreWritten) {
  save("my headers/far.h", "#define FAR 1");
  save("source/near.h", "#define NEAR 1");
  save("source/a.cl",
       "#include \"near.h\"\n#include <far.h>\n"
       "_Static_assert(sizeof(TEXT) == 4 && SUM == 3 && NEAR && FAR && MORE, \"\");\n"
       "kernel void f() {}");
  EXPECT_EQ(outputOf(R"(weft compile -I 'my headers' -D 'TEXT="a b"' -DSUM='1 + 2' source/a.cl )"
                     R"(--options '-cl-mad-enable -D MORE')"),
            "f()\n");
}

TEST(CompileCommand, EmitsEveryStage) {
  save("a.cl", twoKernels);
  const std::vector<std::string> lines = linesOf(outputOf("weft compile --list-stages"));
  ASSERT_GE(lines.size(), 2U);
  for (const std::string &line : lines) {
    const std::string stage = line.substr(0, line.find(' '));
    EXPECT_TRUE(has(outputOf("weft compile a.cl --kernel scale --emit " + stage), "mul")) << stage;
  }
}

TEST(CompileCommand, EmitsAssemblyForAnyArchitecture) {
  save("a.cl", twoKernels);
  const std::string command = "weft compile a.cl --kernel scale --local-size 64 --emit asm ";
  EXPECT_TRUE(has(outputOf(command + "--arch neon"), "fmul"));
  EXPECT_EQ(outputOf(command + "--arch avx2 -o a.s"), "");
  EXPECT_TRUE(has(outputOf("cat a.s"), "vmul"));
}

TEST(CompileCommand, ShowsNeighbouringPixelsMovingAsOneVector) {
  save("a.cl", R"(kernel void copy(write_only image2d_t to, image2d_t from, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, sampler, convert_float2(at) + 0.5f));
  })");
  const std::string code = outputOf("weft compile a.cl --arch avx2 --emit vectorised");
  EXPECT_TRUE(has(code, "load <8 x i32>"));
  EXPECT_TRUE(has(code, "store <8 x i32>"));
}

TEST(CompileCommand, RefusesWhatItCannotUseAndNamesTheChoices) {
  save("a.cl", twoKernels);
  expectRefusal("weft compile absent.cl", 2, "cannot read absent.cl");
  expectRefusal("weft compile .", 2, "cannot read .");
  expectRefusal("weft compile a.cl --kernel shift", 2, "scale, clear");
  expectRefusal("weft compile a.cl --emit poem", 2, "asm");
  expectRefusal("weft compile a.cl --device abacus", 2, "cpu");
  expectRefusal("weft compile a.cl --arch z80", 2, "avx2");
  expectRefusal("weft compile a.cl --local-size 16", 2, "8,2,1");
  expectRefusal("weft compile a.cl --local-size 8,0", 2, "--local-size");
  expectRefusal("weft compile a.cl --options -cl-nonsense", 2, "-cl-nonsense");
  expectRefusal("weft compile a.cl --emit asm -o ./a.cl", 2, "overwrite");
}

TEST(BenchCommand, ChecksOneRuntimeAgainstItsUnoptimisedBuild) {
  save("my cases/squares.cl", squares);
  const std::string text = outputOf("weft bench --quick --cases 'my cases'");
  EXPECT_TRUE(has(text, "squares"));
  EXPECT_TRUE(has(text, "0 wrong and 0 failed of 1, checked against -cl-opt-disable"));
}

TEST(BenchCommand, TheLeadIsTheBestOtherTimeOverTheFirst) {
  save("squares.cl", squares);
  save("vendors/a.icd", "absent.so\n");
  save("vendors/b.icd", WEFT_BUILD_DIR "/lib/libweft.so\r\n");
  const json report = json::parse(outputOf(
      "weft bench weft folder=vendors file=vendors/b.icd --quick --json --cases squares.cl"));
  for (const json &runtime : report["runtimes"]) EXPECT_EQ(runtime["platform"], "Weft");
  const json &run = report["cases"][0]["run_ms"];
  const std::map<std::string, double> times = run["times"];
  const double lead = std::min(times.at("folder"), times.at("file")) / times.at("weft");
  EXPECT_DOUBLE_EQ(run["lead"], lead);
  EXPECT_NEAR(report["summary"]["run_lead"], lead, 1e-9);
}

TEST(BenchCommand, DrawsTheLeadsWithNamesAsText) {
  save("a<b&c.cl", squares);
  const std::string chart = outputOf("weft bench weft weft:cpu --quick --cases 'a<b&c.cl' "
                                     "--chart leads.svg >/dev/null && cat leads.svg");
  EXPECT_TRUE(has(chart, ">a&#60;b&#38;c</text>"));
  EXPECT_TRUE(chart.ends_with("</svg>\n"));
  expectRefusal("weft bench --chart leads.svg", 2, "second runtime");
}

TEST(BenchCommand, GoesOnAfterACaseThatFailsOrIsWrong) {
  const std::string head = "//@ global 1\n//@ out float 1\nkernel void run(global float *x) ";
  save("mixed/broken.cl", head + "{ *x = y; }");
  save("mixed/endless.cl", head + "{ while (*(volatile global int *)x == 0); }");
  save("mixed/nan.cl", head + "{ *x = NAN; }");
  save("mixed/sound.cl", head + "{ *x = 1; }");
  const Outcome outcome = shell("weft bench --quick --json --timeout 5 --cases mixed");
  EXPECT_EQ(outcome.status, 1);
  const json cases = json::parse(outcome.out)["cases"];
  EXPECT_TRUE(has(cases[0]["failures"].dump(), "undeclared identifier"));
  EXPECT_TRUE(has(cases[1]["failures"].dump(), "more than 5 s"));
  EXPECT_TRUE(has(cases[2]["differences"].dump(), "NaN"));
  EXPECT_TRUE(cases[3]["failures"].empty() && cases[3]["differences"].empty());
}

TEST(BenchCommand, MeasuresLaunchesAndLeavesNoFiles) {
  const json launch = json::parse(outputOf(
      "mkdir empty; TMPDIR=empty weft bench --launch --quick --json && rmdir empty"))["launch"];
  for (const char *key : {"first_result_ms", "cached_first_result_ms", "round_trip_us",
                          "round_trip_16k_us", "batched_launch_us", "read_word_us"})
    EXPECT_GT(launch.at(key)["times"]["weft"], 0) << key;
}

TEST(BenchCommand, RefusesRuntimesAndCasesThatDoNotExist) {
  expectRefusal("weft bench other=absent.so", 2, "absent.so");
  expectRefusal("weft bench abacus", 2, "weft (Weft)");
  expectRefusal("weft bench weft weft", 2, "two runtimes");
  expectRefusal("weft bench --only '^$'", 2, "no .cl file");
  expectRefusal("weft bench --only '('", 2, "regular expression");
}

} // namespace
} // namespace weft::tools
