// Weft installed beside NVIDIA's OpenCL, which `mock_nvidia_opencl.cpp` plays.

#include "api/api_test.h"
#include "runtime/shell.h"

#include <fmt/core.h>

#include <fstream>

namespace weft::test {
namespace {

namespace fs = std::filesystem;

const std::string weftLibrary = WEFT_BUILD_DIR "/lib/libweft.so",
                  nvidiaLibrary = "libnvidia-opencl.so.1";
const std::string weftCommand = word(WEFT_BUILD_DIR "/bin/weft"),
                  lister = word(WEFT_LIST_PLATFORMS);
const std::string oclIcd = lister + ' ' + word(WEFT_ICD_LOADER), unsorted = lister + " unsorted";

constexpr const char *cardsAreLeft = "NVIDIA CUDA 0+1, Weft 1+0, no CUDA";
constexpr const char *weftAlone = "Weft 1+1, CUDA";

/// A folder of `.icd` files that the system lists in the order of `libraries`.
fs::path vendors(const std::vector<std::string> &libraries) {
  static int count = 0;
  const fs::path folder = scratchFolder() / fmt::format("vendors {}", ++count);
  fs::create_directory(folder);
  for (size_t i = 0; i < libraries.size(); ++i) std::ofstream(folder / fmt::format("{}.icd", i));
  const std::vector<fs::path> files(fs::directory_iterator(folder), {});
  for (size_t i = 0; i < libraries.size(); ++i) std::ofstream(files[i]) << libraries[i] << '\n';
  return folder;
}

std::string run(const fs::path &vendors, const std::string &command,
                const std::string &variables = "") {
  return outputOf(fmt::format("env -i LD_LIBRARY_PATH={}:{} OCL_ICD_VENDORS={} {} {}",
                              word(WEFT_CUDA_STAND_IN_DIR), word(WEFT_MOCK_NVIDIA_DIR),
                              word(vendors), variables, command));
}

TEST(BesideNvidia, ComesSecondInALoaderThatSortsAndStartsNoCuda) {
  EXPECT_EQ(run(vendors({weftLibrary, nvidiaLibrary}), oclIcd), cardsAreLeft);
  EXPECT_EQ(run(vendors({nvidiaLibrary, weftLibrary}), oclIcd), cardsAreLeft);
  EXPECT_EQ(run("", oclIcd, "OPENCL_VENDOR_PATH=" + word(vendors({weftLibrary, nvidiaLibrary}))),
            cardsAreLeft);
}

TEST(BesideNvidia, NeverComesFirstInALoaderThatDoesNotSort) {
  EXPECT_EQ(run(vendors({nvidiaLibrary, weftLibrary}), unsorted), cardsAreLeft);
  EXPECT_EQ(run(vendors({weftLibrary}), unsorted, "OCL_ICD_FILENAMES=" + nvidiaLibrary),
            cardsAreLeft);
  const fs::path weftFirst = vendors({weftLibrary, nvidiaLibrary});
  EXPECT_EQ(run(weftFirst, unsorted), "NVIDIA CUDA 0+1, no CUDA");
  EXPECT_TRUE(
      contains(run(weftFirst, unsorted, "WEFT_LOG=error"), "would list Weft before NVIDIA's"));
}

TEST(BesideNvidia, ComesFirstIfItIsNamedThere) {
  const fs::path weftFirst = vendors({weftLibrary, nvidiaLibrary});
  constexpr const char *onlyTheCpu = "Weft 1+0, NVIDIA CUDA 0+1, no CUDA";
  EXPECT_EQ(run(weftFirst, unsorted, "OCL_ICD_FILENAMES=" + word(weftLibrary)), onlyTheCpu);
  EXPECT_EQ(run(weftFirst, unsorted, "WEFT_DEVICES=cpu"), onlyTheCpu);
}

TEST(BesideNvidia, OffersTheCardsIfTheyAreAskedFor) {
  const fs::path both = vendors({weftLibrary, nvidiaLibrary});
  for (const std::string &loader : {oclIcd, unsorted})
    EXPECT_EQ(run(both, loader, "WEFT_DEVICES=cpu,cuda"), "Weft 1+1, NVIDIA CUDA 0+1, CUDA");
  EXPECT_EQ(run(both, weftCommand + " run -- " + oclIcd), weftAlone);
  EXPECT_EQ(run(both, lister + ' ' + word(WEFT_BUILD_DIR "/lib/weft/libOpenCL.so.1")), weftAlone);
}

TEST(BesideNvidia, OffersTheCardsIfTheLoaderHasNoOtherDriverForThem) {
  const fs::path both = vendors({weftLibrary, nvidiaLibrary});
  for (const std::string &loader : {oclIcd, unsorted}) {
    EXPECT_EQ(run(vendors({weftLibrary}), loader), weftAlone);
    EXPECT_EQ(run(vendors({weftLibrary, "/nowhere/" + nvidiaLibrary}), loader), weftAlone);
    EXPECT_EQ(run(both, loader, "MOCK_NVIDIA_HAS_NO_CARD=1"), weftAlone);
  }
  // ocl-icd takes one library or one file in place of the folder, and ignores OCL_ICD_FILENAMES.
  const std::string others =
      fmt::format("OPENCL_VENDOR_PATH={} OCL_ICD_FILENAMES={}", word(both), nvidiaLibrary);
  EXPECT_EQ(run(weftLibrary, oclIcd, others), weftAlone);
  EXPECT_EQ(run(WEFT_BUILD_DIR "/etc/OpenCL/vendors/weft.icd", oclIcd, others), weftAlone);
}

TEST(BesideNvidia, IsExplainedByWeftDevices) {
  const fs::path both = vendors({weftLibrary, nvidiaLibrary});
  const std::string left = run(both, weftCommand + " devices");
  EXPECT_TRUE(contains(left, "\ncpu:0  "));
  EXPECT_FALSE(contains(left, "\ncuda:0  "));
  EXPECT_TRUE(contains(left, "the cards are left to NVIDIA's OpenCL (libnvidia-opencl.so.1)"));
  for (const std::string asking : {"WEFT_DEVICES=cuda", "MOCK_NVIDIA_HAS_NO_CARD=1"})
    EXPECT_TRUE(contains(run(both, weftCommand + " devices", asking), "\ncuda:0  "));
  EXPECT_TRUE(
      contains(run(both, weftCommand + " run -- " + weftCommand + " devices"), "\ncuda:0  "));
}

} // namespace
} // namespace weft::test
