#include "common/normal_form.h"

#include "common/facts.h"
#include "common/sub_groups.h"
#include "thresholds.h"
#include "workarounds/workarounds.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>
#include <llvm/Transforms/Utils/UnifyLoopExits.h>

using namespace llvm;

namespace weft {
namespace {

/// Assumptions hold for the work-items that reach them, not for the inactive lanes.
void dropHints(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (isa<AssumeInst>(instruction)) {
      instruction.eraseFromParent();
    } else if (auto *bits = dyn_cast<PossiblyDisjointInst>(&instruction);
               bits && bits->isDisjoint()) {
      bits->replaceAllUsesWith(IRBuilder<>(bits).CreateAdd(bits->getOperand(0), bits->getOperand(1),
                                                           bits->getName(), true, true));
      bits->eraseFromParent();
    }
  }
}

void mergeReturns(Function &function) {
  SmallVector<Instruction *> ends;
  for (BasicBlock &block : function) {
    ConstantFoldTerminator(&block);
    if (succ_empty(&block)) ends.push_back(block.getTerminator());
  }
  if (ends.size() == 1 && isa<ReturnInst>(ends.front())) return;
  BasicBlock *last = BasicBlock::Create(function.getContext(), "return", &function);
  IRBuilder<> builder(last);
  Type *type = function.getReturnType();
  PHINode *result = type->isVoidTy() ? nullptr : builder.CreatePHI(type, ends.size(), "result");
  result ? builder.CreateRet(result) : builder.CreateRetVoid();
  for (Instruction *end : ends) {
    if (result)
      result->addIncoming(isa<ReturnInst>(end) ? end->getOperand(0) : PoisonValue::get(type),
                          end->getParent());
    IRBuilder<>(end).CreateBr(last);
    end->eraseFromParent();
  }
}

template <class... Passes> void runPasses(Function &function, FunctionAnalysisManager &analyses) {
  analyses.invalidate(function, PreservedAnalyses::none());
  (analyses.invalidate(function, Passes().run(function, analyses)), ...);
}

} // namespace

bool isTangled(Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> retreating;
  FindFunctionBackedges(function, retreating);
  if (retreating.size() <= thresholds::maxIrreducibleEdges) return false;
  const DominatorTree dominators(function);
  return count_if(retreating,
                  [&](const auto &edge) {
                    return !dominators.dominates(edge.second, edge.first);
                  }) > thresholds::maxIrreducibleEdges &&
         !hasCollectives(function);
}

bool normalise(Function &function, FunctionAnalysisManager &analyses) {
  keepValidFacts(function);
  dropHints(function);
  if (isTangled(function)) {
    removeUnreachableBlocks(function);
    analyses.invalidate(function, PreservedAnalyses::none());
    return analyses.getResult<NormalFormAnalysis>(function).holds;
  }
  // FixIrreducible and UnifyLoopExits understand only plain branches.
  runPasses<LowerSwitchPass>(function, analyses);
  removeUnreachableBlocks(function); // Also ends a block at a call that does not return.
  mergeReturns(function);
  EliminateUnreachableBlocks(function);
  runPasses<SplitEntryEdgesPass, FixIrreduciblePass, LoopSimplifyPass, UnifyLoopExitsPass>(
      function, analyses);
  runPasses<LoopSimplifyPass, LCSSAPass>(function, analyses);
  return analyses.getResult<NormalFormAnalysis>(function).holds;
}

NormalFormAnalysis::Result NormalFormAnalysis::run(Function &function,
                                                   FunctionAnalysisManager &analyses) {
  return {!isTangled(function) &&
          hasNormalControlFlow(function, analyses.getResult<LoopAnalysis>(function))};
}

bool hasNormalControlFlow(const Function &function, const LoopInfo &loops) {
  const bool plainBranches = all_of(function, [](const BasicBlock &block) {
    const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    return branch ? branch->isUnconditional() || branch->getSuccessor(0) != branch->getSuccessor(1)
                  : isa<ReturnInst>(block.getTerminator());
  });
  return plainBranches && all_of(loops.getLoopsInPreorder(), [](Loop *loop) {
           return loop->isLoopSimplifyForm() && loop->getUniqueExitBlock();
         });
}

} // namespace weft
