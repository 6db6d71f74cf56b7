#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Replaces each access to a short private array, at an index that differs between work-items, by
/// a choice among all of its elements.
///
/// A comparison and a blend for each element cost less than taking a vector apart to gather or
/// scatter, and an array with no other variable index can then live in registers. Runs before
/// `placePrivateMemory`. Returns whether there was any short array, and so may be dead code.
bool sweepShortArrays(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
