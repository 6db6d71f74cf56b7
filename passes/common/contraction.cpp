#include "common/arithmetic.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {

PreservedAnalyses resolveContraction(Function &function, bool hasFma, bool hasHalfFma) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || call->getIntrinsicID() != Intrinsic::fmuladd) continue;
    IRBuilder<> builder(call);
    builder.setFastMathFlags(call->getFastMathFlags());
    Value *a = call->getArgOperand(0), *b = call->getArgOperand(1), *c = call->getArgOperand(2);
    const bool fuses = call->getType()->getScalarType()->isHalfTy() ? hasHalfFma : hasFma;
    call->replaceAllUsesWith(fuses ? builder.CreateFMA(a, b, c)
                                   : builder.CreateFAdd(builder.CreateFMul(a, b), c));
    call->eraseFromParent();
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
