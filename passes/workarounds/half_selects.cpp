#include "workarounds/workarounds.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {

PreservedAnalyses selectHalvesAsIntegers(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *select = dyn_cast<SelectInst>(&instruction);
    if (!select || !select->getType()->getScalarType()->isHalfTy() ||
        select->getCondition()->getType()->isVectorTy())
      continue;
    IRBuilder<> builder(select);
    Type *bits = select->getType()->getWithNewType(builder.getInt16Ty());
    Value *ifTrue = builder.CreateBitCast(select->getTrueValue(), bits);
    Value *ifFalse = builder.CreateBitCast(select->getFalseValue(), bits);
    Value *chosen = builder.CreateSelect(select->getCondition(), ifTrue, ifFalse);
    select->replaceAllUsesWith(builder.CreateBitCast(chosen, select->getType()));
    select->eraseFromParent();
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
