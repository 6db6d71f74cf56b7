#pragma once

#include <llvm/IR/Module.h>

#include <string>

namespace weft::spirv {

/// Turns the translator's IR into the kind that Clang makes of OpenCL C, which is all that the
/// pipelines expect.
///
/// Throws CL_BUILD_PROGRAM_FAILURE if one of the `kernels` is missing. `imports` are the names
/// that the module asks others for.
void adaptModule(llvm::Module &module, llvm::ArrayRef<std::string> kernels,
                 llvm::ArrayRef<std::string> imports);

} // namespace weft::spirv
