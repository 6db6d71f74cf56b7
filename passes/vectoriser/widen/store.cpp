#include "vectoriser/widen/instruction.h"

#include "vectoriser/widen/wide_access.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace weft {
namespace {

class WideStore : WideAccess {
public:
  WideStore(WideBuilder &builder, StoreInst &store)
      : WideAccess(builder, store), store_(store), value_(store.getValueOperand()),
        forAllRows_(access_.pattern != Access::Scalarised && !builder.shapes[pointer_].byRow &&
                    !builder.shapes[value_].byRow),
        parts_(forAllRows_ ? builder.step.interleave : builder.step.parts()) {}

  void emit() {
    if (access_.pattern == Access::Uniform) return storeUniform();
    if (access_.pattern == Access::Scalarised) return storeScalarised(0, parts_);
    if (access_.guess) {
      for (unsigned part = 0; part < parts_; ++part) storeGuessed(part);
      return;
    }
    if (builder_.mask.empty()) return storeAll();

    // Without mask registers a masked store is slow, so it is worth finding that none is needed.
    if (canMask() && builder_.target.isTypeLegal(builder_.widen(builder_.getInt1Ty())))
      return storeMasked();
    Mask masks;
    for (unsigned part = 0; part < parts_; ++part)
      masks.push_back(builder_.maskOf(part, forAllRows_));
    branch(
        builder_.allOf(masks), [&] { storeAll(); },
        [&] { canMask() ? storeMasked() : storeScalarised(0, parts_); });
  }

private:
  void branch(Value *condition, function_ref<void()> likely, function_ref<void()> unlikely) {
    const auto withoutResult = [](function_ref<void()> emit) {
      return [emit] {
        emit();
        return Components();
      };
    };
    builder_.choose(condition, withoutResult(likely), withoutResult(unlikely));
  }

  bool canMask() const {
    return isConsecutive() &&
           builder_.target.isLegalMaskedStore(builder_.widen(element_), alignment_, space_);
  }

  Value *packed(unsigned part) const { return inMemoryOrder(builder_.packed(value_, part)); }

  void storeScalarised(unsigned first, unsigned end) {
    scalarise(builder_, store_, first, end, forAllRows_);
  }

  /// Work-items that write different values to one address race, so any of the values will do.
  void storeUniform() {
    const bool oneStore = forAllRows_ && builder_.shapes[value_].isUniform();
    if (!oneStore && !builder_.mask.empty()) return storeScalarised(0, parts_);
    for (unsigned part = builder_.step.interleave - 1; part < parts_;
         part += builder_.step.interleave) {
      const unsigned row = builder_.rowOf(part);
      Value *value = builder_.shapes[value_].isUniformInRow() ? builder_.scalar(value_, row)
                                                              : laneOf(part, lanes_ - 1);
      builder_.CreateAlignedStore(value, builder_.scalar(pointer_, row), alignment_);
    }
  }

  Value *laneOf(unsigned part, unsigned lane) const {
    Components components;
    for (Value *vector : builder_.vectors(value_, part))
      components.push_back(builder_.CreateExtractElement(vector, lane));
    return builder_.assemble(type_, components);
  }

  void storeGuessed(unsigned part) {
    const auto [holds, first] = testGuess(part, builder_.maskOf(part, forAllRows_));
    branch(
        holds, [&, first = first] { builder_.CreateAlignedStore(packed(part), first, alignment_); },
        [&] { builder_.mask.empty() ? scatter(part) : storeScalarised(part, part + 1); });
  }

  void storeAll() {
    for (unsigned part = 0; part < parts_; ++part) {
      if (isConsecutive())
        builder_.CreateAlignedStore(packed(part), lowestAddress(part), alignment_);
      else
        scatter(part);
    }
  }

  void storeMasked() {
    for (unsigned part = 0; part < parts_; ++part)
      builder_.CreateMaskedStore(packed(part), lowestAddress(part), alignment_,
                                 elementMask(builder_.maskOf(part, forAllRows_), count_));
  }

  void scatter(unsigned part) {
    Value *values = packed(part);
    for (const auto &[lane, address] : enumerate(addresses_.each(part, nullptr, type_))) {
      Value *value =
          type_->isVectorTy()
              ? builder_.CreateShuffleVector(values, createSequentialMask(lane * count_, count_, 0))
              : builder_.CreateExtractElement(values, lane);
      builder_.CreateAlignedStore(value, address, alignment_);
    }
  }

  StoreInst &store_;
  Value *const value_;
  const bool forAllRows_;
  const unsigned parts_;
};

} // namespace

void widenStore(WideBuilder &builder, StoreInst &store) { WideStore(builder, store).emit(); }

} // namespace weft
