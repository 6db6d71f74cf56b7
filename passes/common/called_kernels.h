#pragma once

#include <llvm/IR/Module.h>

namespace weft {

/// Sends every call of a kernel to a copy that is a plain function, in a whole program.
///
/// Clang emits such a copy itself, but SPIR-V may call the kernel, even from another module. A
/// call with the wrong calling convention would count as unreachable.
void separateCalledKernels(llvm::Module &module);

} // namespace weft
