#include "debug/loud_poison.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

/// Collects, after an instruction, the conditions under which it breaks one of its flags.
class Breaches : IRBuilder<> {
public:
  explicit Breaches(Instruction &instruction)
      : IRBuilder(instruction.getNextNode()), instruction_(instruction) {
    if (auto *element = dyn_cast<GetElementPtrInst>(&instruction))
      testAddress(*element);
    else if (instruction.isCast())
      testCast();
    else if (isa<ICmpInst>(instruction) && operand(0)->getType()->isIntOrIntVectorTy())
      found_.push_back(CreateIsNeg(CreateXor(operand(0), operand(1)))); // samesign
    else if (instruction.isBinaryOp())
      testArithmetic();
  }

  void makeLoud() {
    if (found_.empty()) return;
    Type *type = instruction_.getType();
    Type *bits =
        type->isPtrOrPtrVectorTy() ? instruction_.getDataLayout().getIntPtrType(type) : type;
    Constant *junk = ConstantInt::get(bits, 0x5a5a'5a5a'5a5a'5a5b, false, /*ImplicitTrunc=*/true);
    Instruction *loud = Insert(
        SelectInst::Create(CreateOr(found_), CreateBitOrPointerCast(junk, type), &instruction_));
    instruction_.replaceUsesWithIf(loud, [&](Use &use) { return use.getUser() != loud; });
  }

private:
  Value *operand(unsigned index) const { return instruction_.getOperand(index); }

  /// The value that wraps.
  Value *plainCopy() {
    Instruction *copy = Insert(instruction_.clone());
    copy->dropPoisonGeneratingFlags();
    return copy;
  }

  void testCast() {
    if (isa<ZExtInst>(instruction_)) return found_.push_back(CreateIsNeg(operand(0)));
    if (!isa<TruncInst>(instruction_)) return;
    for (const bool isSigned : {false, true})
      if (isSigned ? instruction_.hasNoSignedWrap() : instruction_.hasNoUnsignedWrap())
        found_.push_back(
            CreateICmpNE(CreateIntCast(plainCopy(), operand(0)->getType(), isSigned), operand(0)));
  }

  void testArithmetic() {
    Value *a = operand(0), *b = operand(1);
    const auto overflows = [&](Intrinsic::ID ifUnsigned, Intrinsic::ID ifSigned) {
      for (const bool isSigned : {false, true})
        if (isSigned ? instruction_.hasNoSignedWrap() : instruction_.hasNoUnsignedWrap())
          found_.push_back(
              CreateExtractValue(CreateBinaryIntrinsic(isSigned ? ifSigned : ifUnsigned, a, b), 1));
    };
    const auto isNotUndoneBy = [&](Instruction::BinaryOps inverse) {
      found_.push_back(CreateICmpNE(CreateBinOp(inverse, plainCopy(), b), a));
    };
    switch (instruction_.getOpcode()) {
    case Instruction::Add:
      return overflows(Intrinsic::uadd_with_overflow, Intrinsic::sadd_with_overflow);
    case Instruction::Sub:
      return overflows(Intrinsic::usub_with_overflow, Intrinsic::ssub_with_overflow);
    case Instruction::Mul:
      return overflows(Intrinsic::umul_with_overflow, Intrinsic::smul_with_overflow);
    case Instruction::Shl:
      if (instruction_.hasNoUnsignedWrap()) isNotUndoneBy(Instruction::LShr);
      if (instruction_.hasNoSignedWrap()) isNotUndoneBy(Instruction::AShr);
      return;
    case Instruction::LShr:
    case Instruction::AShr: return isNotUndoneBy(Instruction::Shl);
    case Instruction::UDiv:
    case Instruction::SDiv: return isNotUndoneBy(Instruction::Mul);
    case Instruction::Or: return found_.push_back(CreateIsNotNull(CreateAnd(a, b)));
    default: return;
    }
  }

  /// The size of a buffer is not known here, but no address in bounds lies before a variable.
  void testAddress(GetElementPtrInst &element) {
    if (element.getType()->isVectorTy()) return;
    if (element.hasNoUnsignedWrap())
      found_.push_back(CreateIsNeg(
          emitGEPOffset(this, element.getDataLayout(), &element, /*NoAssumptions=*/true)));
    if (element.isInBounds() && isa<GlobalVariable>(element.getPointerOperand()))
      found_.push_back(CreateICmpULT(plainCopy(), element.getPointerOperand()));
  }

  Instruction &instruction_;
  SmallVector<Value *, 2> found_;
};

} // namespace

PreservedAnalyses makePoisonLoud(Function &function) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function))))
    if (instruction->hasPoisonGeneratingFlags()) Breaches(*instruction).makeLoud();
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
