#include "workgroup/passes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {
namespace {

bool readsOnlyLowHalf(const User *user) {
  return (isa<TruncInst>(user) && user->getType()->getIntegerBitWidth() <= 32) ||
         match(user, m_Shl(m_Value(), m_SpecificInt(32))) ||
         match(user, m_And(m_Value(), m_SpecificInt(UINT32_MAX)));
}

/// What is added to the low half of `counter` on the way to `next`, if that is all that happens.
Value *stepOf(PHINode &counter, Value *next) {
  const auto self = m_Specific(&counter);
  const auto extended = m_CombineOr(m_AShr(m_Shl(self, m_SpecificInt(32)), m_SpecificInt(32)),
                                    m_And(self, m_SpecificInt(UINT32_MAX)));
  Value *step = nullptr;
  return match(next, m_c_Add(extended, m_Value(step))) ? step : nullptr;
}

bool narrow(PHINode &counter, const Loop &loop) {
  BasicBlock *before = loop.getLoopPredecessor(), *latch = loop.getLoopLatch();
  if (!before || !latch || counter.getNumIncomingValues() != 2 ||
      !counter.getType()->isIntegerTy(64) || !all_of(counter.users(), readsOnlyLowHalf))
    return false;
  Value *step = stepOf(counter, counter.getIncomingValueForBlock(latch));
  if (!step || !loop.isLoopInvariant(step)) return false;

  IRBuilder<> builder(&counter);
  Type *word = builder.getInt32Ty();
  PHINode *low = builder.CreatePHI(word, 2, counter.getName());
  builder.SetInsertPoint(before->getTerminator());
  low->addIncoming(builder.CreateTrunc(counter.getIncomingValueForBlock(before), word), before);
  step = builder.CreateTrunc(step, word);
  auto *next = cast<Instruction>(counter.getIncomingValueForBlock(latch));
  builder.SetInsertPoint(next);
  Value *sum = builder.CreateAdd(low, step);
  low->addIncoming(sum, latch);
  for (User *user : next->users())
    if (isa<TruncInst>(user) && user->getType() == word) user->replaceAllUsesWith(sum);

  for (User *user : counter.users()) cast<Instruction>(user)->dropPoisonGeneratingFlags();
  builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
  counter.replaceAllUsesWith(builder.CreateZExt(low, counter.getType()));
  counter.eraseFromParent();
  return true;
}

} // namespace

PreservedAnalyses narrowCounters(Function &kernel, FunctionAnalysisManager &analyses) {
  bool hasChanged = false;
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(kernel).getLoopsInPreorder())
    for (PHINode &counter : make_early_inc_range(loop->getHeader()->phis()))
      hasChanged |= narrow(counter, *loop);
  return hasChanged ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

} // namespace weft
