#pragma once

#include <llvm/IR/Function.h>

namespace weft::spirv {

/// Moves arrays and nested structs as Clang does, by copies of memory.
///
/// SPIR-V loads, stores and chooses them as values, which the vectoriser cannot widen, and a kernel
/// with sub-groups must be widened. Afterwards such values come only from private variables and go
/// only to those, so LLVM splits them into scalars.
void moveAggregatesThroughMemory(llvm::Function &function);

} // namespace weft::spirv
