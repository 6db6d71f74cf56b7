#include "images/pixels.h"

#include <cmath>

using namespace llvm;

namespace weft {
namespace {

constexpr unsigned wordBits = 32;

Value *elementOf(IRBuilderBase &builder, Value *value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
}

Value *withElement(IRBuilderBase &builder, Value *whole, unsigned index, Value *element) {
  return whole->getType()->isVectorTy() ? builder.CreateInsertElement(whole, element, index)
                                        : element;
}

/// The linear value of each of the 256 levels.
GlobalVariable &srgbTable(Module &module, unsigned addressSpace) {
  constexpr StringLiteral name = "weft.srgb";
  if (GlobalVariable *table = module.getNamedGlobal(name)) return *table;
  std::array<float, 256> values{};
  for (const auto &[level, value] : enumerate(values)) {
    const double curved = double(level) / 255;
    value = float(curved <= 0.04045 ? curved / 12.92 : std::pow((curved + 0.055) / 1.055, 2.4));
  }
  Constant *contents = ConstantDataArray::get(module.getContext(), values);
  auto *table = new GlobalVariable(contents->getType(), true, GlobalValue::InternalLinkage,
                                   contents, name, GlobalValue::NotThreadLocal, addressSpace);
  module.insertGlobalVariable(table);
  return *table;
}

} // namespace

Type *Pixels::pixelType() const {
  const unsigned bits = image_.format.pixelBytes() * 8;
  const bool isFloat = type_.name == CL_FLOAT;
  Type *word = isFloat ? builder_.getFloatTy() : builder_.getIntNTy(std::min(bits, wordBits));
  return bits > wordBits ? FixedVectorType::get(word, bits / wordBits) : word;
}

Align Pixels::alignment() const {
  return Align(builder_.options.alignedPixels ? image_.format.pixelBytes() : 1);
}

Value *Pixels::addressOf(const Position &position) const {
  const auto &[x, y, z] = position;
  Type *type = builder_.options.smallImages ? builder_.getInt32Ty() : builder_.getInt64Ty();
  const auto wide = [&](Value *number) { return builder_.CreateZExt(number, type); };
  Value *row = z ? builder_.CreateMul(wide(z), wide(image_.slicePitch)) : nullptr;
  if (y) row = row ? builder_.CreateAdd(row, wide(y)) : wide(y);
  Value *index = wide(x);
  if (row) index = builder_.CreateAdd(builder_.CreateMul(row, wide(image_.rowPitch)), index);
  return builder_.CreateInBoundsGEP(pixelType(), image_.pixels,
                                    builder_.CreateZExt(index, builder_.getInt64Ty()));
}

Channels Pixels::load(const Position &position, Value *inside) const {
  Value *pixel = builder_.CreateAlignedLoad(pixelType(), addressOf(position), alignment());
  Channels channels;
  Value *word = nullptr;
  for (unsigned start = 0; start < image_.format.pixelBytes() * 8; start += type_.bits) {
    const unsigned low = start % wordBits, above = wordBits - low - type_.bits;
    if (low == 0) {
      word = builder_.CreateZExtOrBitCast(elementOf(builder_, pixel, start / wordBits),
                                          builder_.getInt32Ty());
      if (inside) word = builder_.CreateSelect(inside, word, builder_.getInt32(0));
    }
    Value *top = builder_.CreateShl(word, above);
    channels.push_back(type_.isSigned() ? builder_.CreateAShr(top, above + low)
                                        : builder_.CreateLShr(top, above + low));
  }
  return channels;
}

Value *Pixels::fromSrgb(Value *level) const {
  GlobalVariable &table = srgbTable(*builder_.GetInsertBlock()->getModule(),
                                    image_.pixels->getType()->getPointerAddressSpace());
  return builder_.CreateLoad(builder_.getFloatTy(),
                             builder_.CreateInBoundsGEP(builder_.getFloatTy(), &table, level));
}

Channels Pixels::toReals(Channels channels) const {
  for (const auto &[index, channel] : enumerate(channels)) {
    if (order_.isCurved(index)) {
      channel = fromSrgb(channel);
    } else if (type_.name == CL_FLOAT) {
      channel = builder_.CreateBitCast(channel, builder_.getFloatTy());
    } else if (type_.name == CL_HALF_FLOAT) {
      Value *bits = builder_.CreateTrunc(channel, builder_.getInt16Ty());
      channel = builder_.CreateFPExt(builder_.CreateBitCast(bits, builder_.getHalfTy()),
                                     builder_.getFloatTy());
    } else {
      // The lowest two integers both stand for -1.
      if (type_.kind == ChannelType::Snorm)
        channel = builder_.atLeast(channel, builder_.getInt32(-type_.maximum()));
      channel = builder_.toReal(channel);
    }
  }
  return channels;
}

/// For every level, the product is within the 1.5 ULP allowed, and the highest gives exactly 1.
Channels Pixels::scale(Channels reals) const {
  for (const auto &[index, channel] : enumerate(reals))
    if (type_.isNormalised() && !order_.isCurved(index))
      channel = builder_.CreateFMul(channel, builder_.real(1 / float(type_.maximum())));
  return reals;
}

Value *Pixels::toColour(const Channels &channels, Type *type) const {
  Type *element = type->getScalarType();
  const bool isInteger = element->isIntegerTy();
  Value *colour = Constant::getNullValue(type);
  if (type->isVectorTy())
    colour = builder_.CreateInsertElement(
        colour, isInteger ? builder_.getInt32(1) : ConstantFP::get(element, 1), 3);
  for (const auto &[index, channel] : enumerate(channels)) {
    Value *value = isInteger ? channel : builder_.CreateFPTrunc(channel, element);
    const size_t first = order_.componentOf(index);
    for (size_t component = first; component < first + order_.spread; ++component)
      if (type->isVectorTy() || component == 0)
        colour = withElement(builder_, colour, component, value);
  }
  return colour;
}

/// From [0, 1] to [0, 255]. Above its straight part, the curve is a polynomial in the fourth root,
/// fitted at Chebyshev nodes to within 0.011 of a level. The limit is 0.1.
Value *Pixels::toSrgb(Value *linear) const {
  Value *root = builder_.CreateUnaryIntrinsic(
      Intrinsic::sqrt, builder_.CreateUnaryIntrinsic(Intrinsic::sqrt, linear));
  Value *curve = builder_.real(20.108861f);
  for (const float coefficient : {-83.992022f, 284.926039f, 50.4992075f, -16.5349763f})
    curve = builder_.multiplyAdd(curve, root, builder_.real(coefficient));
  return builder_.CreateSelect(builder_.CreateFCmpOLT(linear, builder_.real(0.0031308f)),
                               builder_.CreateFMul(linear, builder_.real(12.92f * 255)), curve);
}

Value *Pixels::encodeReal(Value *component, bool isCurved) const {
  if (type_.name == CL_HALF_FLOAT) {
    Value *half = builder_.CreateFPTrunc(component, builder_.getHalfTy());
    return builder_.CreateZExt(builder_.CreateBitCast(half, builder_.getInt16Ty()),
                               builder_.getInt32Ty());
  }
  component = builder_.CreateFPExt(component, builder_.getFloatTy());
  if (type_.bits == wordBits) return builder_.CreateBitCast(component, builder_.getInt32Ty());
  if (isCurved)
    return builder_.toInteger(
        builder_.round(toSrgb(builder_.clamp(component, builder_.real(0), builder_.real(1)))));

  const auto maximum = float(type_.maximum());
  if (type_.isSigned())
    component = builder_.CreateSelect(builder_.CreateFCmpORD(component, component), component,
                                      builder_.real(0));
  if (type_.isNormalised()) component = builder_.CreateFMul(component, builder_.real(maximum));
  Value *lowest = builder_.real(type_.isSigned() ? -maximum - 1 : 0);
  return builder_.toInteger(
      builder_.round(builder_.clamp(component, lowest, builder_.real(maximum))));
}

Value *Pixels::encodeInteger(Value *component, bool isSigned) const {
  if (type_.bits == wordBits) return component;
  Value *maximum = builder_.getInt32(type_.maximum());
  if (!isSigned) return builder_.CreateBinaryIntrinsic(Intrinsic::umin, component, maximum);
  return builder_.clamp(component, builder_.getInt32(type_.isSigned() ? ~type_.maximum() : 0),
                        maximum);
}

Value *Pixels::encode(Value *colour, std::optional<bool> isSigned) const {
  Type *type = pixelType();
  Value *pixel = PoisonValue::get(type), *word = nullptr;
  for (size_t index = 0; index < order_.channels.size(); ++index) {
    Value *component = elementOf(builder_, colour, order_.componentOf(index));
    Value *bits = component->getType()->isIntegerTy()
                      ? encodeInteger(component, isSigned.value_or(type_.isSigned()))
                      : encodeReal(component, order_.isCurved(index));
    if (type_.isSigned()) bits = builder_.CreateAnd(bits, maskTrailingOnes<uint32_t>(type_.bits));
    const size_t start = index * type_.bits, low = start % wordBits;
    word = low ? builder_.CreateOr(word, builder_.CreateShl(bits, low)) : bits;
    if (low + type_.bits == type->getScalarSizeInBits())
      pixel = withElement(builder_, pixel, start / wordBits,
                          builder_.CreateTruncOrBitCast(word, type->getScalarType()));
  }
  return pixel;
}

void Pixels::store(const Position &position, Value *pixel) const {
  builder_.CreateAlignedStore(pixel, addressOf(position), alignment());
}

} // namespace weft
