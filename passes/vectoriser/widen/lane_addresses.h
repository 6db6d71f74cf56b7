#pragma once

#include "analysis/access.h"
#include "vectoriser/widen/wide_builder.h"

namespace weft {

/// The addresses that one load or store reaches, in the forms that the hardware takes.
///
/// Inside a small object, an address follows from the lowest 32 bits of its offset. That makes it
/// irrelevant whether an index is signed, or wraps for an inactive lane, and halves the vectors of
/// a gather.
class LaneAddresses {
public:
  /// `user` is a load, a store or an atomic update.
  LaneAddresses(WideBuilder &builder, llvm::Instruction &user, const Access &access);

  /// For a known stride: the address of one lane of a part, active or not.
  llvm::Value *strided(unsigned part, unsigned lane = 0) const;

  /// A vector of pointers.
  llvm::Value *all(unsigned part) const;

  /// Whether the addresses are 32-bit offsets into one object, which the next two need.
  bool hasOffsets() const { return base_; }
  llvm::Value *offsets(unsigned part, uint32_t bias) const;

  /// For each lane, four bytes that include the `size` at its address, and how many of them come
  /// first. The extra ones share an aligned word with those, and so are safe to read.
  std::pair<llvm::Value *, llvm::Value *> wordsAround(unsigned part, uint32_t size) const;

  /// One pointer for each lane. Those outside `mask` get one from which it is safe to load.
  llvm::SmallVector<llvm::Value *, 16> each(unsigned part, llvm::Value *mask,
                                            llvm::Type *accessed) const;

  /// Whether the lanes of a part really are `access.stride` apart, and the first one's address.
  std::pair<llvm::Value *, llvm::Value *> testStride(unsigned part) const;

private:
  struct Term {
    llvm::Value *index;
    uint32_t scale;
  };

  llvm::LoadInst *findLoadedIndex() const;
  llvm::Value *recompute(llvm::Value *value, unsigned part, llvm::Value *index) const;
  llvm::Value *sharedOffset(unsigned row) const;
  llvm::Value *laneOffsets(unsigned part) const;
  llvm::Value *offsetOf(llvm::Value *address) const;

  WideBuilder &builder_;
  llvm::Instruction &user_;
  llvm::Value *pointer_;
  Access access_;

  /// If not null, the offset is that of `base_`, plus `constant_` and the terms, modulo 2^32.
  llvm::Value *base_ = nullptr;
  uint32_t constant_ = 0;
  llvm::SmallVector<Term, 2> sharedTerms_, laneTerms_;
};

} // namespace weft
