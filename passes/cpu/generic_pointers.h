#pragma once

#include <llvm/IR/Function.h>

namespace weft {

/// Lowers the address space queries behind `to_local`, `to_private`, `to_global` and `get_fence`.
///
/// A cast between address spaces changes no bits, so a pointer of unknown origin is compared with
/// the bounds of the group's local and private memory.
void lowerGenericPointers(llvm::Function &kernel);

} // namespace weft
