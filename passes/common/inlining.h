#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

enum class Inlining {
  All,   ///< For a debugger, unless the kernel would be too long.
  Usual, ///< All but `noinline` functions, and the large ones of a long kernel.
  Least, ///< For quick code.
};

/// Inlines calls into `kernel`, and makes subroutines (`call_graph.h`) of the functions that stay.
///
///     define float @f(ptr byval %s) {        define float @f(ptr %s, i64 %id) {
///       %id = call @get_global_id(i32 0)  ->   ...
///     call @f(ptr byval %a)                  memcpy(%copy, %a)
///                                            call @f(ptr %copy, i64 get_global_id(i32 0))
///
/// A subroutine gets what it would ask of the launch as arguments. Its calls claim nothing, so
/// every pass takes each to read and write any memory that it could reach.
void inlineInto(llvm::Function &kernel, Inlining policy, llvm::ModuleAnalysisManager &analyses);

} // namespace weft
