#include "common/arithmetic.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {

PreservedAnalyses widenConversions(Function &function) {
  for (Instruction &conversion : make_early_inc_range(instructions(function))) {
    Type *type = conversion.getType();
    if (!isa<FPToSIInst, FPToUIInst>(conversion) || type->getScalarSizeInBits() >= 32) continue;
    IRBuilder<> builder(&conversion);
    conversion.replaceAllUsesWith(builder.CreateTrunc(
        builder.CreateFPToSI(conversion.getOperand(0), type->getWithNewBitWidth(32)), type));
    conversion.eraseFromParent();
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

PreservedAnalyses freezeConversions(Function &function) {
  for (Instruction &conversion : make_early_inc_range(instructions(function))) {
    if (!isa<FPToSIInst, FPToUIInst>(conversion)) continue;
    Value *frozen = IRBuilder<>(conversion.getNextNode()).CreateFreeze(&conversion);
    conversion.replaceUsesWithIf(frozen, [&](const Use &use) { return use.getUser() != frozen; });
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
