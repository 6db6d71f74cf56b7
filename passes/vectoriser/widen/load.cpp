#include "vectoriser/widen/instruction.h"

#include "vectoriser/widen/table.h"
#include "vectoriser/widen/wide_access.h"
#include "weft/driver/choices.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace weft {
namespace {

class WideLoad : WideAccess {
public:
  WideLoad(WideBuilder &builder, LoadInst &load)
      : WideAccess(builder, load), load_(load), staysPacked_(builder.packing.isPacked(&load)) {}

  void emit() {
    if (access_.pattern == Access::Uniform) return loadUniform();
    const bool forAllRows = !builder_.shapes[&load_].byRow;
    const unsigned parts = builder_.partsOf(&load_);
    if (access_.pattern == Access::Scalarised)
      return scalarise(builder_, load_, 0, parts, forAllRows);
    for (unsigned part = 0; part < parts; ++part)
      builder_.defineVectors(&load_, part, loadPart(part, builder_.maskOf(part, forAllRows)));
  }

private:
  void loadUniform() {
    const unsigned rows = builder_.rowsOf(&load_);
    for (unsigned row = 0; row < rows; ++row) {
      Value *address = builder_.scalar(pointer_, row);
      if (rows > 1 && !builder_.mask.empty())
        address = builder_.CreateSelect(builder_.anyInRow(row), address,
                                        builder_.CreateAddrSpaceCast(zero(), address->getType()));
      builder_.defineScalar(&load_, row, builder_.assemble(type_, loadElements(address)));
    }
  }

  /// What an inactive row reads. It may become an index, and a masked access at an unmapped address
  /// is slow even with no lane active.
  Value *zero() {
    Value *memory = builder_.temporary(type_);
    builder_.CreateStore(Constant::getNullValue(type_), memory);
    return memory;
  }

  Components loadPart(unsigned part, Value *mask) {
    if (access_.pattern == Access::Scattered && !staysPacked_)
      if (auto found = lookUpInTable(builder_, load_, addresses_, part)) return *found;
    const auto gathered = [&] { return gather(part, mask); };
    if (access_.guess) {
      const auto [holds, first] = testGuess(part, mask);
      return builder_.choose(
          holds,
          [&, first = first] {
            return access_.guess == Access::Consecutive ? loadSpan(first, count_, nullptr)
                                                        : broadcast(first);
          },
          gathered);
    }
    if (!isConsecutive() && access_.pattern != Access::Interleaved) return gathered();

    const unsigned spacing = std::abs(access_.stride) / elementSize_;
    if (!mask || builder_.target.isLegalMaskedLoad(builder_.widen(element_), alignment_, space_))
      return loadSpan(lowestAddress(part), spacing, mask);
    return builder_.choose(
        builder_.allOf(mask), [&] { return loadSpan(lowestAddress(part), spacing, nullptr); },
        gathered);
  }

  /// A shared vector is loaded element by element, since a broadcast from memory is free.
  Components loadElements(Value *address) {
    Components elements;
    if (!type_->isVectorTy() || elementSize_ < 4) {
      Value *whole = builder_.CreateAlignedLoad(type_, address, alignment_);
      for (unsigned i = 0; i < count_; ++i) elements.push_back(builder_.component(whole, i));
      return elements;
    }
    for (unsigned i = 0; i < count_; ++i)
      elements.push_back(builder_.CreateAlignedLoad(
          element_, builder_.CreateConstGEP1_32(element_, address, i), alignment_));
    return elements;
  }

  Components broadcast(Value *address) {
    if (staysPacked_)
      return {builder_.repeatWhole(builder_.CreateAlignedLoad(type_, address, alignment_))};
    Components vectors = loadElements(address);
    for (Value *&element : vectors) element = builder_.CreateVectorSplat(lanes_, element);
    return vectors;
  }

  /// Loads from the first lane's first element to the last lane's last, and not beyond.
  Components loadSpan(Value *address, unsigned spacing, Value *mask) {
    const unsigned whole = lanes_ * spacing, needed = whole - spacing + count_;
    Value *packed = nullptr;
    if (mask) {
      Type *type = FixedVectorType::get(element_, whole);
      packed = builder_.CreateMaskedLoad(type, address, alignment_, elementMask(mask, spacing),
                                         Constant::getNullValue(type));
    } else if (needed == whole) {
      packed =
          builder_.CreateAlignedLoad(FixedVectorType::get(element_, whole), address, alignment_);
    } else {
      // Two halves, of which the second starts early so as to end at the last element.
      const unsigned half = whole / 2, overlap = whole - needed;
      Type *type = FixedVectorType::get(element_, half);
      Value *low = builder_.CreateAlignedLoad(type, address, alignment_);
      Value *high = builder_.CreateAlignedLoad(
          type, builder_.CreateConstGEP1_32(element_, address, half - overlap), alignment_);
      // Narrow elements are split as words, which one poison element would spoil.
      const int unused = elementSize_ < 4 ? int(whole) - 1 : PoisonMaskElem;
      SmallVector<int, 64> sources;
      for (unsigned i = 0; i < whole; ++i)
        sources.push_back(i < half ? i : i < needed ? i + overlap : unused);
      packed = builder_.CreateShuffleVector(low, high, sources);
    }
    if (staysPacked_) return {withoutGaps(packed, spacing)};
    Components vectors = split(builder_, inMemoryOrder(packed), spacing);
    vectors.truncate(count_);
    return vectors;
  }

  Value *withoutGaps(Value *span, unsigned spacing) const {
    if (spacing == count_) return span;
    SmallVector<int, 64> sources;
    for (unsigned i = 0; i < lanes_ * count_; ++i)
      sources.push_back(int(i / count_ * spacing + i % count_));
    return builder_.CreateShuffleVector(span, sources);
  }

  bool canGather(VectorType *type, Align alignment) const {
    return !(builder_.shapes.variant().reversedChoices & choices::gathers) &&
           builder_.target.isLegalMaskedGather(type, alignment) &&
           !builder_.target.forceScalarizeMaskedGather(type, alignment);
  }

  /// No processor gathers anything smaller than a 32-bit word.
  Components gatherFromWords(unsigned part, Value *mask) {
    FixedVectorType *type = builder_.widen(builder_.getInt32Ty());
    const auto [starts, bytesBefore] = addresses_.wordsAround(part, elementSize_ * count_);
    Value *words = builder_.CreateLShr(
        builder_.CreateMaskedGather(type, starts, Align(1), mask, Constant::getNullValue(type)),
        builder_.CreateShl(bytesBefore, 3));
    Components vectors;
    for (unsigned i = 0; i < count_; ++i)
      vectors.push_back(builder_.CreateBitCast(
          builder_.CreateTrunc(builder_.CreateLShr(words, i * elementSize_ * 8),
                               builder_.widen(builder_.getIntNTy(elementSize_ * 8))),
          builder_.widen(element_)));
    return vectors;
  }

  Components gather(unsigned part, Value *mask) {
    FixedVectorType *wide = builder_.widen(element_);
    const bool isIrregular = mask || access_.pattern == Access::Scattered;
    if (count_ == 1 && isIrregular && canGather(wide, alignment_))
      return {builder_.CreateMaskedGather(wide, addresses_.all(part), alignment_, mask,
                                          Constant::getNullValue(wide))};
    if (isIrregular && !staysPacked_ && elementSize_ * count_ <= 4 && addresses_.hasOffsets() &&
        canGather(builder_.widen(builder_.getInt32Ty()), Align(1)))
      return gatherFromWords(part, mask);

    // A tiny vector is loaded as one integer.
    const uint64_t size = elementSize_ * count_;
    Type *unit = count_ > 1 && (size == 2 || size == 4) ? builder_.getIntNTy(size * 8) : type_;
    Components values;
    for (Value *address : addresses_.each(part, mask, type_))
      values.push_back(builder_.CreateAlignedLoad(unit, address, alignment_));
    Value *packed = unit->isVectorTy() ? concatenateVectors(builder_, values)
                                       : builder_.assemble(builder_.widen(unit), values);
    packed = builder_.CreateBitCast(packed, builder_.packedType(type_));
    return staysPacked_ ? Components{packed} : split(builder_, packed, count_);
  }

  LoadInst &load_;
  const bool staysPacked_;
};

} // namespace

void widenLoad(WideBuilder &builder, LoadInst &load) { WideLoad(builder, load).emit(); }

} // namespace weft
