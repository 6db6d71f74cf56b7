#include "vectoriser/widen/instruction.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace weft {
namespace {

Value *shuffleEachLane(WideBuilder &builder, const ShuffleVectorInst &shuffle, unsigned part) {
  const int count = int(componentTypes(shuffle.getOperand(0)->getType()).size());
  const int lanes = int(builder.step.factor);
  SmallVector<int, 64> sources;
  for (int lane = 0; lane < lanes; ++lane)
    for (const int source : shuffle.getShuffleMask())
      sources.push_back(source < 0 ? PoisonMaskElem
                                   : (source / count * lanes + lane) * count + source % count);
  return builder.CreateShuffleVector(builder.packed(shuffle.getOperand(0), part),
                                     builder.packed(shuffle.getOperand(1), part), sources);
}

Value *widenOperand(WideBuilder &builder, const Use &operand, unsigned part) {
  const User *user = operand.getUser();
  if (const auto *call = dyn_cast<IntrinsicInst>(user);
      call &&
      isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), operand.getOperandNo(), nullptr))
    return operand;
  if (!isa<SelectInst>(user) || operand->getType()->isVectorTy())
    return builder.packed(operand, part);
  return builder.shapes[operand].isUniformInRow()
             ? builder.scalar(operand, builder.rowOf(part))
             : builder.repeatLanes(builder.vector(operand, part), user->getType());
}

Value *widenPart(WideBuilder &builder, Instruction &instruction, unsigned part) {
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    return shuffleEachLane(builder, *shuffle, part);

  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  SmallVector<Value *, 4> operands;
  for (const Use &operand : call ? call->args() : instruction.operands())
    operands.push_back(widenOperand(builder, operand, part));
  Type *type = builder.packedType(instruction.getType());
  if (call)
    return builder.CreateIntrinsic(type, call->getIntrinsicID(), operands,
                                   isa<FPMathOperator>(call) ? call : nullptr);

  Instruction *copy = instruction.clone();
  copy->mutateType(type);
  for (const auto &[index, value] : enumerate(operands)) copy->setOperand(index, value);
  return builder.insertCopy(copy);
}

} // namespace

void widenPacked(WideBuilder &builder, Instruction &instruction) {
  for (unsigned part = 0; part < builder.partsOf(&instruction); ++part)
    builder.defineVectors(&instruction, part, {widenPart(builder, instruction, part)});
}

} // namespace weft
