#include "cpu/short_products.h"

#include <llvm/Analysis/DemandedBits.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {
namespace {

bool hasShortFactors(const Instruction &product) {
  return all_of(product.operands(), [&](const Value *factor) {
    return ComputeMaxSignificantBits(factor, product.getDataLayout()) <= 16;
  });
}

bool isShiftedToShort(Instruction &product, FunctionAnalysisManager &analyses) {
  return any_of(product.users(), [&](User *user) {
    return match(user, m_Shr(m_Specific(&product), m_Constant())) &&
           analyses.getResult<DemandedBitsAnalysis>(*product.getFunction())
               .getDemandedBits(cast<Instruction>(user))
               .isIntN(16);
  });
}

/// The fence costs no instruction, but takes only floating-point values.
void fence(Instruction &product) {
  const auto uses = to_vector(make_pointer_range(product.uses()));
  IRBuilder<> builder(product.getNextNode());
  Type *reals = product.getType()->getWithNewType(builder.getDoubleTy());
  Value *hidden = builder.CreateBitCast(
      builder.CreateArithmeticFence(builder.CreateBitCast(&product, reals), reals),
      product.getType());
  for (Use *use : uses) use->set(hidden);
}

} // namespace

PreservedAnalyses GuardShortProductsPass::run(Function &function,
                                              FunctionAnalysisManager &analyses) {
  SmallVector<Instruction *> products;
  for (Instruction &instruction : instructions(function))
    if (instruction.getOpcode() == Instruction::Mul && instruction.getType()->isVectorTy() &&
        instruction.getType()->isIntOrIntVectorTy(64) &&
        (hasShortFactors(instruction) || isShiftedToShort(instruction, analyses)))
      products.push_back(&instruction);
  for (Instruction *product : products) fence(*product);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
