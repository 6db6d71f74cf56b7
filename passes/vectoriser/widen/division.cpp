#include "vectoriser/widen/instruction.h"

using namespace llvm;

namespace weft {
namespace {

/// For operands of at most 32 bits. `shared` is the divisor as a scalar, if all lanes have the
/// same.
Value *divideAsDoubles(WideBuilder &builder, bool isSigned, bool wantsRemainder, Value *dividend,
                       Value *divisor, Value *shared) {
  const auto toDouble = [&](Value *integer) {
    return builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, integer,
                              integer->getType()->getWithNewType(builder.getDoubleTy()));
  };
  Value *real = nullptr;
  if (shared) {
    // Slightly too large, so that an exact multiple never falls short.
    Value *reciprocal =
        builder.CreateFDiv(ConstantFP::get(builder.getDoubleTy(), 1 + 0x1p-48), toDouble(shared));
    real = builder.CreateFMul(toDouble(dividend),
                              builder.CreateVectorSplat(builder.step.factor, reciprocal));
  } else {
    real = builder.CreateFDiv(toDouble(dividend), toDouble(divisor));
  }
  Value *quotient = builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, real,
                                       dividend->getType());
  return wantsRemainder ? builder.CreateSub(dividend, builder.CreateMul(quotient, divisor))
                        : quotient;
}

/// The upper half of a 128-bit product, from the products of 32-bit halves that vector units have.
Value *multiplyHigh(WideBuilder &builder, Value *x, Value *y) {
  const auto low = [&](Value *value) { return builder.CreateAnd(value, UINT32_MAX); };
  const auto high = [&](Value *value) { return builder.CreateLShr(value, 32); };
  const auto multiplyAdd = [&](Value *a, Value *b, Value *addend) {
    return builder.CreateAdd(builder.CreateMul(a, b), addend);
  };
  Value *first = multiplyAdd(high(x), low(y), high(builder.CreateMul(low(x), low(y))));
  Value *second = multiplyAdd(low(x), high(y), low(first));
  return multiplyAdd(high(x), high(y), builder.CreateAdd(high(first), high(second)));
}

/// Divides unsigned 64-bit numbers by one divisor (Barrett, 1986). Its reciprocal is short by at
/// most 2^-64, so the first quotient is short by at most 1.
Value *divideByReciprocal(WideBuilder &builder, bool wantsRemainder, Value *dividend,
                          Value *shared) {
  // The divisor of a row with no active lane may be anything.
  shared = builder.CreateBinaryIntrinsic(Intrinsic::umax, builder.CreateFreeze(shared),
                                         builder.getInt64(1));
  const auto splat = [&](Value *value) {
    return builder.CreateVectorSplat(builder.step.factor, value);
  };
  Value *divisor = splat(shared);
  Value *quotient = multiplyHigh(builder, dividend,
                                 splat(builder.CreateUDiv(builder.getInt64(UINT64_MAX), shared)));
  Value *remainder = builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
  Value *isShort = builder.CreateICmpUGE(remainder, divisor);
  return wantsRemainder
             ? builder.CreateSelect(isShort, builder.CreateSub(remainder, divisor), remainder)
             : builder.CreateSub(quotient, builder.CreateSExt(isShort, dividend->getType()));
}

Value *divideLongs(WideBuilder &builder, bool isSigned, bool wantsRemainder, Value *dividend,
                   Value *shared) {
  if (!isSigned) return divideByReciprocal(builder, wantsRemainder, dividend, shared);
  const auto magnitude = [&](Value *value) {
    return builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse());
  };
  Value *result =
      divideByReciprocal(builder, wantsRemainder, magnitude(dividend), magnitude(shared));
  Value *sign =
      wantsRemainder
          ? dividend
          : builder.CreateXor(dividend, builder.CreateVectorSplat(builder.step.factor, shared));
  return builder.CreateSelect(builder.CreateIsNeg(sign), builder.CreateNeg(result), result);
}

} // namespace

bool sharesDivisor(const Instruction &division, const ShapeInfo &shapes) {
  return shapes[division.getOperand(1)].isUniformInRow() && !division.getType()->isVectorTy();
}

Value *widenDivision(WideBuilder &builder, Instruction &division, unsigned part, Value *dividend,
                     Value *divisor) {
  const auto opcode = Instruction::BinaryOps(division.getOpcode());
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const bool wantsRemainder = opcode == Instruction::SRem || opcode == Instruction::URem;
  Value *shared = sharesDivisor(division, builder.shapes)
                      ? builder.scalar(division.getOperand(1), builder.rowOf(part))
                      : nullptr;
  Type *type = dividend->getType();
  if (type->getScalarSizeInBits() <= 32)
    return divideAsDoubles(builder, isSigned, wantsRemainder, dividend, divisor, shared);

  if (Value *mask = builder.maskOf(part, !builder.shapes[&division].byRow)) {
    dividend = builder.CreateSelect(mask, dividend, ConstantInt::get(type, 0));
    divisor = builder.CreateSelect(mask, divisor, ConstantInt::get(type, 1));
  }
  // Most 64-bit divisions are of ids and sizes, which are small.
  Value *small =
      builder.allOf(builder.CreateICmpULE(builder.CreateFreeze(builder.CreateOr(dividend, divisor)),
                                          ConstantInt::get(type, INT32_MAX)));
  const auto narrow = [&](Value *value) {
    return value ? builder.CreateTrunc(value, value->getType()->getWithNewBitWidth(32)) : nullptr;
  };
  return builder
      .choose(
          small,
          [&] {
            return Components{
                builder.CreateZExt(divideAsDoubles(builder, true, wantsRemainder, narrow(dividend),
                                                   narrow(divisor), narrow(shared)),
                                   type)};
          },
          [&] {
            return Components{shared && type->getScalarSizeInBits() == 64
                                  ? divideLongs(builder, isSigned, wantsRemainder, dividend, shared)
                                  : builder.CreateBinOp(opcode, dividend, divisor)};
          })
      .front();
}

} // namespace weft
