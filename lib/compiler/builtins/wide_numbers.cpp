#include "builtins/rewrites.h"

#include "builtins/overload.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::builtins {
namespace {

bool isQuad(const Value *value) { return value->getType()->getScalarType()->isFP128Ty(); }

bool needsLibrary(const Instruction &instruction) {
  if (isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(instruction))
    return instruction.getType()->getScalarSizeInBits() > 64 ||
           instruction.getOperand(0)->getType()->getScalarSizeInBits() > 64;
  return isa<BinaryOperator, UnaryOperator, FCmpInst, FPExtInst, FPTruncInst, IntrinsicInst>(
             instruction) &&
         (isQuad(&instruction) || any_of(instruction.operand_values(), isQuad));
}

/// With vectors of words, which have the same size and alignment, in place of quads.
Type *withoutQuads(Type *type) {
  if (type->getScalarType()->isFP128Ty())
    return FixedVectorType::get(Type::getInt64Ty(type->getContext()), 2 * widthOf(type));
  if (auto *array = dyn_cast<ArrayType>(type))
    return ArrayType::get(withoutQuads(array->getElementType()), array->getNumElements());
  auto *record = dyn_cast<StructType>(type);
  if (!record) return type;
  const auto members =
      map_to_vector(record->elements(), [](Type *member) { return withoutQuads(member); });
  return equal(members, record->elements())
             ? type
             : StructType::get(type->getContext(), members, record->isPacked());
}

/// LLVM's PTX printer crashes on an initialiser that has quads.
Constant *withoutQuads(Constant *value, const DataLayout &layout) {
  Type *type = withoutQuads(value->getType());
  if (type == value->getType()) return value;
  if (isa<UndefValue>(value)) return UndefValue::get(type);
  if (value->isNullValue()) return Constant::getNullValue(type);
  if (type->isVectorTy()) return ConstantFoldCastOperand(Instruction::BitCast, value, type, layout);
  SmallVector<Constant *> parts;
  for (Value *part : value->operand_values())
    parts.push_back(withoutQuads(cast<Constant>(part), layout));
  return type->isArrayTy() ? ConstantArray::get(cast<ArrayType>(type), parts)
                           : ConstantStruct::get(cast<StructType>(type), parts);
}

/// Makes an instruction's result element by element, each as an integer that ends in its bits.
class Lowering {
public:
  explicit Lowering(Instruction &instruction)
      : instruction_(instruction), builder_(&instruction), bits_(builder_.getInt128Ty()),
        sign_(APInt::getSignMask(128)) {}

  Value *whole() {
    Type *type = instruction_.getType()->getScalarType();
    Elements results(type, widthOf(instruction_.getType()));
    for (index_ = 0; index_ < widthOf(instruction_.getType()); ++index_) {
      Value *bits = builder_.CreateTrunc(element(), integerFor(type));
      results.set(builder_, index_, builder_.CreateBitCast(bits, type));
    }
    return builder_.CreateBitCast(results.whole(), instruction_.getType());
  }

private:
  Value *element() {
    switch (instruction_.getOpcode()) {
    case Instruction::FNeg: return builder_.CreateXor(operand(0), sign_);
    case Instruction::FAdd: return call("add", {operand(0), operand(1)});
    case Instruction::FSub: return call("add", {operand(0), builder_.CreateXor(operand(1), sign_)});
    case Instruction::FMul: return call("multiply", {operand(0), operand(1)});
    case Instruction::FDiv: return call("divide", {operand(0), operand(1)});
    case Instruction::FCmp:
      return holds(cast<FCmpInst>(instruction_).getPredicate(), operand(0), operand(1));
    case Instruction::FPExt:
    case Instruction::FPTrunc:
      return call("convert",
                  {operand(0), sizeOf(instruction_.getOperand(0)), sizeOf(&instruction_)});
    case Instruction::SIToFP: return fromInteger(true);
    case Instruction::UIToFP: return fromInteger(false);
    case Instruction::FPToSI:
    case Instruction::FPToUI: return toInteger();
    default: return intrinsic();
    }
  }

  Value *fromInteger(bool isSigned) {
    Value *integer = operand(0, isSigned), *hasSign = builder_.getInt32(isSigned);
    if (isQuad(&instruction_))
      return call("from_integer", {integer, hasSign, sizeOf(&instruction_)});
    // An integer that a float rounds is too large for a half.
    Type *type = instruction_.getType()->getScalarType();
    Value *real = type->isDoubleTy()
                      ? call("integer_to_double", {integer, hasSign}, type)
                      : call("integer_to_float", {integer, hasSign}, builder_.getFloatTy());
    return builder_.CreateBitCast(builder_.CreateFPTrunc(real, type), integerFor(type));
  }

  Value *toInteger() {
    Value *reals = instruction_.getOperand(0);
    if (isQuad(reals)) return call("to_integer", {operand(0)});
    return call("double_to_integer",
                builder_.CreateFPExt(elementOf(builder_, reals, index_), builder_.getDoubleTy()));
  }

  Value *intrinsic() {
    switch (cast<IntrinsicInst>(instruction_).getIntrinsicID()) {
    case Intrinsic::fabs: return builder_.CreateAnd(operand(0), ~sign_);
    case Intrinsic::copysign:
      return builder_.CreateOr(builder_.CreateAnd(operand(0), ~sign_),
                               builder_.CreateAnd(operand(1), sign_));
    default: return call("add", {call("multiply", {operand(0), operand(1)}), operand(2)});
    }
  }

  Value *holds(FCmpInst::Predicate predicate, Value *left, Value *right) {
    Value *relation = call("compare", {left, right}, builder_.getInt32Ty());
    return builder_.CreateIsNotNull(builder_.CreateAnd(relation, predicate));
  }

  Type *integerFor(const Type *type) { return builder_.getIntNTy(type->getScalarSizeInBits()); }

  Value *sizeOf(const Value *value) {
    return builder_.getInt32(value->getType()->getScalarSizeInBits());
  }

  Value *operand(unsigned number, bool isSigned = false) {
    Value *value = elementOf(builder_, instruction_.getOperand(number), index_);
    return builder_.CreateIntCast(builder_.CreateBitCast(value, integerFor(value->getType())),
                                  bits_, isSigned);
  }

  Value *call(StringRef name, ArrayRef<Value *> arguments, Type *result = nullptr) {
    const auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
    auto &callee = *cast<Function>(
        instruction_.getModule()
            ->getOrInsertFunction(("__weft_wide_" + name).str(),
                                  FunctionType::get(result ? result : bits_, types, false))
            .getCallee());
    callee.setCallingConv(CallingConv::SPIR_FUNC);
    auto *call = cast<CallInst>(emitCall(builder_, callee, arguments));
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    return call;
  }

  Instruction &instruction_;
  IRBuilder<> builder_;
  Type *bits_;
  APInt sign_;
  unsigned index_ = 0;
};

} // namespace

bool hasQuadForm(Intrinsic::ID intrinsic) {
  return is_contained({Intrinsic::fabs, Intrinsic::copysign, Intrinsic::fmuladd}, intrinsic);
}

void lowerWideNumbers(Module &module) {
  for (GlobalVariable &variable : module.globals())
    if (variable.hasInitializer())
      variable.replaceInitializer(withoutQuads(variable.getInitializer(), module.getDataLayout()));
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (needsLibrary(instruction)) {
        instruction.replaceAllUsesWith(Lowering(instruction).whole());
        instruction.eraseFromParent();
      }
}

} // namespace weft::builtins
