#pragma once

#include <llvm/IR/Module.h>

namespace weft::ptx {

/// Renumbers the address spaces of a `spir64` module as LLVM's NVPTX target has them.
///
///     load i32, ptr addrspace(2) %constant  ->  load i32, ptr addrspace(1) %constant
///     load i32, ptr addrspace(4) %generic       load i32, ptr %generic
///
/// Global and local stay. Constant becomes global, because a `constant` argument is an ordinary
/// buffer. Generic becomes 0, which private shares: the code generator would take its old number
/// for constant memory. Events become the pointers that they are laid out as. A function or
/// variable whose type changes is replaced by a new one of the same name.
void mapAddressSpaces(llvm::Module &module);

} // namespace weft::ptx
