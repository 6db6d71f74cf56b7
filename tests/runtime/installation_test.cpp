#include "api/api_test.h"
#include "shell.h"

#include <fmt/core.h>

#include <fstream>
#include <set>
#include <sstream>

namespace weft::test {
namespace {

namespace fs = std::filesystem;

const fs::path buildTree = WEFT_BUILD_DIR, loader = WEFT_ICD_LOADER;

/// The functions and data that a library exports, as `name` or `name@@version`.
std::set<std::string> exportsOf(const fs::path &library) {
  std::istringstream lines(outputOf("nm -D --defined-only --format=posix " + word(library)));
  std::set<std::string> names;
  for (std::string line; std::getline(lines, line);)
    if (!line.starts_with("OPENCL_")) names.insert(line.substr(0, line.find(' ')));
  return names;
}

std::string direct(const fs::path &prefix, const fs::path &program) {
  return outputOf(fmt::format("LD_LIBRARY_PATH={} {}", word(prefix / "lib/weft"), word(program)));
}

std::string throughLoader(const fs::path &vendors, const fs::path &program) {
  return outputOf(fmt::format("LD_LIBRARY_PATH={} OCL_ICD_VENDORS={} {}",
                              word(loader.parent_path()), word(vendors), word(program)));
}

/// Installs under a relative prefix, and returns the absolute one.
fs::path install(const std::string &name) {
  outputOf(fmt::format("cd {} && {} --install {} --prefix {}", word(scratchFolder()),
                       word(WEFT_CMAKE), word(buildTree), word(name)));
  return scratchFolder() / name;
}

TEST(Libraries, ExportOnlyTheirInterfaces) {
  EXPECT_EQ(exportsOf(buildTree / "lib/libweft.so"),
            (std::set<std::string>{"clGetExtensionFunctionAddress", "clGetPlatformInfo",
                                   "clIcdGetPlatformIDsKHR"}));
  EXPECT_EQ(exportsOf(buildTree / "lib/weft/drivers/cpu.so"),
            std::set<std::string>{"weftFindDevices"});
}

TEST(Libraries, ExportWhatTheSystemsLoaderDoesUnderTheSameVersions) {
  std::set<std::string> expected = exportsOf(loader);
  expected.insert("clGetKernelSuggestedLocalWorkSize@@OPENCL_3.1"); // Debian's loader is older.
  ASSERT_TRUE(expected.contains("clCloneKernel@@OPENCL_2.1"));
  EXPECT_EQ(exportsOf(buildTree / "lib/weft/libOpenCL.so.1"), expected);
}

TEST(Installation, WorksBothWaysAndAfterAMove) {
  const fs::path prefix = install("first place"), moved = scratchFolder() / "moved";
  std::string library;
  std::getline(std::ifstream(prefix / "etc/OpenCL/vendors/weft.icd"), library);
  EXPECT_TRUE(fs::path(library).is_absolute());
  EXPECT_TRUE(fs::equivalent(library, prefix / "lib/libweft.so"));
  EXPECT_TRUE(fs::equivalent(prefix / "lib/weft/libOpenCL.so", prefix / "lib/weft/libOpenCL.so.1"));
  EXPECT_TRUE(contains(throughLoader(prefix / "etc/OpenCL/vendors", WEFT_PROBE), "result=42"));

  fs::rename(prefix, moved);
  EXPECT_TRUE(contains(direct(moved, WEFT_PROBE), "result=42"));
  EXPECT_TRUE(contains(throughLoader(moved / "lib/libweft.so", WEFT_PROBE), "result=42"));
  if (isOpenCl31()) {
    EXPECT_TRUE(contains(outputOf(word(moved / "lib/weft/weft-spirv") + " </dev/null"),
                         "only for Weft's compiler"));
  }
}

TEST(Installation, IsFoundByCMakeAndPkgConfigAfterAMove) {
  const fs::path prefix = scratchFolder() / "found", project = scratchFolder() / "project";
  fs::rename(install("lost"), prefix);
  fs::create_directory(project);
  std::ofstream(project / "CMakeLists.txt") << R"(
      cmake_minimum_required(VERSION 3.16)
      project(User CXX)
      find_package(Weft 0.1 REQUIRED)
      add_executable(with-cmake user.cpp)
      target_link_libraries(with-cmake Weft::OpenCL))";
  std::ofstream(project / "user.cpp") << R"(
      #include <CL/cl.h>
      #include <stdio.h>
      #include <weft/queries.h>
      int main() {
        cl_platform_id platform = 0;
        char name[9] = "";
        clGetPlatformIDs(1, &platform, 0);
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, 0);
        printf("[%s]", name);
      })";
  // A loader would find no platform.
  const std::string output = outputOf(fmt::format(
      "cd {} && {} . -DCMAKE_PREFIX_PATH={} && {} --build . && "
      "c++ user.cpp $(PKG_CONFIG_PATH={} pkg-config --cflags --libs weft) -o with-pkg-config && "
      "unset LD_LIBRARY_PATH && export OCL_ICD_VENDORS=. && ./with-cmake && ./with-pkg-config",
      word(project), word(WEFT_CMAKE), word(prefix), word(WEFT_CMAKE),
      word(prefix / "lib/pkgconfig")));
  EXPECT_TRUE(contains(output, "[Weft][Weft]"));
  EXPECT_TRUE(contains(outputOf(word(prefix / "lib/weft/examples/saxpy")), "1000003 of 1000003"));
}

TEST(Installation, SaysWhichPartIsDamaged) {
  const fs::path prefix = install("damaged");
  std::ofstream(prefix / "lib/weft/drivers/broken.so") << "not a library";
  const std::string output = direct(prefix, WEFT_PROBE);
  EXPECT_TRUE(contains(output, "no broken device: cannot load "));
  EXPECT_TRUE(contains(output, "result=42"));
  fs::remove(prefix / "lib/weft/libweft-compiler.so");
  EXPECT_TRUE(contains(direct(prefix, WEFT_PROBE), "libweft-compiler.so"));
}

TEST(Clinfo, RunsCleanlyBothWays) {
  if (!fs::exists("/usr/bin/clinfo")) GTEST_SKIP() << "clinfo is not installed";
  for (const std::string &output :
       {direct(buildTree, "/usr/bin/clinfo"),
        throughLoader(buildTree / "lib/libweft.so", "/usr/bin/clinfo")}) {
    EXPECT_TRUE(contains(output, isOpenCl31() ? "OpenCL 3.1 Weft" : "OpenCL 3.0 Weft"));
    EXPECT_TRUE(contains(output, "Preferred work group size multiple (kernel)"));
    EXPECT_TRUE(contains(output, "clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL)  Success"));
    EXPECT_FALSE(contains(output, ": error")) << output;
    EXPECT_FALSE(contains(output, "size mismatch")) << output;
  }
}

} // namespace
} // namespace weft::test
