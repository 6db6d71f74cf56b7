#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Module.h>

namespace weft {

/// The integer arguments of kernels that multiply a work-item's id, as in `x[id * increment]`.
///
/// Libraries write every vector that way, and nearly always pass 1. Reads unoptimised code, and
/// ignores the order of statements and calls, so it may name too many.
llvm::DenseSet<const llvm::Argument *> findIncrements(const llvm::Module &module);

} // namespace weft
