#pragma once

#include <llvm/IR/IRBuilder.h>

/// Program-scope and static variables in the global address space.
///
/// Each kernel and variant is a module of its own, so none of them can own such a variable. They
/// all live in one block, which the runtime makes for each device and passes to every launch.
namespace weft {

struct VariableBlock;

/// Gives each variable an offset in the block, or throws if one is too large.
///
/// Expects a whole program without its built-ins. `constant` variables join the block if a pointer
/// can lead from it to them, or from them to it. All stay distinct objects to the optimiser, which
/// can still read those that never change.
void placeVariables(llvm::Module &module);

/// Where `placeVariables` has put a variable. Nothing if it is not in the block.
std::optional<uint64_t> blockOffsetOf(const llvm::GlobalVariable &variable);

/// The block that `placeVariables` laid out. Throws if an initialiser has no value before a launch.
VariableBlock readVariableBlock(const llvm::Module &module);

/// Replaces the placed variables by addresses in the block, made at the builder's place.
///
/// Expects all their uses to follow that place. Calls `loadBlock` for a `global` pointer to the
/// block, unless nothing needs it.
void bindVariables(llvm::IRBuilderBase &builder, llvm::function_ref<llvm::Value *()> loadBlock);

} // namespace weft
