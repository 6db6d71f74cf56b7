#pragma once

#include "vectoriser/widen/lane_addresses.h"

namespace weft {

/// What loads and stores have in common.
class WideAccess {
protected:
  WideAccess(WideBuilder &builder, llvm::Instruction &instruction)
      : builder_(builder), access_(classifyAccess(instruction, builder.shapes)),
        pointer_(llvm::getLoadStorePointerOperand(&instruction)),
        addresses_(builder, instruction, access_), type_(llvm::getLoadStoreType(&instruction)),
        element_(type_->getScalarType()), count_(componentTypes(type_).size()),
        lanes_(builder.step.factor), space_(llvm::getLoadStoreAddressSpace(&instruction)),
        elementSize_(instruction.getDataLayout().getTypeStoreSize(element_)),
        alignment_(llvm::commonAlignment(llvm::getLoadStoreAlignment(&instruction), elementSize_)) {
  }

  bool isConsecutive() const { return access_.pattern == Access::Consecutive || isReversed(); }
  bool isReversed() const { return access_.pattern == Access::Reversed; }

  llvm::Value *inMemoryOrder(llvm::Value *vector) const {
    return vector && isReversed() ? builder_.CreateVectorReverse(vector) : vector;
  }

  llvm::Value *lowestAddress(unsigned part) const {
    return addresses_.strided(part, isReversed() ? lanes_ - 1 : 0);
  }

  /// Repeats each lane's bit for its `spacing` elements.
  llvm::Value *elementMask(llvm::Value *mask, unsigned spacing) const {
    mask = inMemoryOrder(mask);
    if (spacing == 1) return mask;
    llvm::SmallVector<int, 64> sources;
    for (unsigned i = 0; i < lanes_ * spacing; ++i)
      sources.push_back(i % spacing < count_ ? i / spacing : lanes_);
    return builder_.CreateShuffleVector(mask, llvm::Constant::getNullValue(mask->getType()),
                                        sources);
  }

  /// Whether the lanes of a part are all active and as far apart as was guessed.
  std::pair<llvm::Value *, llvm::Value *> testGuess(unsigned part, llvm::Value *mask) const {
    auto [holds, first] = addresses_.testStride(part);
    if (mask) holds = builder_.CreateLogicalAnd(builder_.allOf(mask), holds);
    return {holds, first};
  }

  WideBuilder &builder_;
  const Access access_;
  llvm::Value *const pointer_;
  const LaneAddresses addresses_;
  llvm::Type *const type_, *const element_;
  const unsigned count_, lanes_, space_;
  const uint64_t elementSize_;
  const llvm::Align alignment_;
};

} // namespace weft
