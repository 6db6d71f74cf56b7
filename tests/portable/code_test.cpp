// The benchmark's code for processors that this machine may not have.

#include "bench/case.h"
#include "common/system.h"
#include "support/device_test.h"
#include "weft/driver/compiler.h"
#include "weft/driver/targets.h"

#include <algorithm>

namespace weft::test {
namespace {

/// Expects code for every kernel, and `registers` in that of four out of five.
void expectWideCode(const std::string &architecture, std::string_view registers) {
  const std::unique_ptr<Compiler> compiler(reinterpret_cast<CompilerFactory *>(
      tools::loadSymbol(std::filesystem::path(WEFT_BUILD_DIR "/lib/weft") / compilerLibrary,
                        compilerFactorySymbol))({}));
  size_t kernels = 0, wide = 0;
  std::string narrow;
  for (const auto &file :
       std::filesystem::directory_iterator(WEFT_SOURCE_DIR "/tools/bench/cases")) {
    const tools::Case work(file);
    // An image's code depends on its format, which only a launch gives.
    if (std::ranges::any_of(work.arguments, [](auto &each) { return each.image.has_value(); }))
      continue;
    const BuildResult built =
        compiler->build({"case.cl", work.source}, work.options, cpuTarget(architecture));
    ASSERT_TRUE(built.module) << work.path << built.log;
    Variant variant{.zeroOffset = true, .smallIds = true, .smallBuffers = true};
    const KernelInfo &kernel = built.module->kernels()[0];
    if (kernel.uses.groups && !work.local.empty()) {
      variant.localSize = {1, 1, 1};
      std::ranges::copy(work.local, variant.localSize.begin());
    }
    ++kernels;
    if (built.module->print(kernel, variant, "asm").find(registers) != std::string::npos)
      ++wide;
    else
      narrow += ' ' + work.path.stem().string();
  }
  EXPECT_GT(wide * 5, kernels * 4) << "without " << registers << ':' << narrow;
}

TEST(BenchmarkCode, UsesTheRegistersOfAvx512) { expectWideCode("avx512", "%zmm"); }
TEST(BenchmarkCode, UsesTheRegistersOfNeon) { expectWideCode("neon", ".4s"); }

} // namespace
} // namespace weft::test
