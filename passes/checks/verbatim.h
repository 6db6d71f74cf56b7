#pragma once

#include <llvm/IR/PassManager.h>

/// The little that may be done to a kernel before it is checked or made fit for a debugger.
///
/// LLVM's passes remove an invalid access as undefined behaviour, and they move loads out of the
/// conditions that keep them from racing. So the usual clean-up must wait.
namespace weft {

/// Inlines all but the rare paths of built-ins into `kernel`, and removes all other functions.
/// Every access stays as it is written, and every private variable keeps its name.
void inlineVerbatim(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

/// Turns into values the private variables that are only ever accessed in bounds, so that the
/// pointers which they hold can be followed.
void promoteSafeVariables(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

/// The name that a private variable has in the source, or nothing.
llvm::StringRef sourceNameOf(const llvm::AllocaInst &variable);

} // namespace weft
