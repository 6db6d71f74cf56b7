#include "workarounds/workarounds.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

/// Whether LLVM's search for a constant goes through `part`.
bool isSearched(const Instruction &part) {
  return isa<TruncInst, SExtInst, ZExtInst>(part) ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Or, Instruction::Xor},
                      part.getOpcode());
}

bool mayWrap(const Instruction &part) {
  if (isa<TruncInst>(part)) {
    const auto *wide = dyn_cast<Instruction>(part.getOperand(0));
    return wide && isSearched(*wide);
  }
  return part.getOpcode() == Instruction::Add && part.getType()->getScalarSizeInBits() < 64 &&
         !part.hasNoSignedWrap() && any_of(part.operand_values(), IsaPred<Constant>);
}

} // namespace

PreservedAnalyses freezeWrappingIndices(Function &function) {
  SetVector<Instruction *> users;
  for (Instruction &instruction : instructions(function))
    if (isa<GetElementPtrInst>(instruction)) users.insert(&instruction);

  for (size_t i = 0; i < users.size(); ++i)
    for (Use &use : users[i]->operands()) {
      auto *part = dyn_cast<Instruction>(use);
      if (!part || !isSearched(*part)) continue;
      if (mayWrap(*part))
        use.set(IRBuilder<>(users[i]).CreateFreeze(part));
      else
        users.insert(part);
    }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
