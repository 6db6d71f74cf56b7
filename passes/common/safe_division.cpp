#include "common/arithmetic.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

void makeTotal(Instruction &division) {
  IRBuilder<> builder(&division);
  Type *type = division.getType();
  const auto constant = [&](int64_t value) { return ConstantInt::getSigned(type, value); };
  Value *divisor = builder.CreateFreeze(division.getOperand(1));
  Value *isZero = builder.CreateIsNull(divisor);

  if (division.getOpcode() == Instruction::UDiv || division.getOpcode() == Instruction::URem) {
    division.setOperand(1, builder.CreateSelect(isZero, constant(1), divisor));
    return;
  }

  // Tests only the divisor, so that a uniform divisor stays uniform. The remainder by -1 equals
  // that by 1, and the quotient has the opposite sign.
  Value *isMinusOne = builder.CreateICmpEQ(divisor, constant(-1));
  division.setOperand(
      1, builder.CreateSelect(builder.CreateOr(isZero, isMinusOne), constant(1), divisor));
  if (division.getOpcode() == Instruction::SRem) return;
  Value *quotient = builder.Insert(division.clone());
  division.replaceAllUsesWith(
      builder.CreateSelect(isMinusOne, builder.CreateNeg(quotient), quotient));
  division.eraseFromParent();
}

} // namespace

PreservedAnalyses makeDivisionSafe(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction))
      makeTotal(instruction);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
