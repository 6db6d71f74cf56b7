#include "vectoriser/widen/transpose.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace weft {
namespace {

/// Shuffles are cheap within blocks of this size, and slow across them.
constexpr unsigned blockBits = 128;

unsigned lengthOf(const Value *vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

/// Tiny vectors such as `uchar4` are handled as one integer, with shifts instead of shuffles.
bool fitsWord(const Type *element, unsigned count) {
  return element->getScalarSizeInBits() >= 8 && isPowerOf2_32(count) &&
         element->getPrimitiveSizeInBits() * count <= 32;
}

/// The elements in a block, if the transposition can be done block by block.
unsigned blockLength(const Type *element, unsigned lanes, unsigned count) {
  const unsigned bits = element->getScalarSizeInBits();
  const bool suits =
      bits >= 8 && bits < blockBits && isPowerOf2_32(count) && lanes * bits % blockBits == 0;
  return suits ? blockBits / bits : 0;
}

/// How many 32-bit words to transpose in place of narrow elements that do not fill a block, or 0.
/// Shuffles of the elements themselves take the code generator very long, and come out badly.
unsigned wordsInstead(const Type *element, unsigned lanes, unsigned count) {
  const unsigned bits = element->getScalarSizeInBits();
  const bool suits = (bits == 8 || bits == 16) && isPowerOf2_32(count) && lanes * bits < blockBits;
  return suits ? bits * count / 32 : 0;
}

/// Takes from each block of `a` and the matching one of `b` the elements that `pick` chooses.
Value *shuffleBlocks(IRBuilderBase &builder, Value *a, Value *b, unsigned block,
                     function_ref<unsigned(unsigned)> pick) {
  const unsigned length = lengthOf(a);
  SmallVector<int, 16> mask;
  for (unsigned i = 0; i < length; ++i) {
    const unsigned source = pick(i % block);
    mask.push_back(source / block * length + i / block * block + source % block);
  }
  return builder.CreateShuffleVector(a, b, mask);
}

} // namespace

Components split(IRBuilderBase &builder, Value *packed, unsigned count) {
  if (count == 1) return {packed};
  Type *element = packed->getType()->getScalarType();
  const unsigned lanes = lengthOf(packed) / count;
  if (fitsWord(element, count)) {
    Type *word = builder.getIntNTy(element->getScalarSizeInBits() * count);
    return reinterpret(builder, builder.CreateBitCast(packed, FixedVectorType::get(word, lanes)),
                       element, count);
  }

  if (const unsigned words = wordsInstead(element, lanes, count)) {
    Type *type = FixedVectorType::get(builder.getInt32Ty(), lanes * words);
    return reinterpret(builder, split(builder, builder.CreateBitCast(packed, type), words), element,
                       count);
  }

  const unsigned block = blockLength(element, lanes, count);
  Components vectors;
  for (unsigned j = 0; j < count; ++j) {
    SmallVector<int, 16> mask;
    for (unsigned i = 0; i < lanes; ++i)
      mask.push_back(block ? (i / block * count + j) * block + i % block : i * count + j);
    vectors.push_back(builder.CreateShuffleVector(packed, mask));
  }
  // Each round separates even elements from odd ones, which sorts by one bit of the component.
  for (unsigned round = 1; block && round < count; round *= 2) {
    Components next;
    for (const unsigned odd : {0, 1})
      for (unsigned j = 0; j < count; j += 2)
        next.push_back(shuffleBlocks(builder, vectors[j], vectors[j + 1], block,
                                     [&](unsigned i) { return 2 * i + odd; }));
    vectors = next;
  }
  return vectors;
}

Value *pack(IRBuilderBase &builder, ArrayRef<Value *> components) {
  const unsigned count = components.size(), lanes = lengthOf(components.front());
  if (count == 1) return components.front();
  Type *element = components.front()->getType()->getScalarType();
  if (fitsWord(element, count)) {
    Type *word = builder.getIntNTy(element->getScalarSizeInBits() * count);
    return builder.CreateBitCast(reinterpret(builder, components, word, 1).front(),
                                 FixedVectorType::get(element, lanes * count));
  }

  if (const unsigned words = wordsInstead(element, lanes, count))
    return builder.CreateBitCast(
        pack(builder, reinterpret(builder, components, builder.getInt32Ty(), words)),
        FixedVectorType::get(element, lanes * count));

  const unsigned block = blockLength(element, lanes, count);
  if (!block)
    return builder.CreateShuffleVector(concatenateVectors(builder, components),
                                       createInterleaveMask(lanes, count));
  Components vectors(components);
  for (unsigned round = 1; round < count; round *= 2) {
    Components next;
    for (unsigned j = 0; j < count / 2; ++j)
      for (const unsigned half : {0u, block / 2})
        next.push_back(shuffleBlocks(builder, vectors[j], vectors[j + count / 2], block,
                                     [&](unsigned i) { return i % 2 * block + half + i / 2; }));
    vectors = next;
  }
  SmallVector<int, 64> mask;
  for (unsigned i = 0; i < lanes * count; ++i)
    mask.push_back(i / block % count * lanes + i / block / count * block + i % block);
  return builder.CreateShuffleVector(concatenateVectors(builder, vectors), mask);
}

Components reinterpret(IRBuilderBase &builder, ArrayRef<Value *> components, Type *element,
                       unsigned count) {
  const unsigned lanes = lengthOf(components.front());
  const unsigned from = components.front()->getType()->getScalarSizeInBits();
  const unsigned to = element->getScalarSizeInBits();
  const auto integers = [&](unsigned bits) {
    return FixedVectorType::get(builder.getIntNTy(bits), lanes);
  };

  Components result;
  for (unsigned j = 0; j < count; ++j) {
    const unsigned low = j * to;
    Value *word = nullptr;
    for (unsigned i = low / from; i * from < low + to; ++i) {
      Value *piece = builder.CreateBitCast(components[i], integers(from));
      // An unused component may be poison, and must not spread. It is frozen while it is narrow,
      // since frozen poison has any bits, and a wider piece would cover its neighbours.
      if (to > from) piece = builder.CreateFreeze(piece);
      if (low > i * from) piece = builder.CreateLShr(piece, low - i * from);
      piece = builder.CreateZExtOrTrunc(piece, integers(to));
      if (low < i * from) piece = builder.CreateShl(piece, i * from - low);
      word = word ? builder.CreateOr(word, piece) : piece;
    }
    result.push_back(builder.CreateBitCast(word, FixedVectorType::get(element, lanes)));
  }
  return result;
}

} // namespace weft
