#include "builtins/rounding.h"

#include <cmath>

using namespace llvm;

namespace weft::builtins {
namespace {

/// Redirects a conversion that gave `nearest`, which is `above` or `below` the exact value or
/// neither. Neighbouring numbers of one sign have neighbouring bits, zero and infinity included.
Value *redirect(IRBuilder<> &builder, Value *nearest, Value *above, Value *below,
                Rounding rounding) {
  Type *type = nearest->getType();
  Type *bitsType = type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
  Value *bits = builder.CreateBitCast(nearest, bitsType);
  Value *negative = builder.CreateIsNeg(bits);
  Value *outward = builder.CreateAdd(bits, ConstantInt::get(bitsType, 1));
  Value *inward = builder.CreateSub(bits, ConstantInt::get(bitsType, 1));

  Value *wrong = nullptr, *neighbour = nullptr;
  if (rounding == Rounding::Up) {
    wrong = below;
    neighbour = builder.CreateSelect(negative, inward, outward);
  } else if (rounding == Rounding::Down) {
    wrong = above;
    neighbour = builder.CreateSelect(negative, outward, inward);
  } else {
    wrong = builder.CreateSelect(negative, below, above);
    neighbour = inward;
  }
  return builder.CreateBitCast(builder.CreateSelect(wrong, neighbour, bits), type);
}

} // namespace

std::optional<Rounding> consumeRounding(StringRef &text) {
  if (text.consume_front("_rte")) return Rounding::NearestEven;
  if (text.consume_front("_rtz")) return Rounding::TowardZero;
  if (text.consume_front("_rtp")) return Rounding::Up;
  if (text.consume_front("_rtn")) return Rounding::Down;
  return std::nullopt;
}

Value *floatToFloat(IRBuilder<> &builder, Value *value, Type *type, Rounding rounding) {
  Value *nearest = builder.CreateFPCast(value, type);
  const bool isExact = type->getScalarSizeInBits() >= value->getType()->getScalarSizeInBits();
  if (isExact || rounding == Rounding::NearestEven) return nearest;

  Value *back = builder.CreateFPExt(nearest, value->getType());
  Value *above = builder.CreateFCmpOGT(back, value);
  return redirect(builder, nearest, above, builder.CreateFCmpOLT(back, value), rounding);
}

Value *integerToFloat(IRBuilder<> &builder, Value *value, bool isSigned, Type *type,
                      Rounding rounding) {
  // Integers overflow a half long before a float would have to round them.
  if (type->getScalarType()->isHalfTy() && rounding != Rounding::NearestEven) {
    Type *floats = type->getWithNewType(builder.getFloatTy());
    value = integerToFloat(builder, value, isSigned, floats, Rounding::NearestEven);
    return floatToFloat(builder, value, type, rounding);
  }
  Value *nearest = isSigned ? builder.CreateSIToFP(value, type) : builder.CreateUIToFP(value, type);
  const int magnitudeBits = value->getType()->getScalarSizeInBits() - isSigned;
  const bool isExact = magnitudeBits <= type->getFPMantissaWidth();
  if (isExact || rounding == Rounding::NearestEven) return nearest;

  // The largest integers round to a power of two that cannot be converted back.
  Value *fits = builder.CreateFCmpOLT(nearest, ConstantFP::get(type, std::ldexp(1, magnitudeBits)));
  Value *back = isSigned ? builder.CreateFPToSI(nearest, value->getType())
                         : builder.CreateFPToUI(nearest, value->getType());
  const auto less = isSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
  Value *above =
      builder.CreateLogicalOr(builder.CreateNot(fits), builder.CreateICmp(less, value, back));
  Value *below = builder.CreateLogicalAnd(fits, builder.CreateICmp(less, back, value));
  return redirect(builder, nearest, above, below, rounding);
}

Value *roundToWhole(IRBuilder<> &builder, Value *value, Rounding rounding) {
  const Intrinsic::ID id = rounding == Rounding::NearestEven ? Intrinsic::roundeven
                           : rounding == Rounding::Up        ? Intrinsic::ceil
                           : rounding == Rounding::Down      ? Intrinsic::floor
                                                             : Intrinsic::trunc;
  return builder.CreateUnaryIntrinsic(id, value);
}

} // namespace weft::builtins
