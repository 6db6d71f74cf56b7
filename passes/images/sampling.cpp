// The names u and s are those of "Image Addressing and Filtering" in the OpenCL C specification.

#include "images/sampling.h"

#include "common/image_functions.h"
#include "images/pixels.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft {
namespace {

constexpr unsigned layerAxis = 2;

/// The coordinate for each axis of a `Position`.
Position splitCoordinates(ImageBuilder &builder, const BoundImage &image, Value *coordinates) {
  if (!coordinates->getType()->isVectorTy()) return {coordinates};
  Position position{};
  const unsigned dimensions = dimensionsOf(image.type);
  for (unsigned axis = 0; axis < dimensions; ++axis)
    position[axis] = builder.CreateExtractElement(coordinates, axis);
  if (isArray(image.type))
    position[layerAxis] = builder.CreateExtractElement(coordinates, dimensions);
  return position;
}

/// A place along one axis.
struct Tap {
  Value *index = nullptr;  ///< Always within the image.
  Value *inside = nullptr; ///< False for the border. Null if that cannot be.
};

/// Where a read falls on one axis: on a pixel, or between two.
struct Footprint {
  Tap first, second;
  Value *fraction = nullptr; ///< The weight of `second`, if there is one.
};

/// Applies an addressing mode along one axis.
class Axis {
public:
  Axis(ImageBuilder &builder, Value *size, const SamplerState &sampler)
      : builder_(builder), sampler_(sampler), size_(size),
        last_(builder.CreateSub(size, builder.getInt32(1))) {}

  Tap at(Value *index) const {
    return {builder_.clamp(index, builder_.getInt32(0), last_),
            hasBorder() ? builder_.CreateICmpULT(index, size_) : nullptr};
  }

  Tap nearest(Value *coordinate) const {
    Value *u = unnormalise(coordinate);
    if (repeats()) return wrap(builder_.toInteger(u));
    // Once it is not negative, truncation is as good as `floor`.
    Tap tap{builder_.toInteger(clampToImage(u))};
    if (hasBorder())
      tap.inside = builder_.CreateAnd(builder_.CreateFCmpOGE(u, builder_.real(0)),
                                      builder_.CreateFCmpOLT(u, builder_.toReal(size_)));
    return tap;
  }

  Footprint linear(Value *coordinate) const {
    Value *u = builder_.CreateFSub(unnormalise(coordinate), builder_.real(0.5));
    if (hasBorder())
      u = builder_.clamp(u, builder_.real(-1), builder_.toReal(size_));
    else if (!repeats())
      u = clampToImage(u);
    Value *whole = builder_.floor(u), *fraction = builder_.CreateFSub(u, whole);
    Value *first = builder_.toInteger(whole);
    Value *second = builder_.CreateAdd(first, builder_.getInt32(1));
    if (hasBorder()) return {at(first), at(second), fraction};
    if (!repeats()) return {{first}, {builder_.atMost(second, last_)}, fraction};
    return {
        {builder_.CreateSelect(builder_.CreateIsNeg(first), last_, first)}, wrap(second), fraction};
  }

private:
  bool hasBorder() const { return sampler_.addressing == CL_ADDRESS_CLAMP; }
  bool repeats() const { return sampler_.normalised && sampler_.addressing == CL_ADDRESS_REPEAT; }

  Value *clampToImage(Value *u) const {
    return builder_.clamp(u, builder_.real(0), builder_.toReal(last_));
  }

  /// For an index from 0 to the size.
  Tap wrap(Value *index) const {
    return {
        builder_.CreateSelect(builder_.CreateICmpSGT(index, last_), builder_.getInt32(0), index)};
  }

  /// When the image repeats, the result is from 0 to the size.
  Value *unnormalise(Value *s) const {
    if (!sampler_.normalised) return s;
    if (repeats()) {
      s = builder_.atLeast(builder_.CreateFSub(s, builder_.floor(s)), builder_.real(0));
    } else if (sampler_.addressing == CL_ADDRESS_MIRRORED_REPEAT) {
      Value *half = builder_.round(builder_.CreateFMul(s, builder_.real(0.5)));
      s = builder_.CreateUnaryIntrinsic(Intrinsic::fabs,
                                        builder_.multiplyAdd(half, builder_.real(-2), s));
    }
    return builder_.CreateFMul(s, builder_.toReal(size_));
  }

  ImageBuilder &builder_;
  SamplerState sampler_;
  Value *size_, *last_;
};

class Reader {
public:
  Reader(ImageBuilder &builder, const BoundImage &image, const SamplerState &sampler,
         Value *coordinates, bool wantsReals)
      : builder_(builder), pixels_(builder, image), type_(*image.format.type),
        wantsReals_(wantsReals) {
    const Position position = splitCoordinates(builder, image, coordinates);
    for (const auto &[index, coordinate] : enumerate(position)) {
      if (!coordinate) continue;
      const bool isLayer = index == layerAxis && isArray(image.type);
      const Axis axis(builder, image.size[index], isLayer ? SamplerState() : sampler);
      if (coordinate->getType()->isIntegerTy())
        footprints_[index] = {axis.at(coordinate)};
      else if (isLayer)
        footprints_[index] = {axis.nearest(builder.round(coordinate))};
      else if (sampler.filter == CL_FILTER_LINEAR && wantsReals)
        footprints_[index] = axis.linear(coordinate);
      else
        footprints_[index] = {axis.nearest(coordinate)};
    }
  }

  Value *read(Type *type) const {
    const Channels channels = filter(footprints_.size(), {}, nullptr);
    return pixels_.toColour(wantsReals_ ? pixels_.scale(channels) : channels, type);
  }

private:
  /// Filters along the first `axes` axes, at a `position` on the others.
  Channels filter(size_t axes, Position position, Value *inside) const {
    if (axes == 0) {
      const Channels channels = pixels_.load(position, inside);
      return wantsReals_ ? pixels_.toReals(channels) : channels;
    }
    const auto along = [&](const Tap &tap) {
      position[axes - 1] = tap.index;
      return filter(axes - 1, position, builder_.both(inside, tap.inside));
    };
    const Footprint &footprint = footprints_[axes - 1];
    Channels channels = along(footprint.first);
    if (!footprint.fraction) return channels;
    const Channels others = along(footprint.second);
    for (const auto &[channel, other] : zip_equal(channels, others))
      channel = blend(channel, other, footprint.fraction);
    return channels;
  }

  Value *blend(Value *a, Value *b, Value *fraction) const {
    if (type_.kind != ChannelType::Float)
      return builder_.multiplyAdd(fraction, builder_.CreateFSub(b, a), a);
    // The difference of two floats may overflow, or lose the smaller.
    Value *rest = builder_.CreateFSub(builder_.real(1), fraction);
    return builder_.multiplyAdd(fraction, b, builder_.CreateFMul(rest, a));
  }

  ImageBuilder &builder_;
  Pixels pixels_;
  const ChannelType &type_;
  bool wantsReals_;
  std::array<Footprint, 3> footprints_;
};

} // namespace

Value *emitImageRead(ImageBuilder &builder, const BoundImage &image, SamplerState sampler,
                     Value *coordinates, Type *type) {
  return Reader(builder, image, sampler, coordinates, type->isFPOrFPVectorTy()).read(type);
}

void emitImageWrite(ImageBuilder &builder, const BoundImage &image, Value *coordinates,
                    Value *colour, std::optional<bool> isSigned) {
  const Pixels pixels(builder, image);
  const Position position = splitCoordinates(builder, image, coordinates);
  Value *inside = nullptr;
  for (const auto &[index, size] : zip_equal(position, image.size))
    if (index) inside = builder.both(inside, builder.CreateICmpULT(index, size));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(inside, builder.GetInsertPoint(), false));
  pixels.store(position, pixels.encode(colour, isSigned));
}

} // namespace weft
