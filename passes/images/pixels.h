#pragma once

#include "images/image_builder.h"
#include "images/passes.h"

namespace weft {

/// One value for each channel that a format stores, in memory order.
using Channels = llvm::SmallVector<llvm::Value *, 4>;
/// A pixel's column, row, and slice or layer. Those that the image lacks are null.
using Position = std::array<llvm::Value *, 3>;

/// Emits the loads, stores and conversions of one image's pixels.
///
/// A pixel moves whole, as one to four words, and shifts take it apart. Neighbouring work-items
/// then share one vector load, and no lane ever has to change its place.
class Pixels {
public:
  Pixels(ImageBuilder &builder, const BoundImage &image)
      : builder_(builder), image_(image), type_(*image.format.type), order_(*image.format.order) {}

  /// The channels as 32-bit integers, or zeros where `inside` is given and false.
  Channels load(const Position &position, llvm::Value *inside = nullptr) const;
  /// What `load` gave, as floats that can be filtered. They are still to be scaled.
  Channels toReals(Channels channels) const;
  Channels scale(Channels reals) const;
  /// A colour of `type`, with 0 for the components that are not stored, or 1 for alpha.
  llvm::Value *toColour(const Channels &channels, llvm::Type *type) const;

  /// The bits to store for a colour of floats, halves or integers.
  llvm::Value *encode(llvm::Value *colour, std::optional<bool> isSigned) const;
  void store(const Position &position, llvm::Value *pixel) const;

private:
  llvm::Type *pixelType() const;
  llvm::Align alignment() const;
  llvm::Value *addressOf(const Position &position) const;
  llvm::Value *fromSrgb(llvm::Value *level) const;
  llvm::Value *toSrgb(llvm::Value *linear) const;
  llvm::Value *encodeReal(llvm::Value *component, bool isCurved) const;
  llvm::Value *encodeInteger(llvm::Value *component, bool isSigned) const;

  ImageBuilder &builder_;
  const BoundImage &image_;
  const ChannelType &type_;
  const ChannelOrder &order_;
};

} // namespace weft
