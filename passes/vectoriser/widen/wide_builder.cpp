#include "vectoriser/widen/wide_builder.h"

#include "common/facts.h"
#include "common/primitives.h"
#include "verify/expect.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace weft {

WideBuilder::WideBuilder(Function &wide, const ShapeInfo &shapes, const Packing &layouts,
                         const TargetTransformInfo &target)
    : IRBuilder<>(wide.getContext()), shapes(shapes), step(shapes.step()), target(target),
      packing(layouts), function_(wide) {}

void WideBuilder::defineScalar(const Value *value, unsigned row, Value *scalar) {
  // The other lanes are computed from this one, so it may be poison only if they all would be.
  const auto *copy = dyn_cast<Instruction>(scalar);
  expect(!copy || !copy->hasPoisonGeneratingAnnotations() || shapes[value].isUniformInRow() ||
             calledPrimitive(*value) ||
             (mask.empty() && programUndefinedIfPoison(cast<Instruction>(value))),
         "no poison flag on a scalar that stands for other lanes");
  if (isa<Instruction>(scalar) && !scalar->hasName()) scalar->setName(value->getName());
  scalars_[{value, row}] = scalar;
}

void WideBuilder::defineVectors(const Value *value, unsigned part, Components vectors) {
  for (Value *vector : vectors)
    if (isa<Instruction>(vector) && !vector->hasName()) vector->setName(value->getName());
  if (packing.isPacked(value))
    packed_[{value, part}] = vectors.front();
  else
    vectors_[{value, part}] = std::move(vectors);
}

Value *WideBuilder::scalar(Value *value, unsigned row) {
  if (!isa<Instruction, Argument>(value)) return value;
  if (!hasScalar(value))
    return CreateExtractElement(vector(value, row * step.interleave), uint64_t{0});
  Value *known = scalars_.lookup({value, row % rowsOf(value)});
  expect(known, "a value to be widened before its users");
  return known;
}

WideBuilder::Key WideBuilder::keyOf(const Value *value, unsigned part) const {
  part %= rowsOf(value) * step.interleave;
  return {value, shapes[value].isUniformInRow() ? part - part % step.interleave : part};
}

Components WideBuilder::vectors(Value *value, unsigned part) {
  const Key key = keyOf(value, part);
  if (const auto known = vectors_.find(key); known != vectors_.end()) return known->second;
  Components made = packing.isPacked(value) ? unpack(value, part) : expand(value, key.second);
  return vectors_[key] = made;
}

Value *WideBuilder::packed(Value *value, unsigned part) {
  if (packing.isPacked(value)) {
    Value *known = packed_.lookup(keyOf(value, part));
    expect(known, "a packed value to be widened before its users");
    return known;
  }
  if (value->getType()->isVectorTy() && shapes[value].isUniformInRow())
    return repeatWhole(scalar(value, rowOf(part)));
  const Components components = vectors(value, part);
  return all_equal(components) ? repeatLanes(components.front(), value->getType())
                               : pack(*this, components);
}

/// What is made from a value goes right after it, where every use can see it.
void WideBuilder::insertAfter(Value *definition) {
  if (auto *instruction = dyn_cast<Instruction>(definition))
    SetInsertPoint(instruction->getParent(), isa<PHINode>(instruction)
                                                 ? instruction->getParent()->getFirstNonPHIIt()
                                                 : std::next(instruction->getIterator()));
  else
    SetInsertPoint(&function_.getEntryBlock(), function_.getEntryBlock().begin());
}

Components WideBuilder::unpack(Value *value, unsigned part) {
  Value *whole = packed(value, part);
  const InsertPointGuard guard(*this);
  insertAfter(whole);
  // Narrow elements are split as words, which one poison element would spoil.
  if (whole->getType()->getScalarSizeInBits() < 32) whole = CreateFreeze(whole);
  return split(*this, whole, componentTypes(value->getType()).size());
}

/// The vectors of an exact value.
Components WideBuilder::expand(Value *value, unsigned part) {
  expect(shapes[value].isExact(), "a varying value to be widened before its users");
  Value *first = scalar(value, rowOf(part));
  const InsertPointGuard guard(*this);
  insertAfter(first);

  Components vectors;
  for (unsigned i = 0; i < componentTypes(value->getType()).size(); ++i)
    vectors.push_back(CreateVectorSplat(step.factor, component(first, i)));
  if (const uint64_t stride = shapes[value].stride) {
    const bool isPointer = value->getType()->isPointerTy();
    Value *steps =
        stepVector(isPointer ? getInt64Ty() : value->getType(), columnOf(part) * stride, stride);
    vectors.front() = isPointer ? CreatePtrAdd(first, steps) : CreateAdd(vectors.front(), steps);
  }
  return vectors;
}

FixedVectorType *WideBuilder::packedType(Type *vector) const {
  return FixedVectorType::get(vector->getScalarType(), step.factor * componentTypes(vector).size());
}

Value *WideBuilder::repeatLanes(Value *lanes, Type *vector) {
  const unsigned count = componentTypes(vector).size();
  return count == 1 ? lanes : CreateShuffleVector(lanes, createReplicatedMask(count, step.factor));
}

Value *WideBuilder::repeatWhole(Value *vector) {
  const unsigned count = componentTypes(vector->getType()).size();
  SmallVector<int, 64> sources;
  for (unsigned i = 0; i < step.factor * count; ++i) sources.push_back(int(i % count));
  return CreateShuffleVector(vector, sources);
}

Constant *WideBuilder::stepVector(Type *type, uint64_t first, uint64_t stride) const {
  SmallVector<Constant *, 16> elements;
  for (unsigned lane = 0; lane < step.factor; ++lane)
    elements.push_back(
        ConstantInt::get(type, first + lane * stride, false, /*ImplicitTrunc=*/true));
  return ConstantVector::get(elements);
}

Value *WideBuilder::join(ArrayRef<Value *> parts) {
  return parts.size() == 1 ? parts.front() : concatenateVectors(*this, parts);
}

Value *WideBuilder::component(Value *whole, unsigned index) {
  if (whole->getType()->isVectorTy()) return CreateExtractElement(whole, index);
  return whole->getType()->isStructTy() ? CreateExtractValue(whole, index) : whole;
}

Value *WideBuilder::assemble(Type *type, ArrayRef<Value *> components) {
  if (!type->isVectorTy() && !type->isStructTy()) return components.front();
  Value *whole = PoisonValue::get(type);
  for (const auto &[index, element] : enumerate(components))
    whole = type->isVectorTy() ? CreateInsertElement(whole, element, index)
                               : CreateInsertValue(whole, element, index);
  return whole;
}

Value *WideBuilder::maskOf(unsigned part, bool forAllRows) {
  if (mask.empty()) return nullptr;
  Value *active = mask[part];
  for (unsigned row = 1; forAllRows && row < step.rows; ++row)
    active = CreateOr(active, mask[part + row * step.interleave]);
  return active;
}

Value *WideBuilder::anyOf(ArrayRef<Value *> masks) { return CreateOrReduce(CreateOr(masks)); }

Value *WideBuilder::allOf(ArrayRef<Value *> masks) { return CreateAndReduce(CreateAnd(masks)); }

Value *WideBuilder::anyInRow(unsigned row) {
  return anyOf(ArrayRef(mask).slice(row * step.interleave, step.interleave));
}

Value *WideBuilder::insertCopy(Instruction *copy, bool standsForOthers) {
  // Inactive lanes may overflow where active ones are known not to.
  keepValidFacts(*copy, standsForOthers || !mask.empty() ? Change::Speculated : Change::Reordered);
  return Insert(copy);
}

BasicBlock *WideBuilder::createBlock(const Twine &name) {
  BasicBlock *current = GetInsertBlock();
  return BasicBlock::Create(getContext(), name, &function_,
                            current ? current->getNextNode() : nullptr);
}

AllocaInst *WideBuilder::createVariable(Type *type) {
  return IRBuilder<>(&function_.getEntryBlock(), function_.getEntryBlock().begin())
      .CreateAlloca(type);
}

AllocaInst *WideBuilder::temporary(Type *type, unsigned number) {
  AllocaInst *&memory = temporaries_[{type, number}];
  if (!memory) memory = createVariable(type);
  return memory;
}

Components WideBuilder::choose(Value *condition, function_ref<Components()> likely,
                               function_ref<Components()> unlikely) {
  BasicBlock *after = createBlock("join"), *slow = createBlock("slow"), *fast = createBlock("fast");
  CreateCondBr(condition, fast, slow, MDBuilder(getContext()).createBranchWeights(15, 1));

  Components merged;
  for (const auto &[block, emit] : {std::pair(fast, likely), std::pair(slow, unlikely)}) {
    SetInsertPoint(block);
    for (const auto &[index, value] : enumerate(emit())) {
      if (index == merged.size())
        merged.push_back(IRBuilder<>(after).CreatePHI(value->getType(), 2));
      cast<PHINode>(merged[index])->addIncoming(value, GetInsertBlock());
    }
    CreateBr(after);
  }
  SetInsertPoint(after);
  return merged;
}

} // namespace weft
