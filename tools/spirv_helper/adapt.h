#pragma once

#include <llvm/IR/Module.h>

#include <string>

namespace weft::spirv {

/// Turns the translator's IR into the kind that Clang makes of OpenCL C, which is all that the
/// pipelines expect.
///
/// Throws CL_BUILD_PROGRAM_FAILURE if one of the `kernels` has what no OpenCL kernel may.
void adaptModule(llvm::Module &module, llvm::ArrayRef<std::string> kernels);

} // namespace weft::spirv
