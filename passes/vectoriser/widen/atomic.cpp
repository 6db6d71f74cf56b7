#include "vectoriser/widen/instruction.h"

#include "vectoriser/widen/lane_addresses.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft {
namespace {

/// The operation that combines the operands of several updates into that of one.
std::optional<RecurKind> mergingOperation(AtomicRMWInst::BinOp update) {
  switch (update) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub: return RecurKind::Add;
  case AtomicRMWInst::And: return RecurKind::And;
  case AtomicRMWInst::Or: return RecurKind::Or;
  case AtomicRMWInst::Xor: return RecurKind::Xor;
  case AtomicRMWInst::Max: return RecurKind::SMax;
  case AtomicRMWInst::Min: return RecurKind::SMin;
  case AtomicRMWInst::UMax: return RecurKind::UMax;
  case AtomicRMWInst::UMin: return RecurKind::UMin;
  default: return std::nullopt;
  }
}

/// Each lane's sum of itself and the lanes before it.
Value *prefixSums(WideBuilder &builder, Value *vector) {
  const unsigned lanes = builder.step.factor;
  for (unsigned distance = 1; distance < lanes; distance *= 2)
    vector = builder.CreateAdd(
        vector, builder.CreateShuffleVector(Constant::getNullValue(vector->getType()), vector,
                                            createSequentialMask(lanes - distance, lanes, 0)));
  return vector;
}

/// With all lanes active and no result wanted, as in a histogram, there is no need for a loop.
void updateEachLane(WideBuilder &builder, AtomicRMWInst &update) {
  Value *pointer = update.getPointerOperand();
  const LaneAddresses addresses(
      builder, update, {.smallObject = findSmallObject(pointer, builder.shapes.variant())});
  for (unsigned part = 0; part < builder.step.parts(); ++part)
    for (const auto &[lane, address] : enumerate(addresses.each(part, nullptr, update.getType()))) {
      Instruction *copy = update.clone();
      copy->setOperand(0, address);
      copy->setOperand(
          1, builder.CreateExtractElement(builder.vector(update.getValOperand(), part), lane));
      builder.Insert(copy);
    }
}

/// The operands of each part, with `identity` in the inactive lanes.
Components activeOperands(WideBuilder &builder, AtomicRMWInst &update, Value *identity) {
  identity = builder.CreateVectorSplat(builder.step.factor, identity);
  Components operands;
  for (unsigned part = 0; part < builder.step.parts(); ++part) {
    Value *operand = builder.vector(update.getValOperand(), part);
    operands.push_back(builder.mask.empty()
                           ? operand
                           : builder.CreateSelect(builder.mask[part], operand, identity));
  }
  return operands;
}

} // namespace

bool mergesLanes(const AtomicRMWInst &update, const ShapeInfo &shapes) {
  return mergingOperation(update.getOperation()) &&
         shapes[update.getPointerOperand()].isUniform() &&
         (update.use_empty() || update.getOperation() == AtomicRMWInst::Add);
}

void widenAtomic(WideBuilder &builder, AtomicRMWInst &update) {
  const auto kind = mergingOperation(update.getOperation());
  const unsigned parts = builder.step.parts(), lanes = builder.step.factor;
  if (!mergesLanes(update, builder.shapes))
    return builder.mask.empty() && update.use_empty() && !update.getType()->isVectorTy()
               ? updateEachLane(builder, update)
               : scalarise(builder, update, 0, parts, false);

  const Components operands =
      activeOperands(builder, update, getRecurrenceIdentity(*kind, update.getType(), {}));
  Instruction *merged = update.clone();
  merged->setOperand(0, builder.scalar(update.getPointerOperand(), 0));
  merged->setOperand(1, createSimpleReduction(builder, builder.join(operands), *kind));
  Value *before = builder.Insert(merged);

  for (unsigned part = 0; part < parts && !update.use_empty(); ++part) {
    Value *after = builder.CreateAdd(builder.CreateVectorSplat(lanes, before),
                                     prefixSums(builder, operands[part]));
    builder.defineVectors(&update, part, {builder.CreateSub(after, operands[part])});
    before = builder.CreateExtractElement(after, lanes - 1);
  }
}

} // namespace weft
