// `weft run`, from a shell.

#include "api/api_test.h"
#include "shell.h"

#include <fmt/core.h>

namespace weft::test {
namespace {

namespace fs = std::filesystem;

/// What `weft run` prints, and then its exit status.
std::string run(const std::string &arguments, const std::string &variables = "") {
  return outputOf(fmt::format("cd {}; {} {} run {}; echo $?", word(scratchFolder()), variables,
                              word(WEFT_BUILD_DIR "/bin/weft"), arguments));
}

TEST(RunCommand, ReplacesTheLoaderAndItsPlatforms) {
  const std::string loaderFirst =
      "OCL_ICD_VENDORS=/nowhere LD_LIBRARY_PATH=" + word(fs::path(WEFT_ICD_LOADER).parent_path());
  EXPECT_TRUE(contains(run("-- " + word(WEFT_PROBE), loaderFirst), "result=42\n0\n"));
}

TEST(RunCommand, GivesAProgramsOwnLoaderTheSameWeft) {
  // The loader must find the copy of Weft that the program's other libraries are linked to.
  const std::string output = run(fmt::format("-- env LD_PRELOAD={} LD_DEBUG=files {}",
                                             word(WEFT_ICD_LOADER), word(WEFT_PROBE)));
  EXPECT_TRUE(contains(output, "result=42\n"));
  EXPECT_TRUE(contains(output, "lib/weft/libOpenCL.so.1 [0];  dynamically loaded by"));
  EXPECT_FALSE(contains(output, "libweft.so"));
}

TEST(RunCommand, PassesArgumentsOnUntouched) {
  const std::string arguments = " '[%s]' 'a b' '' --help -- --threads devices '[x,y]'";
  for (const std::string start : {"-- printf", "--threads 2 -- printf", "printf"})
    EXPECT_EQ(run(start + arguments), "[a b][][--help][--][--threads][devices][[x,y]]0\n") << start;
}

TEST(RunCommand, TurnsOptionsIntoVariables) {
  EXPECT_EQ(run("--threads 3 --no-cache --cache-dir 'a b' --build-options '-D A=1' -- printenv "
                "WEFT_CPU_THREADS WEFT_CACHE WEFT_CACHE_DIR WEFT_BUILD_OPTIONS",
                "WEFT_CPU_THREADS=1"),
            fmt::format("3\n0\n{}/a b\n-D A=1\n0\n", fs::canonical(scratchFolder()).string()));
}

TEST(RunCommand, ReadsItsOptionsAsTheVariablesAreRead) {
  EXPECT_EQ(run("--threads ' 3' --cache-dir='~/c' --trace off -- printenv WEFT_CPU_THREADS "
                "WEFT_CACHE_DIR WEFT_TRACE",
                "HOME=/home/me"),
            "3\n/home/me/c\noff\n0\n");
  EXPECT_EQ(
      run("--threads all -- printenv WEFT_CPU_THREADS", "WEFT_CPU_THREADS=1"),
      "weft: --threads is 'all', which is ignored; it must be a number from 1 to 4096\n1\n0\n");
  EXPECT_EQ(run("-- printenv PYOPENCL_NO_CACHE",
                "unset PYOPENCL_NO_CACHE; WEFT_CHECK=no WEFT_EXPLAIN=false"),
            "1\n")
      << "printenv finds no such variable";
}

TEST(RunCommand, OffersTheCpuAsAGpuOfNoKnownMaker) {
  const std::string query =
      " -- clinfo --raw --all-props | grep -E 'DEVICE_(TYPE|VENDOR|EXTENSIONS) '";
  const std::string usual = run("--devices cpu" + query),
                    asGpu = run("--devices cpu --as-gpu" + query);
  EXPECT_TRUE(contains(usual, "CL_DEVICE_TYPE_CPU"));
  EXPECT_TRUE(contains(usual, "cl_intel_subgroups"));
  EXPECT_TRUE(contains(asGpu, " CL_DEVICE_TYPE_GPU\n"));
  EXPECT_TRUE(contains(asGpu, " Weft\n"));
  EXPECT_FALSE(contains(asGpu, "cl_intel_subgroups"));
  EXPECT_TRUE(contains(run("--as-gpu " + word(WEFT_PROBE)), "result=42\n"));
}

TEST(RunCommand, EndsAsTheProgramOrAShellWould) {
  EXPECT_EQ(run("-- sh -c 'exit 7'"), "7\n");
  EXPECT_EQ(run("-- ./absent"), "weft: cannot run ./absent: No such file or directory\n127\n");
  EXPECT_EQ(run("-- /dev/null"), "weft: cannot run /dev/null: Permission denied\n126\n");
  EXPECT_EQ(run("--fly -- true"), "weft: 'weft run' has no option --fly\n2\n");
  EXPECT_TRUE(run("--").ends_with("weft run -- clinfo --list\n2\n"));
}

} // namespace
} // namespace weft::test
