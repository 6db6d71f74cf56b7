// cl_khr_extended_bit_ops. A field may be empty or as wide as its type. One that does not fit gives
// an unspecified number, but never poison.

#include "builtins/overload.h"

using namespace llvm;

namespace weft::builtins {
namespace {

/// A scalar count as an operand for shifts of `type`, which take it modulo their width.
Value *shiftCount(IRBuilder<> &builder, Value *count, Type *type) {
  count = builder.CreateAnd(count, type->getScalarSizeInBits() - 1);
  count = builder.CreateZExtOrTrunc(count, type->getScalarType());
  return type->isVectorTy() ? builder.CreateVectorSplat(widthOf(type), count) : count;
}

} // namespace

bool defineBitField(const Overload &overload) {
  IRBuilder<> &builder = overload.builder;
  const StringRef name = overload.signature.name;
  if (name == "bit_reverse" && overload.has("ii"))
    return overload.returns(
        builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, overload.argument(0)));

  const bool inserts = name == "bitfield_insert", isSigned = name == "bitfield_extract_signed";
  if ((!inserts && !isSigned && name != "bitfield_extract_unsigned") ||
      !overload.has(inserts ? "iiiii" : "iiii"))
    return false;
  Value *base = overload.argument(0);
  Value *offset = overload.argument(1 + inserts), *count = overload.argument(2 + inserts);
  Type *type = base->getType();
  if (!offset->getType()->isIntegerTy(32) || !count->getType()->isIntegerTy(32) ||
      (inserts && overload.argument(1)->getType() != type))
    return false;

  Value *zero = Constant::getNullValue(type), *isEmpty = builder.CreateIsNull(count);
  Value *spareBits = shiftCount(builder, builder.CreateNeg(count), type);
  Value *start = shiftCount(builder, offset, type);
  if (isSigned) {
    Value *atTop = builder.CreateShl(builder.CreateLShr(base, start), spareBits);
    return overload.returns(
        builder.CreateSelect(isEmpty, zero, builder.CreateAShr(atTop, spareBits)));
  }
  Value *ones = builder.CreateSelect(
      isEmpty, zero, builder.CreateLShr(Constant::getAllOnesValue(type), spareBits));
  if (!inserts) return overload.returns(builder.CreateAnd(builder.CreateLShr(base, start), ones));
  Value *flips = builder.CreateXor(base, builder.CreateShl(overload.argument(1), start));
  return overload.returns(
      builder.CreateXor(base, builder.CreateAnd(flips, builder.CreateShl(ones, start))));
}

} // namespace weft::builtins
