#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Brings a function into the form that `Schedule` and the vectoriser expect:
///
///  - it has one return, and otherwise only branches, with distinct targets;
///  - every cycle is a loop with one preheader, one latch and one exit block, in LCSSA form;
///  - no instruction's meaning rests on a promise that only the active work-items keep.
///
/// Returns false if there is no such form, as for a loop that never ends.
bool normalise(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
