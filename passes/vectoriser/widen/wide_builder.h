#pragma once

#include "vectoriser/plan/packing.h"
#include "vectoriser/widen/transpose.h"

#include <llvm/Analysis/TargetTransformInfo.h>

namespace weft {

/// The active lanes of each part of a step. Empty if all are active.
using Mask = llvm::SmallVector<llvm::Value *, 4>;

/// Builds the wide form of a function, and knows what each of its scalar values has become.
///
/// A value has up to two forms. If its stride is known, there is a *scalar* for the first work-item
/// of each row. Unless its shape is exact, there are *vectors* for each part, one for each
/// component; otherwise they are made from the scalar at need. A value that is the same in every
/// row exists for the first row only. A *packed* value (`packing.h`) is defined by a single vector
/// for each part, and either layout is made from the other at need.
class WideBuilder : public llvm::IRBuilder<> {
public:
  WideBuilder(llvm::Function &wide, const ShapeInfo &shapes, const Packing &layouts,
              const llvm::TargetTransformInfo &target);

  const ShapeInfo &shapes;
  const Step &step;
  const llvm::TargetTransformInfo &target;
  const Packing &packing;
  /// The work-items that run the block being built.
  Mask mask;

  unsigned rowsOf(const llvm::Value *value) const { return shapes[value].byRow ? step.rows : 1; }
  bool hasScalar(const llvm::Value *value) const { return shapes[value].bits != 0; }
  /// The parts for which `value` has vectors of its own.
  unsigned partsOf(const llvm::Value *value) const {
    return shapes[value].isExact() ? 0 : rowsOf(value) * step.interleave;
  }
  unsigned rowOf(unsigned part) const { return part / step.interleave; }
  unsigned columnOf(unsigned part) const { return part % step.interleave * step.factor; }

  void defineScalar(const llvm::Value *value, unsigned row, llvm::Value *scalar);
  void defineVectors(const llvm::Value *value, unsigned part, Components vectors);
  llvm::Value *scalar(llvm::Value *value, unsigned row);
  Components vectors(llvm::Value *value, unsigned part);
  llvm::Value *vector(llvm::Value *value, unsigned part) { return vectors(value, part).front(); }
  llvm::Value *packed(llvm::Value *value, unsigned part);

  llvm::FixedVectorType *widen(llvm::Type *scalar) const {
    return llvm::FixedVectorType::get(scalar, step.factor);
  }
  llvm::FixedVectorType *packedType(llvm::Type *vector) const;
  /// Repeats each of the lanes for every element of a packed vector.
  llvm::Value *repeatLanes(llvm::Value *lanes, llvm::Type *vector);
  /// The packed vector in which every lane has the same `vector`.
  llvm::Value *repeatWhole(llvm::Value *vector);
  /// The constant `first + lane * stride`.
  llvm::Constant *stepVector(llvm::Type *type, uint64_t first, uint64_t stride) const;
  /// One long vector with the lanes of all the `parts`.
  llvm::Value *join(llvm::ArrayRef<llvm::Value *> parts);
  llvm::Value *component(llvm::Value *whole, unsigned index);
  llvm::Value *assemble(llvm::Type *type, llvm::ArrayRef<llvm::Value *> components);

  /// The mask of one part, or null. If that part stands for all rows, the union of theirs.
  llvm::Value *maskOf(unsigned part, bool forAllRows);
  llvm::Value *anyOf(llvm::ArrayRef<llvm::Value *> masks);
  llvm::Value *allOf(llvm::ArrayRef<llvm::Value *> masks);
  llvm::Value *anyInRow(unsigned row);

  /// Inserts the wide or the scalar copy of an instruction, with the facts that still hold for it.
  llvm::Value *insertCopy(llvm::Instruction *copy, bool standsForOthers = false);

  llvm::BasicBlock *createBlock(const llvm::Twine &name);
  llvm::AllocaInst *createVariable(llvm::Type *type);
  /// Stack memory for the span of one instruction. All instructions share it, to bound the frame.
  llvm::AllocaInst *temporary(llvm::Type *type, unsigned number = 0);

  /// Emits `condition ? likely() : unlikely()` as a branch, and merges what the two return.
  Components choose(llvm::Value *condition, llvm::function_ref<Components()> likely,
                    llvm::function_ref<Components()> unlikely);

private:
  using Key = std::pair<const llvm::Value *, unsigned>;

  Key keyOf(const llvm::Value *value, unsigned part) const;
  void insertAfter(llvm::Value *definition);
  Components expand(llvm::Value *value, unsigned part);
  Components unpack(llvm::Value *value, unsigned part);

  llvm::Function &function_;
  llvm::DenseMap<Key, llvm::Value *> scalars_, packed_;
  llvm::DenseMap<Key, Components> vectors_;
  llvm::DenseMap<std::pair<llvm::Type *, unsigned>, llvm::AllocaInst *> temporaries_;
};

} // namespace weft
