#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Does all arithmetic on `half` in `float`, so that none of it becomes a call for each lane.
///
///     %s = fadd half %a, %b  ->  %w = fadd float (fpext %a), (fpext %b)
///                                %s = fptrunc float %w to half
///
/// A float has twice the digits of a half and two more, so a sum, product, quotient or root that is
/// rounded to float and then to half is still correctly rounded. That does not hold for `fma` or a
/// conversion from `double`, whose first rounding is therefore to odd. On a processor that cannot
/// convert halves, the conversions become integer arithmetic too. Halves remain only where they are
/// moved, selected or classified. A simplification would narrow the rest again.
struct LowerHalvesPass : llvm::PassInfoMixin<LowerHalvesPass> {
  explicit LowerHalvesPass(bool convertsHalves) : convertsHalves_(convertsHalves) {}
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);

private:
  bool convertsHalves_;
};

} // namespace weft
