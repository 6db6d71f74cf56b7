#include "api/api_test.h"
#include "shell.h"
#include "weft/support/settings.h"

#include <fmt/core.h>

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace weft::test {
namespace {

namespace fs = std::filesystem;

/// The probe's output on the tree that has the remote driver too, with only `variables` set.
std::string probe(const std::string &variables) {
  return outputOf(fmt::format("env -i LD_LIBRARY_PATH={} {} {}", word(WEFT_REMOTE_TREE), variables,
                              word(WEFT_PROBE)));
}

std::string devicesOf(const std::string &setting) {
  std::istringstream lines(probe("WEFT_DEVICES=" + word(setting)));
  std::string names;
  for (std::string line; std::getline(lines, line);)
    if (line.ends_with("result=42")) names += line.substr(0, line.find(' ') + 1);
  return names;
}

TEST(Settings, AreAllInTheManualAsTheTableHasThem) {
  std::string expected, documented;
  for (const settings::Setting &setting : settings::all)
    expected +=
        fmt::format("| `{}` | {} | {} |\n", setting.name, setting.description, setting.whenUnset);
  std::ifstream manual(WEFT_SOURCE_DIR "/docs/settings.md");
  for (std::string line; std::getline(manual, line);)
    if (line.starts_with("| `WEFT_")) documented += line + '\n';
  EXPECT_EQ(documented, expected);
}

TEST(PoclSettings, AreAllInTheManualAsTheTableHasThem) {
  std::string expected, documented;
  for (const settings::pocl::Alias &alias : settings::pocl::aliases) {
    expected += fmt::format("| `{}` | `{}` | {} |\n", alias.name, alias.setting, alias.description);
    EXPECT_EQ(std::ranges::count(settings::all, alias.setting, &settings::Setting::name), 1);
  }
  std::ifstream manual(WEFT_SOURCE_DIR "/docs/settings.md");
  for (std::string line; std::getline(manual, line);)
    if (line.starts_with("| `POCL_")) documented += line + '\n';
  EXPECT_EQ(documented, expected);
}

TEST(Settings, TakeTheUsualWordsForOnAndOff) {
  for (const settings::Switch &setting : {settings::check, settings::cache, settings::stats}) {
    const auto isOnWith = [&](const char *text) {
      setenv(setting.name, text, 1);
      return setting.isOn();
    };
    for (const char *on : {"1", "on", "ON", "yes", "Y", "True", "enabled", " 1", "\ttrue\r"})
      EXPECT_TRUE(isOnWith(on)) << on;
    for (const char *off : {"0", "off", "Off", "no", "n", "FALSE", "disable", "0 ", "no\r\n"})
      EXPECT_FALSE(isOnWith(off)) << off;
    for (const char *other : {"", " ", "2", "maybe", "o n", "offf"})
      EXPECT_EQ(isOnWith(other), setting.isOnWhenUnset) << other;
    unsetenv(setting.name);
  }
}

TEST(Settings, TakeSizesWithTheUsualUnits) {
  const std::pair<std::string_view, uint64_t> sizes[] = {{"0", 0},
                                                         {"off", 0},
                                                         {"1", 1},
                                                         {"1000 B", 1000},
                                                         {"2k", 2048},
                                                         {"3KB", 3072},
                                                         {"512 MiB", 1 << 29},
                                                         {"1GB", 1 << 30},
                                                         {"1.5g", 3 << 29},
                                                         {".5 Gb", 1 << 29},
                                                         {"2T", uint64_t{1} << 41}};
  for (const auto &[text, bytes] : sizes) EXPECT_EQ(settings::parseSize(text), bytes) << text;
  for (const char *other :
       {"on", "G", "-1", "1.5", "1e3", "1 GG", "1iB", "1 G B", "inf", "nan", "0x10", "16777216T"})
    EXPECT_EQ(settings::parseSize(other), std::nullopt) << other;
}

TEST(Settings, ReportEveryValueThatTheyIgnore) {
  const std::pair<std::string, std::string> mistakes[] = {{"WEFT_DEVICES", ","},
                                                          {"WEFT_CPU_THREADS", "many"},
                                                          {"WEFT_CPU_ISA", "mmx"},
                                                          {"WEFT_LOG", "loud"},
                                                          {"WEFT_CACHE_DIR", "~/no home"},
                                                          {"WEFT_CACHE_SIZE", "big"},
                                                          {"WEFT_CACHE", "maybe"},
                                                          {"WEFT_CHECK", "2"},
                                                          {"WEFT_EXPLAIN", "why"},
                                                          {"WEFT_TRACE", "~/no home"},
                                                          {"WEFT_STATS", "all"}};
  std::string variables = "POCL_DEVICES=cpu POCL_CPU_MAX_CU_COUNT=5";
  for (const auto &[name, value] : mistakes) variables += fmt::format(" {}='{} '", name, value);
  const std::string output = probe(variables);
  for (const auto &[name, value] : mistakes)
    EXPECT_TRUE(contains(output, fmt::format("{} is '{}', which is ignored; ", name, value)));
  EXPECT_TRUE(contains(output, "\ncpu:0 threads=5 "));
  EXPECT_TRUE(output.ends_with("result=42\n")) << "there is no log and no table of times";
}

TEST(Settings, WriteATimelineOnlyIfItIsWanted) {
  const fs::path folder = scratchFolder() / "timelines";
  fs::create_directory(folder);
  fs::current_path(folder);
  const auto traceTo = [&](const std::string &value) {
    probe(
        fmt::format("WEFT_DEVICES=cpu WEFT_CACHE=0 HOME={} WEFT_TRACE='{}'", word(folder), value));
  };
  for (const std::string off : {"0", "off", " "}) traceTo(off);
  EXPECT_TRUE(fs::is_empty(folder));
  traceTo("on");
  traceTo("~/my trace.json\r");
  EXPECT_TRUE(fs::exists(folder / "weft-trace.json"));
  EXPECT_TRUE(fs::exists(folder / "my trace.json"));
}

TEST(PoclSettings, ApplyWhileWeftsOwnAreUnset) {
  const std::pair<std::string, std::string> cases[] = {
      {"POCL_DEVICES=cpu POCL_CPU_MAX_CU_COUNT=5", "cpu:0 threads=5 "},
      {"POCL_DEVICES=Pthread POCL_MAX_PTHREAD_COUNT=6", "cpu:0 threads=6 "},
      {"POCL_DEVICES=basic POCL_CPU_MAX_CU_COUNT=5", "cpu:0 threads=1 "},
      {"POCL_DEVICES=cpu-minimal", "cpu:0 threads=1 "},
      {"POCL_DEVICES='basic cpu' POCL_CPU_MAX_CU_COUNT=5", "cpu:0 threads=5 "},
      {"POCL_DEVICES=basic POCL_CPU_MAX_CU_COUNT=5 WEFT_CPU_THREADS=3", "cpu:0 threads=3 "},
      {"POCL_DEVICES=basic POCL_CPU_MAX_CU_COUNT=5 WEFT_DEVICES=cpu", "cpu:0 threads=5 "},
      {"POCL_DEVICES=' basic\r' WEFT_DEVICES=' '", "cpu:0 threads=1 "},
      {"POCL_DEVICES=cpu POCL_CPU_MAX_CU_COUNT=' 5\r'", "cpu:0 threads=5 "},
      {"POCL_DEVICES=cpu WEFT_DEVICES=remote:1", "remote:1 "},
      {"POCL_DEVICES=level0", "POCL_DEVICES names the unknown device 'level0'"},
      {"POCL_DEVICES=cpu POCL_CPU_MAX_CU_COUNT=x",
       "POCL_CPU_MAX_CU_COUNT is 'x', which is ignored"},
      {"POCL_DEVICES=cpu POCL_KERNEL_CACHE=7", "POCL_KERNEL_CACHE is '7', which is ignored"},
  };
  for (const auto &[variables, start] : cases) {
    const std::string output = probe(variables);
    EXPECT_TRUE(output.starts_with(start)) << variables << '\n' << output;
    EXPECT_FALSE(contains(output, "remote:0")) << variables;
  }
}

TEST(PoclSettings, NameACardWithEachWord) {
  EXPECT_EQ(settings::pocl::deviceNames(" CUDA pthread\tcuda"), "cuda:0 cpu cuda:1");
}

TEST(Settings, AddBuildOptions) {
  // With this macro, the probe's kernel leaves the last 6 as it is.
  const std::string macro = "'-Dget_global_id(d)=0'";
  EXPECT_TRUE(contains(probe("WEFT_DEVICES=cpu WEFT_BUILD_OPTIONS=" + macro), "result=6\n"));
  const std::string pocls = "WEFT_DEVICES=cpu POCL_EXTRA_BUILD_FLAGS=" + macro;
  EXPECT_TRUE(contains(probe(pocls), "result=6\n"));
  EXPECT_TRUE(contains(probe(pocls + " WEFT_BUILD_OPTIONS=-w"), "result=42\n"));
  EXPECT_TRUE(contains(probe("WEFT_BUILD_OPTIONS=-fly"), "unknown build option '-fly'"));
}

TEST(Settings, DisablePassesWhateverTheCacheHolds) {
  const fs::path folder = scratchFolder() / "shared cache";
  const std::string traced =
      fmt::format("WEFT_DEVICES=cpu WEFT_EXPLAIN=launch WEFT_CACHE_DIR={} ", word(folder));
  EXPECT_TRUE(contains(probe(traced), "work-items at once"));
  const auto entries = [&] {
    const fs::recursive_directory_iterator cache(folder);
    return std::distance(begin(cache), end(cache));
  };
  const auto before = entries();
  const std::string output = probe(traced + "WEFT_DISABLE_PASSES=widen");
  EXPECT_TRUE(contains(output, "because the pass 'widen' is disabled"));
  EXPECT_TRUE(contains(output, "result=42\n"));
  EXPECT_GT(entries(), before);
  EXPECT_TRUE(contains(probe("WEFT_DISABLE_PASSES=wide"), "'wide', which is no pass; the choices"));
}

TEST(Settings, TurnTheCacheOff) {
  const fs::path folder = scratchFolder() / "unused";
  for (const auto &[variables, used] : {std::pair{"WEFT_CACHE=0", false},
                                        {"WEFT_CACHE='False\r'", false},
                                        {"POCL_KERNEL_CACHE=0", false},
                                        {"POCL_KERNEL_CACHE=no WEFT_CACHE=maybe", false},
                                        {"POCL_KERNEL_CACHE=0 WEFT_CACHE=1", true}}) {
    EXPECT_TRUE(
        contains(probe(fmt::format("{} WEFT_CACHE_DIR={}", variables, word(folder))), "result=42"));
    EXPECT_EQ(fs::exists(folder), used) << variables;
  }
}

TEST(Settings, ChooseAndOrderDevices) {
  EXPECT_EQ(devicesOf(""), "cpu:0 remote:0 remote:1 ");
  EXPECT_EQ(devicesOf("CPU"), "cpu:0 ");
  EXPECT_EQ(devicesOf(" Remote:1, cpu  remote,"), "remote:1 cpu:0 remote:0 ");
}

TEST(Settings, ReportAnUnknownDeviceWithTheValidOnes) {
  const std::string output = probe("WEFT_DEVICES=gpu,remote:2,cpu");
  EXPECT_TRUE(contains(output, "unknown device 'gpu'; the valid names are: cpu, remote\n"));
  EXPECT_TRUE(contains(output, "'remote:2'; the valid names for that driver are: remote, remote:0, "
                               "remote:1\n"));
  EXPECT_TRUE(contains(output, "result=42"));
  EXPECT_TRUE(contains(probe("WEFT_DEVICES=../cpu"), "OpenCL error -1\n"));
}

TEST(Settings, SetTheThreadCount) {
  EXPECT_TRUE(contains(probe("WEFT_DEVICES=cpu WEFT_CPU_THREADS=1"), "cpu:0 threads=1 "));
  EXPECT_TRUE(contains(probe("WEFT_DEVICES=cpu WEFT_CPU_THREADS=7"), "cpu:0 threads=7 "));
  for (const std::string bad : {"0", "-1", "2x", "4097", "99999999999999999999"}) {
    const std::string output = probe("WEFT_DEVICES=cpu WEFT_CPU_THREADS=" + bad);
    EXPECT_TRUE(contains(output, "WEFT_CPU_THREADS is '" + bad + "', which is ignored"));
    EXPECT_TRUE(contains(output, "result=42"));
  }
}

TEST(Settings, LeaveTheThreadCountToTheAffinityMask) {
  EXPECT_TRUE(contains(probe(fmt::format("/usr/bin/taskset -c {}", sched_getcpu())), "threads=1 "));
}

TEST(Settings, ChooseAnInstructionSetThatTheProcessorHas) {
#if defined(__x86_64__)
  const std::string least = "SSE4.2", foreign = "neon";
#else
  const std::string least = "NEON", foreign = "avx2";
#endif
  EXPECT_EQ(probe("WEFT_DEVICES=cpu WEFT_CPU_THREADS=1 WEFT_CPU_ISA=" + least),
            "cpu:0 threads=1 lanes=4 result=42\n");
  const std::string output = probe("WEFT_DEVICES=cpu WEFT_CPU_ISA=" + foreign);
  EXPECT_TRUE(contains(output, "which is ignored; this processor runs: "));
  EXPECT_TRUE(contains(output, "result=42"));
}

TEST(Settings, LogOnlyWhatIsAskedFor) {
  const std::string mistake =
      "weft: clFlush: the command queue is null (CL_INVALID_COMMAND_QUEUE)\n";
  for (const std::string quiet : {"", "0", "off", "No", "loud"})
    EXPECT_FALSE(contains(probe("WEFT_DEVICES=cpu WEFT_LOG=" + quiet), "weft:"));
  const std::string errors = probe("WEFT_DEVICES=cpu WEFT_LOG=1");
  EXPECT_TRUE(contains(errors, mistake));
  EXPECT_FALSE(contains(errors, "kernel 'k'"));
  EXPECT_TRUE(contains(probe("WEFT_DEVICES=cpu WEFT_LOG=Info"), "weft: code for kernel 'k'"));
  EXPECT_TRUE(contains(probe("WEFT_LOG=true WEFT_STATS=loud"), "weft: WEFT_STATS is 'loud'"));
}

TEST(Settings, LimitTheCache) {
  const fs::path folder = scratchFolder() / "limited";
  const auto withSize = [&](const std::string &size) {
    return probe("WEFT_DEVICES=cpu WEFT_CACHE_DIR=" + word(folder) + " WEFT_CACHE_SIZE=" + size);
  };
  for (const std::string tooSmall : {"0", "1000", "1k"}) {
    EXPECT_TRUE(withSize(tooSmall).starts_with("cpu:0 "));
    EXPECT_FALSE(fs::exists(folder));
  }
  EXPECT_TRUE(withSize("1M").starts_with("cpu:0 "));
  EXPECT_TRUE(fs::exists(folder));
  for (const std::string bad : {"-1", "G", "1,5G", "99999999999G"})
    EXPECT_TRUE(contains(withSize(bad), "WEFT_CACHE_SIZE is '" + bad + "', which is ignored"));
}

TEST(Settings, PlaceTheCache) {
  const fs::path root = scratchFolder() / "my files";
  const std::string home = " HOME=" + word(root / "home"),
                    xdg = " XDG_CACHE_HOME=" + word(root / "xdg"),
                    own = " WEFT_CACHE_DIR=" + word(root / "own"),
                    pocl = " POCL_CACHE_DIR=" + word(root / "pocl");
  const std::vector<std::pair<std::string, fs::path>> cases{
      {home + xdg + pocl + own, "own"},
      {home + xdg + pocl, "pocl/weft"},
      {home + " WEFT_CACHE_DIR=' ~/a b\r'", "home/a b"},
      {home + " POCL_CACHE_DIR='~/p '", "home/p/weft"},
      {home + xdg, "xdg/weft"},
      {home, "home/.cache/weft"}};
  for (const auto &[variables, folder] : cases) {
    fs::remove_all(root);
    EXPECT_TRUE(contains(probe("WEFT_DEVICES=cpu" + variables), "result=42"));
    EXPECT_FALSE(fs::is_empty(root / folder));
    EXPECT_EQ(std::distance(fs::directory_iterator(root), {}), 1);
  }
}

} // namespace
} // namespace weft::test
