#pragma once

#include "weft/driver/kernel_info.h"

#include <llvm/IR/Function.h>

namespace weft::ptx {

/// Lowers the address space queries, and keeps null pointers null between address spaces.
///
///     %l = addrspacecast %p  ->  %l = select (%p == null), null, (addrspacecast %p)
///
/// `cvta` only adds or subtracts the start of shared memory, so a cast of a pointer that may be
/// null gets a test. The generic nulls that such a kernel passes on are hidden from LLVM, which
/// would otherwise make casts of them by itself.
void lowerGenericPointers(llvm::Function &kernel, const KernelInfo &info);

} // namespace weft::ptx
