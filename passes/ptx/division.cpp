#include "ptx/passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace weft::ptx {

PreservedAnalyses relaxDivision(Function &function) {
  for (Instruction &division : make_early_inc_range(instructions(function))) {
    if (division.getOpcode() != Instruction::FDiv || !division.getType()->isFloatTy()) continue;
    const bool isRelaxed = division.hasApproxFunc();
    if (!isRelaxed && cast<FPMathOperator>(division).getFPAccuracy() < 2) continue;
    IRBuilder<> builder(&division);
    Value *quotient = builder.CreateIntrinsic(isRelaxed ? Intrinsic::nvvm_div_approx_ftz_f
                                                        : Intrinsic::nvvm_div_full,
                                              {division.getOperand(0), division.getOperand(1)});
    quotient->takeName(&division);
    division.replaceAllUsesWith(quotient);
    division.eraseFromParent();
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft::ptx
