#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

/// What is known of functions from the calls between them. OpenCL has no recursion.
namespace weft {

/// The attribute of a function that the source says is `noinline`. LLVM's own attribute marks the
/// rare paths of built-ins until `inline` has run, and all that stay functions after that.
inline constexpr llvm::StringLiteral noInlineMark = "weft-noinline";

/// The most operations that a function may have once calls have been inlined into it.
inline constexpr uint64_t maxOperations = 8'000'000;

/// The function that `instruction` calls, if the module defines it.
llvm::Function *definedCallee(const llvm::Instruction &instruction);

/// The defined functions that `roots` reach, themselves included, each after those that it calls.
llvm::SmallVector<llvm::Function *> calleesFirst(llvm::ArrayRef<llvm::Function *> roots);

/// Variables that will live in registers cost nothing.
bool isOperation(const llvm::Instruction &instruction);

/// The operations of each of `functions`, in the order of `calleesFirst`, with all calls inlined.
llvm::DenseMap<const llvm::Function *, uint64_t>
countOperations(llvm::ArrayRef<llvm::Function *> functions,
                llvm::function_ref<bool(const llvm::Instruction &)> isCounted = isOperation);

/// Those of `functions`, in the same order, that only work as a part of their kernel: they reach a
/// barrier, a sub-group function, an image, `printf`, inline PTX or a query of a pointer's space.
llvm::DenseSet<const llvm::Function *> findInlineOnly(llvm::ArrayRef<llvm::Function *> functions);

/// A *subroutine* is a function that `inline` has left for one work-item to call. It uses no
/// primitive, and no variable whose address depends on the launch.
bool isSubroutine(const llvm::Function &function);
void markSubroutine(llvm::Function &function);
/// The subroutine that `instruction` calls, if any.
llvm::Function *calledSubroutine(const llvm::Instruction &instruction);

/// Replaces `function` by one with more parameters. `argumentsAt` gives them for each call.
llvm::Function &
addParameters(llvm::Function &function, llvm::ArrayRef<llvm::Type *> types,
              llvm::function_ref<llvm::SmallVector<llvm::Value *>(llvm::CallInst &)> argumentsAt);

} // namespace weft
