#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace weft {

/// Whether so many of its cycles have several entries that normal form would be too costly. It is
/// then given none, unless it calls a sub-group function.
bool isTangled(llvm::Function &function);

/// Brings a function into the form that `Schedule` and the vectoriser expect:
///
///  - it has one return, and otherwise only branches, with distinct targets;
///  - every cycle is a loop with one preheader, one latch and one exit block, in LCSSA form;
///  - it assumes nothing, and claims only the facts that survive reordering (`facts.h`).
///
/// Returns false if there is no such form, as for a loop that never ends.
bool normalise(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

bool hasNormalControlFlow(const llvm::Function &function, const llvm::LoopInfo &loops);

/// The result of `normalise`. While it is cached, `PassRunner` does not normalise again.
struct NormalFormAnalysis : llvm::AnalysisInfoMixin<NormalFormAnalysis> {
  struct Result {
    bool holds;
  };
  static Result run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
  static inline llvm::AnalysisKey Key;
};

} // namespace weft
