#pragma once

#include <llvm/Analysis/CGSCCPassManager.h>
#include <llvm/Analysis/LoopAnalysisManager.h>
#include <llvm/Target/TargetMachine.h>

namespace weft {

/// The selections of LLVM's own passes that the pipelines run between Weft's.
class Optimiser {
public:
  explicit Optimiser(llvm::TargetMachine &machine);

  llvm::FunctionAnalysisManager &analyses() { return functions_; }

  template <class Pass> void run(Pass pass, llvm::Function &function) {
    forget();
    functions_.invalidate(function, pass.run(function, functions_));
  }

  /// Inlines all but the rare paths of built-ins into `kernel`, and removes all else.
  void inlineInto(llvm::Function &kernel);

  /// Optimises the code of one work-item, with its vectors whole or split into scalars. It leaves
  /// out jump threading, unswitching and PRE, which tangle the control flow that is to be
  /// vectorised.
  void simplifyKernel(llvm::Function &kernel, bool keepVectors);

  /// As much of that as takes time in proportion to the number of branches. It unrolls no loop.
  void simplifyBriefly(llvm::Function &kernel);

  /// Moves the arrays that no longer have a variable index into registers.
  void promoteArrays(llvm::Function &kernel);

  void removeDeadCode(llvm::Function &function);

  /// Removes what one of Weft's passes left redundant, and nothing that needs alias analysis.
  void tidy(llvm::Function &function);

  /// Optimises the work-item loops, briefly: what is in them has been optimised already.
  void simplifyLoops(llvm::Function &function);

  /// Looks for vectors inside a single work-item, for regions that run one at a time.
  void vectoriseWithin(llvm::Function &function);

  void removeUnused(llvm::Module &module);

  /// Drops all analyses. Weft's passes make and erase functions behind the managers' backs.
  void forget();

private:
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager components_;
  llvm::ModuleAnalysisManager modules_;
  std::shared_ptr<void> registry_; ///< The PassBuilder, to which the managers refer.
};

} // namespace weft
