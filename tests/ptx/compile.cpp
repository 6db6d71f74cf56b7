#include "compile.h"

#include "common/system.h"
#include "weft/driver/compiler.h"
#include "weft/driver/targets.h"

#include <algorithm>

namespace weft::test {

std::vector<std::string> compileToPtx(const PtxJob &job) {
  static const std::unique_ptr<Compiler> compiler(reinterpret_cast<CompilerFactory *>(
      tools::loadSymbol(std::filesystem::path(WEFT_BUILD_DIR) / "lib/weft" / compilerLibrary,
                        compilerFactorySymbol))({}));
  const BuildResult built =
      compiler->build({"test.cl", job.source}, job.options, ptxTarget(job.architecture));
  if (!built.module) throw std::runtime_error(built.log);

  std::vector<std::string> modules;
  for (const KernelInfo &kernel : built.module->kernels()) {
    Variant variant = job.variant;
    if (kernel.requiredGroupSize)
      std::ranges::copy(*kernel.requiredGroupSize, variant.localSize.begin());
    modules.push_back(built.module->generate(kernel, variant));
  }
  return modules;
}

} // namespace weft::test
