#include "analysis/array_uses.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace weft {
namespace {

bool isWholeBytes(Type *type) {
  Type *element = type->getScalarType();
  const uint64_t bits = element->getPrimitiveSizeInBits();
  return type->isPointerTy() || (bits >= 8 && isPowerOf2_64(bits));
}

/// A known divisor of a pointer's offset from its base.
Align alignmentOfStep(const Instruction &pointer) {
  Align alignment(Value::MaximumAlignment);
  const auto *element = dyn_cast<GetElementPtrInst>(&pointer);
  if (!element) return alignment;
  const DataLayout &layout = pointer.getDataLayout();
  SmallMapVector<Value *, APInt, 4> indices;
  APInt offset(64, 0);
  element->collectOffset(layout, 64, indices, offset);
  for (const auto &[index, scale] : indices) {
    const unsigned zeros = computeKnownBits(index, layout).countMinTrailingZeros();
    alignment = commonAlignment(alignment, scale.shl(std::min(zeros, 64U)).getZExtValue());
  }
  return commonAlignment(alignment, offset.getZExtValue());
}

} // namespace

ArrayUses::ArrayUses(AllocaInst &slot) {
  pointers.insert(&slot);
  for (size_t i = 0; i < pointers.size(); ++i)
    for (const Use &use : pointers[i]->uses()) note(use);
  for (Instruction *pointer : pointers)
    if (isa<PHINode, SelectInst>(pointer))
      for (Value *choice : pointer->operands())
        allVisible &= !choice->getType()->isPointerTy() || isa<UndefValue>(choice) ||
                      pointers.contains(dyn_cast<Instruction>(choice));
  proveAlignments(slot.getAlign());
}

void ArrayUses::proveAlignments(Align ofStart) {
  for (Instruction *pointer : pointers)
    alignments_[pointer] = std::min(ofStart, alignmentOfStep(*pointer));
  for (SmallVector<Instruction *> pending(pointers.getArrayRef()); !pending.empty();) {
    Instruction *pointer = pending.pop_back_val();
    for (User *user : pointer->users())
      if (const auto known = alignments_.find(user);
          known != alignments_.end() && known->second > alignments_[pointer]) {
        known->second = alignments_[pointer];
        pending.push_back(cast<Instruction>(user));
      }
  }
}

Align ArrayUses::alignmentOf(const Instruction &access) const {
  return alignments_.at(getLoadStorePointerOperand(&access));
}

void ArrayUses::note(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  auto *block = dyn_cast<MemIntrinsic>(user);
  if (isa<GetElementPtrInst, PHINode, SelectInst>(user) && user->getType()->isPointerTy()) {
    pointers.insert(user);
  } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
    accesses.insert(user);
    allVisible &= isWholeBytes(getLoadStoreType(user));
  } else if (block && !isa<MemMoveInst>(block) && isa<ConstantInt>(block->getLength())) {
    blocks.insert(block);
  } else if (user->isLifetimeStartOrEnd()) {
    lifetimes.push_back(cast<IntrinsicInst>(user));
  } else {
    allVisible &= isa<ICmpInst>(user);
  }
}

Value *ArrayOffsets::of(Value *pointer) {
  Type *type = Type::getInt64Ty(pointer->getContext());
  if (isa<AllocaInst, UndefValue>(pointer)) return ConstantInt::get(type, 0);
  if (Value *known = offsets_.lookup(pointer)) return known;

  IRBuilder<> builder(cast<Instruction>(pointer));
  Value *offset = nullptr;
  if (auto *phi = dyn_cast<PHINode>(pointer)) {
    PHINode *merged = builder.CreatePHI(type, phi->getNumIncomingValues());
    offsets_[pointer] = offset = merged;
    for (const auto &[value, from] : zip(phi->incoming_values(), phi->blocks()))
      merged->addIncoming(of(value), from);
  } else if (auto *choice = dyn_cast<SelectInst>(pointer)) {
    Value *ifTrue = of(choice->getTrueValue()), *ifFalse = of(choice->getFalseValue());
    offset = builder.CreateSelect(choice->getCondition(), ifTrue, ifFalse);
  } else {
    auto *element = cast<GetElementPtrInst>(pointer);
    Value *base = of(element->getPointerOperand());
    offset = builder.CreateAdd(base, emitGEPOffset(&builder, element->getDataLayout(), element));
  }
  return offsets_[pointer] = offset;
}

} // namespace weft
