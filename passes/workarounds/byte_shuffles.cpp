#include "workarounds/workarounds.h"

#include "workarounds/fence.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {
namespace {

unsigned bytesOf(const Value &vector) {
  return cast<FixedVectorType>(vector.getType())->getNumElements();
}

bool isWideByteShuffle(const Instruction &instruction) {
  return isa<ShuffleVectorInst>(instruction) && instruction.getType()->isIntOrIntVectorTy(8) &&
         std::max(bytesOf(instruction), bytesOf(*instruction.getOperand(0))) > 32;
}

/// The code generator also makes such arithmetic of selects, truncations and intrinsics.
bool mayBeArithmetic(const Value *value) {
  return isa<BinaryOperator, SelectInst, TruncInst, FreezeInst, IntrinsicInst>(value) &&
         !cast<Instruction>(value)->mayReadOrWriteMemory();
}

} // namespace

PreservedAnalyses isolateByteShuffles(Function &function) {
  MapVector<Instruction *, SmallVector<Use *>> hidden;
  for (Instruction &shuffle : make_filter_range(instructions(function), isWideByteShuffle)) {
    for (Use &source : shuffle.operands())
      if (mayBeArithmetic(source)) hidden[cast<Instruction>(source)].push_back(&source);
    for (Use &use : shuffle.uses())
      if (mayBeArithmetic(use.getUser())) hidden[&shuffle].push_back(&use);
  }
  for (const auto &[vector, uses] : hidden)
    if (bytesOf(*vector) % 4 == 0) fence(*vector, uses);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
