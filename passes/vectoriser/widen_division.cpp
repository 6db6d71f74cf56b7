#include "vectoriser/widen_division.h"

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
                              builder.CreateVectorSplat(builder.step.lanes, reciprocal));
  } else {
    real = builder.CreateFDiv(toDouble(dividend), toDouble(divisor));
  }
  Value *quotient = builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, real,
                                       dividend->getType());
  return wantsRemainder ? builder.CreateSub(dividend, builder.CreateMul(quotient, divisor))
                        : quotient;
}

} // namespace

Value *widenDivision(WideBuilder &builder, Instruction &division, unsigned part, Value *dividend,
                     Value *divisor) {
  const auto opcode = Instruction::BinaryOps(division.getOpcode());
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const bool wantsRemainder = opcode == Instruction::SRem || opcode == Instruction::URem;
  Value *source = division.getOperand(1);
  Value *shared = builder.shapes[source].isUniformInRow() && !source->getType()->isVectorTy()
                      ? builder.scalar(source, builder.rowOf(part))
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
          [&] { return Components{builder.CreateBinOp(opcode, dividend, divisor)}; })
      .front();
}

} // namespace weft
