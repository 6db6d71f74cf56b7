#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Analysis/LoopInfo.h>

namespace weft {

/// How far a counter of `loop` advances in one iteration, or 0 if `value` is none.
int64_t advanceOf(llvm::Value *value, const llvm::Loop &loop);

/// An address as `base + constant + sum of index * scale`, modulo 2^32.
///
/// That is enough to place it in an object of under 2 GiB, and makes it irrelevant how an index
/// was widened or whether it wraps.
struct LinearAddress {
  /// Looks through the instructions for which `expand` holds, as far as they are linear.
  explicit LinearAddress(
      llvm::Value *pointer,
      llvm::function_ref<bool(llvm::Value *)> expand = [](llvm::Value *) { return true; });

  llvm::Value *base;
  uint32_t constant = 0;
  llvm::SmallMapVector<llvm::Value *, uint32_t, 4> scales; ///< By index, which is sign-extended.

  /// How far it moves in each iteration of `loop`, if that is constant.
  std::optional<uint32_t> advanceIn(const llvm::Loop &loop) const;

  /// Whether the two differ in their constants at most.
  bool movesWith(const LinearAddress &other) const;

private:
  void add(llvm::Value *index, uint32_t scale, llvm::function_ref<bool(llvm::Value *)> expand,
           int &budget);
};

} // namespace weft
