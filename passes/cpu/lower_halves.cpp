#include "cpu/passes.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {
namespace {

constexpr unsigned halfSign = 0x8000, halfInfinity = 0x7c00, halfQuietNan = 0x7e00;
constexpr unsigned smallestNormalHalf = 0x400;
constexpr unsigned floatMagnitude = 0x7fffffff, floatInfinity = 0x7f800000;
/// How many more bits a float's fraction has, and how much larger its exponent's bias is.
constexpr unsigned extraDigits = 13, extraBias = (127 - 15) << 23;

bool isHalf(const Value *value) { return value->getType()->getScalarType()->isHalfTy(); }

class Lowering : IRBuilder<> {
public:
  Lowering(Instruction &instruction, bool convertsHalves)
      : IRBuilder(&instruction), instruction_(instruction), convertsHalves_(convertsHalves) {}

  /// What takes the instruction's place, or null if it can stay.
  Value *lower() {
    Value *first = instruction_.getOperand(0);
    switch (instruction_.getOpcode()) {
    case Instruction::FPExt: return CreateFPExt(extend(first), instruction_.getType());
    case Instruction::FPTrunc:
      return truncate(first->getType()->getScalarType()->isFloatTy() ? first : toOddFloat(first));
    // An integer that a float cannot hold is far beyond the largest half.
    case Instruction::SIToFP:
    case Instruction::UIToFP:
    case Instruction::FPToSI:
    case Instruction::FPToUI:
    case Instruction::FAdd:
    case Instruction::FSub:
    case Instruction::FMul:
    case Instruction::FDiv:
    case Instruction::FCmp: {
      Instruction *copy = instruction_.clone();
      for (Use &operand : copy->operands()) operand = extend(operand);
      if (!isHalf(copy)) return Insert(copy);
      copy->mutateType(typeLike(copy, getFloatTy()));
      copy->copyFastMathFlags(FastMathFlags());
      return truncate(Insert(copy));
    }
    default: return isa<IntrinsicInst>(instruction_) ? lowerIntrinsic() : nullptr;
    }
  }

private:
  Value *lowerIntrinsic() {
    auto &call = cast<IntrinsicInst>(instruction_);
    const Intrinsic::ID id = call.getIntrinsicID();
    if (!isHalf(&call) || !isTriviallyVectorizable(id) || id == Intrinsic::fabs ||
        id == Intrinsic::copysign)
      return nullptr;
    SmallVector<Value *, 3> arguments;
    for (Value *argument : call.args()) arguments.push_back(extend(argument));
    if (id == Intrinsic::fma) // the product of two halves is exact in float
      return truncate(oddSum(CreateFMul(arguments[0], arguments[1]), arguments[2]));
    return truncate(CreateIntrinsic(typeLike(&call, getFloatTy()), id, arguments));
  }

  static Type *typeLike(Value *value, Type *element) {
    return value->getType()->getWithNewType(element);
  }
  Value *as(Type *element, Value *value) { return CreateBitCast(value, typeLike(value, element)); }
  Value *word(Value *like, unsigned value) {
    return ConstantInt::get(typeLike(like, getInt32Ty()), value);
  }
  Value *real(Value *like, float value) {
    return ConstantFP::get(typeLike(like, getFloatTy()), value);
  }

  /// Of the two floats around an inexact result, the one whose last bit is set. It is no tie
  /// between halves, and lies on the same side of each tie as the exact result does.
  Value *toOdd(Value *nearest, Value *isInexact, Value *isTooLarge) {
    Value *bits = as(getInt32Ty(), nearest);
    Value *towardZero = CreateAdd(bits, CreateSExt(isTooLarge, bits->getType()));
    return as(getFloatTy(), CreateSelect(isInexact, CreateOr(towardZero, 1), bits));
  }

  Value *toOddFloat(Value *exact) {
    Value *nearest = CreateFPTrunc(exact, typeLike(exact, getFloatTy()));
    Value *magnitude = CreateUnaryIntrinsic(Intrinsic::fabs, exact);
    Value *back = CreateUnaryIntrinsic(Intrinsic::fabs, CreateFPExt(nearest, exact->getType()));
    Value *isInexact = CreateFCmpONE(back, magnitude);
    return toOdd(nearest, isInexact, CreateFCmpOGT(back, magnitude));
  }

  /// Finds the sum's error as Knuth does. It is NaN if the sum is not finite.
  Value *oddSum(Value *x, Value *y) {
    Value *sum = CreateFAdd(x, y), *ofX = CreateFSub(sum, y);
    Value *errorOfX = CreateFSub(x, ofX);
    Value *error = CreateFAdd(errorOfX, CreateFSub(y, CreateFSub(sum, ofX)));
    Value *isInexact = CreateFCmpONE(error, real(x, 0));
    Value *errorBits = as(getInt32Ty(), error);
    return toOdd(sum, isInexact, CreateIsNeg(CreateXor(errorBits, as(getInt32Ty(), sum))));
  }

  /// Halves as floats. Any other value is left as it is.
  Value *extend(Value *value) {
    if (!isHalf(value)) return value;
    Type *type = typeLike(value, getFloatTy());
    if (convertsHalves_) return CreateFPExt(value, type);

    Value *bits = CreateZExt(as(getInt16Ty(), value), typeLike(value, getInt32Ty()));
    Value *magnitude = CreateAnd(bits, halfSign - 1);
    Value *subnormal = CreateFMul(CreateSIToFP(magnitude, type), real(value, 0x1p-24F));
    Value *normal = CreateAdd(CreateShl(magnitude, extraDigits), word(value, extraBias));
    Value *isFinite = CreateICmpSLT(magnitude, word(value, halfInfinity));
    Value *result = CreateSelect(isFinite, normal, CreateOr(normal, floatInfinity));
    Value *isSubnormal = CreateICmpSLT(magnitude, word(value, smallestNormalHalf));
    result = CreateSelect(isSubnormal, as(getInt32Ty(), subnormal), result);
    return as(getFloatTy(), CreateOr(result, CreateShl(CreateXor(bits, magnitude), 16)));
  }

  /// Floats as the nearest halves.
  Value *truncate(Value *value) {
    if (convertsHalves_) return CreateFPTrunc(value, typeLike(value, getHalfTy()));

    Value *bits = as(getInt32Ty(), value), *magnitude = CreateAnd(bits, floatMagnitude);
    // The last place of 1/2 is that of a subnormal half, so the addition does the rounding.
    Value *sum = CreateFAdd(as(getFloatTy(), magnitude), real(value, 0.5F));
    Value *subnormal = CreateAnd(as(getInt32Ty(), sum), 2 * smallestNormalHalf - 1);
    // Just under half a last place is added, and the rest of it if the last digit is odd.
    Value *kept = CreateLShr(magnitude, extraDigits);
    Value *normal = CreateAdd(magnitude, word(value, (1 << (extraDigits - 1)) - 1 - extraBias));
    normal = CreateLShr(CreateAdd(normal, CreateAnd(kept, 1)), extraDigits);
    normal = CreateBinaryIntrinsic(Intrinsic::umin, normal, word(value, halfInfinity));
    Value *nan = CreateOr(CreateAnd(kept, smallestNormalHalf - 1), halfQuietNan);

    Value *isSubnormal =
        CreateICmpSLT(magnitude, word(value, (smallestNormalHalf << extraDigits) + extraBias));
    Value *result = CreateSelect(isSubnormal, subnormal, normal);
    result = CreateSelect(CreateICmpSGT(magnitude, word(value, floatInfinity)), nan, result);
    result = CreateOr(result, CreateAnd(CreateLShr(bits, 16), halfSign));
    return as(getHalfTy(), CreateTrunc(result, typeLike(value, getInt16Ty())));
  }

  Instruction &instruction_;
  bool convertsHalves_;
};

} // namespace

PreservedAnalyses lowerHalves(Function &function, bool convertsHalves) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (instruction.getNumOperands() == 0 ||
        (!isHalf(&instruction) && !isHalf(instruction.getOperand(0))))
      continue;
    if (Value *lowered = Lowering(instruction, convertsHalves).lower()) {
      instruction.replaceAllUsesWith(lowered);
      instruction.eraseFromParent();
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
