#include "vectoriser/widen/lane_addresses.h"

#include "analysis/linear_address.h"

#include <llvm/IR/Operator.h>

using namespace llvm;

namespace weft {

LaneAddresses::LaneAddresses(WideBuilder &builder, Instruction &user, const Access &access)
    : builder_(builder), user_(user), pointer_(user.getOperand(isa<StoreInst>(user))),
      access_(access) {
  if (!access.smallObject) return;
  // What the lanes of a row share is peeled off, so that it is added once, as a scalar.
  const auto isShared = [&](const Value *value) { return builder.shapes[value].isUniformInRow(); };
  const LinearAddress address(pointer_, [&](Value *value) {
    const auto *sum = dyn_cast<AddOperator>(value);
    return !isShared(value) && (!sum || any_of(sum->operands(), isShared));
  });
  for (const auto &[index, scale] : address.scales)
    (isShared(index) ? sharedTerms_ : laneTerms_).push_back({index, scale});
  constant_ = address.constant;
  if (isShared(address.base) && !laneTerms_.empty()) base_ = address.base;
}

Value *LaneAddresses::offsetOf(Value *address) const {
  Value *object = builder_.scalar(access_.smallObject, 0);
  if (address == object) return builder_.getInt32(0);
  Value *end = builder_.CreatePtrToInt(address, builder_.getInt64Ty());
  Value *start = builder_.CreatePtrToInt(object, builder_.getInt64Ty());
  return builder_.CreateTrunc(builder_.CreateSub(end, start), builder_.getInt32Ty());
}

Value *LaneAddresses::sharedOffset(unsigned row) const {
  Value *sum =
      builder_.CreateAdd(offsetOf(builder_.scalar(base_, row)), builder_.getInt32(constant_));
  for (const auto &[index, scale] : sharedTerms_) {
    Value *term = builder_.CreateSExtOrTrunc(builder_.scalar(index, row), builder_.getInt32Ty());
    sum = builder_.CreateAdd(sum, builder_.CreateMul(term, builder_.getInt32(scale)));
  }
  return sum;
}

Value *LaneAddresses::laneOffsets(unsigned part) const {
  Type *type = builder_.widen(builder_.getInt32Ty());
  Value *sum = nullptr;
  for (const auto &[index, scale] : laneTerms_) {
    Value *term = builder_.CreateMul(builder_.CreateSExtOrTrunc(builder_.vector(index, part), type),
                                     ConstantInt::get(type, scale));
    sum = sum ? builder_.CreateAdd(sum, term) : term;
  }
  return sum;
}

Value *LaneAddresses::offsets(unsigned part, uint32_t bias) const {
  Value *shared = builder_.CreateAdd(sharedOffset(builder_.rowOf(part)), builder_.getInt32(bias));
  return builder_.CreateAdd(laneOffsets(part),
                            builder_.CreateVectorSplat(builder_.step.factor, shared));
}

Value *LaneAddresses::strided(unsigned part, unsigned lane) const {
  Value *first = builder_.scalar(pointer_, builder_.rowOf(part));
  if (!builder_.mask.empty() && !builder_.shapes[pointer_].isExact())
    first = builder_.CreatePtrAdd(builder_.scalar(access_.smallObject, 0), offsetOf(first));
  const uint64_t distance = uint64_t(access_.stride) * (builder_.columnOf(part) + lane);
  return distance ? builder_.CreatePtrAdd(first, builder_.getInt64(distance)) : first;
}

Value *LaneAddresses::all(unsigned part) const {
  return base_ ? builder_.CreatePtrAdd(builder_.scalar(access_.smallObject, 0), offsets(part, 0))
               : builder_.vector(pointer_, part);
}

std::pair<Value *, Value *> LaneAddresses::wordsAround(unsigned part, uint32_t size) const {
  Value *object = builder_.scalar(access_.smallObject, 0), *places = offsets(part, 0);
  Value *start = builder_.CreateVectorSplat(builder_.step.factor,
                                            builder_.CreatePtrToInt(object, builder_.getInt32Ty()));
  Value *before = builder_.CreateBinaryIntrinsic(
      Intrinsic::umin, builder_.CreateAnd(builder_.CreateAdd(start, places), 3),
      ConstantInt::get(places->getType(), 4 - size));
  return {builder_.CreatePtrAdd(object, builder_.CreateSub(places, before)), before};
}

/// The load that the address follows from by casts and indexing alone, if it is at a known stride
/// and would give the same again at `user_`.
LoadInst *LaneAddresses::findLoadedIndex() const {
  const auto varies = [&](const Value *value) { return !builder_.shapes[value].isUniformInRow(); };
  Value *source = pointer_;
  while (isa<GetElementPtrInst, ZExtInst, SExtInst>(source)) {
    const auto operands = cast<User>(source)->operands();
    if (count_if(operands, varies) != 1) return nullptr;
    source = *find_if(operands, varies);
  }
  auto *load = dyn_cast<LoadInst>(source);
  if (!load || load->getParent() != user_.getParent() ||
      classifyAccess(*load, builder_.shapes).pattern != Access::Consecutive)
    return nullptr;
  constexpr unsigned maxDistance = 32;
  const Instruction *between = load;
  for (unsigned i = 0; i < maxDistance && between != &user_ && !between->mayWriteToMemory(); ++i)
    between = between->getNextNode();
  return between == &user_ ? load : nullptr;
}

/// `value` as a scalar, for the lane whose loaded index is `index`.
Value *LaneAddresses::recompute(Value *value, unsigned part, Value *index) const {
  if (builder_.shapes[value].isUniformInRow()) return builder_.scalar(value, builder_.rowOf(part));
  if (isa<LoadInst>(value)) return index;
  Instruction *copy = cast<Instruction>(value)->clone();
  for (Use &operand : copy->operands()) operand = recompute(operand, part, index);
  return builder_.Insert(copy);
}

SmallVector<Value *, 16> LaneAddresses::each(unsigned part, Value *mask, Type *accessed) const {
  const unsigned lanes = builder_.step.factor;
  SmallVector<Value *, 16> pointers;
  if (!mask && access_.pattern != Access::Scattered) {
    for (unsigned lane = 0; lane < lanes; ++lane) pointers.push_back(strided(part, lane));
    return pointers;
  }

  // Loading an index again is cheaper than taking it out of a vector.
  if (LoadInst *load = mask ? nullptr : findLoadedIndex()) {
    const LaneAddresses indices(builder_, *load, classifyAccess(*load, builder_.shapes));
    for (unsigned lane = 0; lane < lanes; ++lane)
      pointers.push_back(
          recompute(pointer_, part,
                    builder_.CreateAlignedLoad(load->getType(), indices.strided(part, lane),
                                               load->getAlign())));
    return pointers;
  }

  // Offsets are unsigned, which costs nothing to widen, and count from 2 GiB before the object:
  // kernels that read a little before a buffer work on other runtimes.
  constexpr uint32_t bias = 1u << 31;
  Value *origin = base_ ? builder_.CreatePtrAdd(builder_.scalar(access_.smallObject, 0),
                                                builder_.getInt64(-uint64_t{bias}))
                        : nullptr;
  Value *places = base_ ? offsets(part, bias) : builder_.vector(pointer_, part);
  if (mask) {
    // Some lane of the step is active, so the object is large enough for an access at its start.
    Value *safe =
        base_ ? builder_.getInt32(bias)
              : builder_.CreateAddrSpaceCast(builder_.temporary(accessed), pointer_->getType());
    places = builder_.CreateSelect(mask, places, builder_.CreateVectorSplat(lanes, safe));
  }
  for (unsigned lane = 0; lane < lanes; ++lane) {
    Value *place = builder_.CreateExtractElement(places, lane);
    pointers.push_back(
        base_ ? builder_.CreatePtrAdd(origin, builder_.CreateZExt(place, builder_.getInt64Ty()))
              : place);
  }
  return pointers;
}

std::pair<Value *, Value *> LaneAddresses::testStride(unsigned part) const {
  Value *places =
      builder_.CreateFreeze(base_ ? laneOffsets(part)
                                  : builder_.CreatePtrToInt(builder_.vector(pointer_, part),
                                                            builder_.widen(builder_.getInt64Ty())));
  Value *first = builder_.CreateExtractElement(places, uint64_t{0});
  Value *expected = builder_.CreateAdd(builder_.CreateVectorSplat(builder_.step.factor, first),
                                       builder_.stepVector(first->getType(), 0, access_.stride));
  Value *holds = builder_.allOf(builder_.CreateICmpEQ(places, expected));
  if (!base_)
    return {holds, builder_.CreateExtractElement(builder_.vector(pointer_, part), uint64_t{0})};
  return {holds,
          builder_.CreatePtrAdd(builder_.scalar(access_.smallObject, 0),
                                builder_.CreateAdd(sharedOffset(builder_.rowOf(part)), first))};
}

} // namespace weft
