#include "images/bytes.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft {
namespace {

/// A word's place in the row that is nearest to its coordinates.
struct Place {
  Place(ImageBuilder &builder, const BoundImage &image, Value *coordinates, unsigned bytes)
      : builder(builder), pixelBytes(builder.getInt32(image.format.pixelBytes())),
        x(builder.CreateExtractElement(coordinates, uint64_t{0})),
        y(builder.CreateExtractElement(coordinates, 1)),
        rowBytes(builder.CreateMul(image.size[0], pixelBytes)) {
    const auto wide = [&](Value *number) {
      return builder.CreateZExt(number, builder.getInt64Ty());
    };
    Value *nearest = builder.clamp(y, builder.getInt32(0),
                                   builder.CreateSub(image.size[1], builder.getInt32(1)));
    Value *pitch = builder.CreateMul(wide(image.rowPitch), wide(pixelBytes));
    row = builder.CreatePtrAdd(image.pixels, builder.CreateMul(wide(nearest), pitch));
    isInRow =
        builder.CreateICmpULE(builder.CreateAdd(wide(x), builder.getInt64(bytes)), wide(rowBytes));
  }

  Value *addressOf(Value *column) const {
    return builder.CreatePtrAdd(row, builder.CreateZExt(column, builder.getInt64Ty()));
  }

  ImageBuilder &builder;
  Value *pixelBytes, *x, *y, *rowBytes, *row, *isInRow;
};

Value *readByteByByte(const Place &place, Type *type) {
  ImageBuilder &builder = place.builder;
  Value *word = Constant::getNullValue(type);
  for (unsigned low = 0; low < type->getIntegerBitWidth(); low += 8) {
    Value *column = builder.CreateAdd(place.x, builder.getInt32(low / 8));
    Value *inPixel =
        builder.CreateAnd(column, builder.CreateSub(place.pixelBytes, builder.getInt32(1)));
    Value *pixel = builder.clamp(builder.CreateSub(column, inPixel), builder.getInt32(0),
                                 builder.CreateSub(place.rowBytes, place.pixelBytes));
    Value *byte =
        builder.CreateLoad(builder.getInt8Ty(), place.addressOf(builder.CreateAdd(pixel, inPixel)));
    word = builder.CreateOr(word, builder.CreateShl(builder.CreateZExt(byte, type), low));
  }
  return word;
}

} // namespace

Value *emitBytesRead(ImageBuilder &builder, const BoundImage &image, Value *coordinates,
                     Type *word) {
  const Place place(builder, image, coordinates, word->getIntegerBitWidth() / 8);
  Instruction *after = &*builder.GetInsertPoint(), *inside = nullptr, *atEdge = nullptr;
  SplitBlockAndInsertIfThenElse(place.isInRow, after, &inside, &atEdge);
  builder.SetInsertPoint(after);
  PHINode *result = builder.CreatePHI(word, 2);
  builder.SetInsertPoint(inside);
  result->addIncoming(builder.CreateAlignedLoad(word, place.addressOf(place.x), Align(1)),
                      inside->getParent());
  builder.SetInsertPoint(atEdge);
  result->addIncoming(readByteByByte(place, word), atEdge->getParent());
  return result;
}

void emitBytesWrite(ImageBuilder &builder, const BoundImage &image, Value *coordinates,
                    Value *word) {
  const unsigned bytes = word->getType()->getIntegerBitWidth() / 8;
  const Place place(builder, image, coordinates, bytes);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateICmpULT(place.y, image.size[1]),
                                                   builder.GetInsertPoint(), false));
  Instruction *inside = nullptr, *atEdge = nullptr;
  SplitBlockAndInsertIfThenElse(place.isInRow, builder.GetInsertPoint(), &inside, &atEdge);
  builder.SetInsertPoint(inside);
  builder.CreateAlignedStore(word, place.addressOf(place.x), Align(1));
  for (unsigned byte = 0; byte < bytes; ++byte) {
    builder.SetInsertPoint(atEdge);
    Value *column = builder.CreateAdd(place.x, builder.getInt32(byte));
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateICmpULT(column, place.rowBytes), atEdge, false));
    builder.CreateStore(
        builder.CreateTrunc(builder.CreateLShr(word, uint64_t{8} * byte), builder.getInt8Ty()),
        place.addressOf(column));
  }
}

} // namespace weft
