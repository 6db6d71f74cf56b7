#include "vectoriser/lane_addresses.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {

LaneAddresses::LaneAddresses(WideBuilder &builder, Value *pointer, const Access &access)
    : builder_(builder), pointer_(pointer), access_(access) {
  if (access.smallObject && (!decompose(pointer) || laneTerms_.empty())) base_ = nullptr;
}

bool LaneAddresses::decompose(Value *pointer) {
  base_ = pointer;
  if (builder_.shapes[pointer].isUniformInRow()) return true;
  auto *element = dyn_cast<GetElementPtrInst>(pointer);
  SmallMapVector<Value *, APInt, 4> indices;
  APInt offset(64, 0);
  if (!element || !element->collectOffset(element->getDataLayout(), 64, indices, offset))
    return false;
  constant_ += offset.getZExtValue();
  for (const auto &[index, scale] : indices) addTerm(index, scale.getZExtValue(), 0);
  return decompose(element->getPointerOperand());
}

/// Peels off what the lanes of a row share, so that it is added once, as a scalar.
void LaneAddresses::addTerm(Value *index, uint32_t scale, unsigned depth) {
  const auto isShared = [&](Value *value) { return builder_.shapes[value].isUniformInRow(); };
  const auto isWide = [](Value *value) { return value->getType()->getIntegerBitWidth() >= 32; };
  if (isShared(index)) return sharedTerms_.push_back({index, scale});

  Value *left = nullptr, *right = nullptr;
  uint64_t number = 0;
  if (depth > 8 || !isWide(index)) return laneTerms_.push_back({index, scale});
  if (match(index, m_CombineOr(m_ZExtOrSExt(m_Value(left)), m_Trunc(m_Value(left)))) &&
      isWide(left))
    return addTerm(left, scale, depth + 1);
  if (match(index, m_Shl(m_Value(left), m_ConstantInt(number))) && number < 32)
    return addTerm(left, scale << number, depth + 1);
  if (match(index, m_Add(m_Value(left), m_Value(right))) && (isShared(left) || isShared(right))) {
    addTerm(left, scale, depth + 1);
    return addTerm(right, scale, depth + 1);
  }
  laneTerms_.push_back({index, scale});
}

Value *LaneAddresses::offsetOf(Value *address) const {
  Value *object = builder_.scalar(access_.smallObject, 0);
  if (address == object) return builder_.getInt32(0);
  return builder_.CreateTrunc(builder_.CreatePtrDiff(builder_.getInt8Ty(), address, object),
                              builder_.getInt32Ty());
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

Value *LaneAddresses::offsets(unsigned part) const {
  Value *shared = sharedOffset(builder_.rowOf(part));
  return builder_.CreateAdd(laneOffsets(part),
                            builder_.CreateVectorSplat(builder_.step.lanes, shared));
}

Value *LaneAddresses::strided(unsigned part, unsigned lane) const {
  Value *first = builder_.scalar(pointer_, builder_.rowOf(part));
  if (!builder_.mask.empty() && !builder_.shapes[pointer_].isExact())
    first = builder_.CreatePtrAdd(builder_.scalar(access_.smallObject, 0), offsetOf(first));
  const uint64_t distance = uint64_t(access_.stride) * (builder_.columnOf(part) + lane);
  return distance ? builder_.CreatePtrAdd(first, builder_.getInt64(distance)) : first;
}

Value *LaneAddresses::all(unsigned part) const {
  return base_ ? builder_.CreatePtrAdd(builder_.scalar(access_.smallObject, 0), offsets(part))
               : builder_.vector(pointer_, part);
}

SmallVector<Value *, 16> LaneAddresses::each(unsigned part, Value *mask, Type *accessed) const {
  const unsigned lanes = builder_.step.lanes;
  SmallVector<Value *, 16> pointers;
  if (!mask && access_.pattern != Access::Scattered) {
    for (unsigned lane = 0; lane < lanes; ++lane) pointers.push_back(strided(part, lane));
    return pointers;
  }

  // Some lane of the step is active, so the object is large enough for an access at its start.
  Value *places = base_ ? offsets(part) : builder_.vector(pointer_, part);
  if (mask) {
    Value *safe = base_ ? builder_.getInt32(0)
                        : builder_.CreateAddrSpaceCast(builder_.createVariable(accessed),
                                                       pointer_->getType());
    places = builder_.CreateSelect(mask, places, builder_.CreateVectorSplat(lanes, safe));
  }
  for (unsigned lane = 0; lane < lanes; ++lane) {
    Value *place = builder_.CreateExtractElement(places, lane);
    pointers.push_back(
        base_ ? builder_.CreatePtrAdd(builder_.scalar(access_.smallObject, 0),
                                      builder_.CreateZExt(place, builder_.getInt64Ty()))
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
  Value *expected = builder_.CreateAdd(builder_.CreateVectorSplat(builder_.step.lanes, first),
                                       builder_.ramp(first->getType(), 0, access_.stride));
  Value *holds = builder_.allOf(builder_.CreateICmpEQ(places, expected));
  if (!base_)
    return {holds, builder_.CreateExtractElement(builder_.vector(pointer_, part), uint64_t{0})};
  return {holds,
          builder_.CreatePtrAdd(builder_.scalar(access_.smallObject, 0),
                                builder_.CreateAdd(sharedOffset(builder_.rowOf(part)), first))};
}

} // namespace weft
