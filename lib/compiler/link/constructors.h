#pragma once

#include <llvm/IR/Module.h>

namespace weft {

/// Makes the kernel `constructorKernel`, which calls the constructors of a C++ program's variables
/// in their order. A program without any gets none.
void gatherConstructors(llvm::Module &module);

} // namespace weft
