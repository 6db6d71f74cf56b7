#include "workarounds/workarounds.h"

#include "workarounds/fence.h"

#include <llvm/Analysis/DemandedBits.h>
#include <llvm/Analysis/ValueTracking.h>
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

} // namespace

PreservedAnalyses hideShortProducts(Function &function, FunctionAnalysisManager &analyses) {
  SmallVector<Instruction *> products;
  for (Instruction &instruction : instructions(function))
    if (instruction.getOpcode() == Instruction::Mul && instruction.getType()->isVectorTy() &&
        instruction.getType()->isIntOrIntVectorTy(64) &&
        (hasShortFactors(instruction) || isShiftedToShort(instruction, analyses)))
      products.push_back(&instruction);
  for (Instruction *product : products)
    fence(*product, to_vector(make_pointer_range(product->uses())));
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
