// convert_TYPE[WIDTH][_sat][_rte|_rtz|_rtp|_rtn]

#include "builtins/overload.h"
#include "builtins/rounding.h"

#include <cmath>

using namespace llvm;

namespace weft::builtins {
namespace {

/// The integer type's values are below 2 to this power.
unsigned magnitudeBits(const ScalarType &type) { return type.bits - type.isSigned(); }

/// Clamps integers of type `from` to the range of `to`.
Value *saturate(IRBuilder<> &builder, Value *value, const ScalarType &from, const ScalarType &to) {
  const auto limit = [&](Intrinsic::ID id, const APInt &bound) {
    value = builder.CreateBinaryIntrinsic(id, value, ConstantInt::get(value->getType(), bound));
  };
  if (from.isSigned() && !to.isSigned()) limit(Intrinsic::smax, APInt::getZero(from.bits));
  if (magnitudeBits(to) < magnitudeBits(from)) {
    const APInt highest = APInt::getLowBitsSet(from.bits, magnitudeBits(to));
    if (from.isSigned() && to.isSigned()) limit(Intrinsic::smax, ~highest);
    limit(from.isSigned() ? Intrinsic::smin : Intrinsic::umin, highest);
  }
  return value;
}

/// Drops the fraction. Out of range, the result is poison.
Value *truncate(IRBuilder<> &builder, Value *value, const ScalarType &to, Type *type) {
  // Vector units convert to 32 bits at the least, and to signed numbers most readily.
  if (to.bits < 32)
    return builder.CreateTrunc(builder.CreateFPToSI(value, type->getWithNewBitWidth(32)), type);
  return to.isSigned() ? builder.CreateFPToSI(value, type) : builder.CreateFPToUI(value, type);
}

/// Does what llvm.fptosi.sat does, which x86 would convert element by element.
Value *truncateSaturating(IRBuilder<> &builder, Value *value, const ScalarType &to, Type *type) {
  const auto constant = [&](double number) { return ConstantFP::get(value->getType(), number); };
  const double bound = std::ldexp(1, magnitudeBits(to));

  if (to.isSigned())
    value = builder.CreateSelect(builder.CreateFCmpORD(value, value), value, constant(0));
  Value *lowest = constant(to.isSigned() ? -bound : 0);
  value = builder.CreateSelect(builder.CreateFCmpOGT(value, lowest), value, lowest);

  if (static_cast<int>(magnitudeBits(to)) <= value->getType()->getFPMantissaWidth()) {
    Value *highest = constant(bound - 1);
    value = builder.CreateSelect(builder.CreateFCmpOLT(value, highest), value, highest);
    return truncate(builder, value, to, type);
  }
  Value *fits = builder.CreateFCmpOLT(value, constant(bound));
  Value *highest = ConstantInt::get(type, APInt::getLowBitsSet(to.bits, magnitudeBits(to)));
  return builder.CreateSelect(fits, truncate(builder, value, to, type), highest);
}

} // namespace

bool defineConversion(const Overload &overload) {
  StringRef name = overload.signature.name;
  if (!name.consume_front("convert_") || !overload.has("nn")) return false;
  const ScalarType *from = overload.signature.element, *to = consumeTypeName(name);
  const unsigned width = consumeWidth(name);
  const bool saturating = name.consume_front("_sat");
  const std::optional<Rounding> rounding = consumeRounding(name);

  IRBuilder<> &builder = overload.builder;
  Value *value = overload.argument(0);
  Type *type = overload.resultType();
  if (!from || !to || !name.empty() || widthOf(value->getType()) != width ||
      type != value->getType()->getWithNewType(to->inIr(builder.getContext())))
    return false;

  if (to->isFloat()) {
    const Rounding mode = rounding.value_or(Rounding::NearestEven);
    return overload.returns(from->isFloat()
                                ? floatToFloat(builder, value, type, mode)
                                : integerToFloat(builder, value, from->isSigned(), type, mode));
  }
  if (!from->isFloat()) {
    if (saturating) value = saturate(builder, value, *from, *to);
    return overload.returns(builder.CreateIntCast(value, type, from->isSigned()));
  }
  value = builder.CreateFPExt(value, halvesAsFloats(value->getType()));
  if (rounding && rounding != Rounding::TowardZero) value = roundToWhole(builder, value, *rounding);
  // Out of range, a plain conversion may give any value, but it must give one.
  return overload.returns(saturating ? truncateSaturating(builder, value, *to, type)
                                     : builder.CreateFreeze(truncate(builder, value, *to, type)));
}

} // namespace weft::builtins
