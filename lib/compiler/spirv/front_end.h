#pragma once

#include "frontend/build_options.h"
#include "storage/cache.h"
#include "weft/driver/spirv.h"

#include <llvm/IR/Module.h>

namespace weft {

/// Makes of SPIR-V the IR that Clang makes of source. The helper does the work in a process of its
/// own, and the cache keeps its replies. Call it from `runIsolated`.
class SpirvFrontEnd {
public:
  /// `helper` is the helper's path, or empty if it is not installed.
  SpirvFrontEnd(std::string helper, Cache cache)
      : helper_(std::move(helper)), cache_(std::move(cache)) {}

  /// Throws CL_INVALID_VALUE unless `bytes` are a valid module.
  spirv::Program read(llvm::StringRef bytes) const;

  /// Throws if the module needs what Weft does not have.
  std::unique_ptr<llvm::Module> run(llvm::LLVMContext &context, const spirv::Program &program,
                                    const spirv::Constants &constants,
                                    const BuildOptions &options) const;

private:
  /// Everything but the `bytes`.
  spirv::Program translate(llvm::StringRef bytes, const spirv::Constants &constants) const;
  std::vector<std::string> askHelper(llvm::StringRef request) const;

  std::string helper_;
  Cache cache_;
};

} // namespace weft
