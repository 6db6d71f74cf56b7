#include "workarounds/workarounds.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {

PreservedAnalyses keepTruncations(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    Instruction *value = nullptr;
    // Not only a `trunc`: narrow arithmetic and conversions are often done wide and then truncated.
    if (match(&instruction, m_Intrinsic<Intrinsic::masked_store>(m_Instruction(value))) &&
        value->getType()->isIntOrIntVectorTy() && value->getType()->getScalarSizeInBits() < 64)
      IRBuilder<>(&instruction)
          .CreateCall(Intrinsic::getOrInsertDeclaration(function.getParent(), Intrinsic::fake_use),
                      value);
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
