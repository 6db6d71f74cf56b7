#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Replaces each access to a short private array at a divergent index by selects over its elements.
///
///     %p = getelementptr i32, ptr %pair, i64 %i  ->  %a0 = select (%i == 0), i32 7, i32 %a0
///     store i32 7, ptr %p                            %a1 = select (%i == 1), i32 7, i32 %a1
///
/// A comparison and a blend for each element cost less than taking a vector apart to gather or
/// scatter, and an array with no other variable index can then live in registers.
void selectFromShortArrays(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

bool hasShortArrays(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
