#pragma once

#include <llvm/IR/Module.h>

namespace weft::ptx {

/// Renumbers the address spaces of a `spir64` module as LLVM's NVPTX target has them.
///
/// Global and local stay. Constant becomes global, because a `constant` argument is an ordinary
/// buffer. Generic becomes 0, which private shares: the code generator would take its old number
/// for constant memory. Events become the pointers that they are laid out as.
///
/// Every function and variable whose type changes is replaced by a new one of the same name.
void mapAddressSpaces(llvm::Module &module);

} // namespace weft::ptx
