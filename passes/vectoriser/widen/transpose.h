#pragma once

#include <llvm/IR/IRBuilder.h>

/// Between the two layouts of a short vector that each lane has: *packed*, one lane's components
/// after another's as in memory, and *split*, one vector for each component.
namespace weft {

using Components = llvm::SmallVector<llvm::Value *, 4>;

Components split(llvm::IRBuilderBase &builder, llvm::Value *packed, unsigned count);
llvm::Value *pack(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> components);

/// Reads split components as components of another type, as a `bitcast` of the short vector would.
Components reinterpret(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> components,
                       llvm::Type *element, unsigned count);

} // namespace weft
