#include "common/arithmetic.h"

#include "common/call_graph.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace weft {
namespace {

using Instructions = SetVector<Instruction *>;

/// Whether an operand that has overflowed would leave the result far too large for an index.
bool keepsMagnitude(const Instruction &instruction) {
  if (!instruction.getType()->isIntOrIntVectorTy()) return false;
  if (isa<TruncInst>(instruction)) return instruction.getType()->getScalarSizeInBits() >= 32;
  return isa<OverflowingBinaryOperator, SExtInst, ZExtInst, PHINode, SelectInst, FreezeInst>(
      instruction);
}

/// What the instructions that pass `isUser` get their operands from, through `keepsMagnitude`.
template <class Test> Instructions sourcesOf(Function &function, Test isUser) {
  Instructions sources;
  const auto addOperands = [&](Instruction &user) {
    for (Value *operand : user.operands())
      if (auto *source = dyn_cast<Instruction>(operand); source && keepsMagnitude(*source))
        sources.insert(source);
  };
  for (Instruction &instruction : instructions(function))
    if (isUser(instruction)) addOperands(instruction);
  for (size_t i = 0; i < sources.size(); ++i) addOperands(*sources[i]);
  return sources;
}

Instructions productsAndTheirResults(Function &function) {
  Instructions results;
  for (Instruction &instruction : instructions(function))
    if (is_contained({Instruction::Mul, Instruction::Shl}, instruction.getOpcode()) ||
        calledSubroutine(instruction))
      results.insert(&instruction);
  if (isSubroutine(function))
    for (Argument &argument : function.args())
      for (User *user : argument.users()) results.insert(cast<Instruction>(user));
  for (size_t i = 0; i < results.size(); ++i)
    for (User *user : results[i]->users())
      if (!isa<GetElementPtrInst, ICmpInst>(user)) results.insert(cast<Instruction>(user));
  return results;
}

} // namespace

PreservedAnalyses wrapProducts(Function &function) {
  const Instructions indices = sourcesOf(function, IsaPred<GetElementPtrInst>);
  const Instructions data = sourcesOf(function, [](const Instruction &user) {
    return !keepsMagnitude(user) && !isa<GetElementPtrInst, ICmpInst>(user);
  });
  for (Instruction *result : productsAndTheirResults(function))
    if (isa<OverflowingBinaryOperator>(result) && data.contains(result) &&
        !indices.contains(result))
      result->setHasNoSignedWrap(false);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
