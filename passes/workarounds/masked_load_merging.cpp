#include "workarounds/workarounds.h"

#include "common/busy_arrays.h"

#include <llvm/Transforms/InstCombine/InstCombine.h>

using namespace llvm;

namespace weft {

PreservedAnalyses CombinePass::run(Function &function, FunctionAnalysisManager &analyses) {
  const HiddenArrays hidden(function);
  SmallVector<WeakVH> marks;
  for (Instruction &instruction : instructions(function))
    if (maskedLoadMerging.isNeeded() &&
        match(&instruction, PatternMatch::m_Intrinsic<Intrinsic::masked_load>()))
      marks.emplace_back(IRBuilder<>(instruction.getNextNode())
                             .CreateCall(Intrinsic::getOrInsertDeclaration(function.getParent(),
                                                                           Intrinsic::fake_use),
                                         &instruction));
  if (marks.empty() && hidden.empty()) return InstCombinePass().run(function, analyses);

  analyses.invalidate(function, PreservedAnalyses::allInSet<CFGAnalyses>());
  InstCombinePass().run(function, analyses);
  for (Value *mark : marks)
    if (mark) cast<Instruction>(mark)->eraseFromParent();
  return PreservedAnalyses::none();
}

} // namespace weft
