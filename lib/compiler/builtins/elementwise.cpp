// Vector overloads from scalar functions. Straight-line code is copied with vector types. Anything
// else is called once per element.

#include "builtins/overload.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::builtins {
namespace {

/// Whether `vector` has the parameters and result of `scalar`, each either as it is or widened.
bool isOverloadOf(const Function &vector, const Function &scalar) {
  const unsigned width = widthOf(vector.getReturnType());
  return equal(vector.getFunctionType()->subtypes(), scalar.getFunctionType()->subtypes(),
               [&](Type *wide, Type *narrow) {
                 if (narrow->isPointerTy()) return wide->isPointerTy();
                 return wide == narrow ||
                        (wide->getScalarType() == narrow && widthOf(wide) == width);
               });
}

bool canWiden(const Instruction &instruction) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return isTriviallyVectorizable(call->getIntrinsicID()) && !call->getType()->isStructTy();
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, CastInst, FreezeInst, ReturnInst>(
      instruction);
}

void copyWidened(const Overload &overload, Function &scalar) {
  IRBuilder<> &builder = overload.builder;
  const unsigned width = widthOf(overload.resultType());
  DenseMap<Value *, Value *> copies;
  for (Argument &parameter : scalar.args())
    copies[&parameter] = overload.argument(parameter.getArgNo());
  const auto widened = [&](Value *value) {
    Value *copy = isa<Constant>(value) ? value : copies.at(value);
    return copy->getType()->isVectorTy() ? copy : builder.CreateVectorSplat(width, copy);
  };

  for (Instruction &instruction : scalar.getEntryBlock()) {
    Type *type = toVectorTy(instruction.getType(), width);
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
      const Intrinsic::ID id = call->getIntrinsicID();
      SmallVector<Value *> arguments;
      for (Use &argument : call->args()) {
        const bool staysScalar =
            isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
        arguments.push_back(staysScalar ? argument.get() : widened(argument));
      }
      copies[call] = builder.CreateIntrinsic(type, id, arguments);
    } else {
      Instruction *copy = instruction.clone();
      for (Use &operand : copy->operands()) operand.set(widened(operand));
      copy->mutateType(type);
      copies[&instruction] = builder.Insert(copy);
    }
  }
}

void callPerElement(const Overload &overload, Function &scalar) {
  IRBuilder<> &builder = overload.builder;
  const unsigned width = widthOf(overload.resultType());
  Function *callee = overload.library.import(scalar);

  // A last parameter that is a pointer takes a second result: an `int`, or one like the first. The
  // library writes it to private memory, and it is stored from there to any address space.
  Value *destination = overload.argument(scalar.arg_size() - 1);
  Type *secondType =
      scalar.getName().ends_with("Pi") ? builder.getInt32Ty() : scalar.getReturnType();
  Value *slot = destination->getType()->isPointerTy() ? builder.CreateAlloca(secondType) : nullptr;

  Elements results(scalar.getReturnType(), width), secondResults(secondType, width);
  for (unsigned index = 0; index < width; ++index) {
    SmallVector<Value *> arguments;
    for (Argument &argument : overload.function.args())
      arguments.push_back(elementOf(builder, &argument, index));
    if (slot) arguments.back() = slot;
    results.set(builder, index, emitCall(builder, *callee, arguments));
    if (slot) secondResults.set(builder, index, builder.CreateLoad(secondType, slot));
  }
  if (slot) builder.CreateStore(secondResults.whole(), destination);
  overload.returns(results.whole());
}

} // namespace

bool defineElementwise(const Overload &overload) {
  if (overload.resultType()->isVoidTy()) return false;
  Signature signature = overload.signature;
  signature.width = 1;
  Function *scalar = overload.library.find(signature, overload.function.arg_size());
  if (!scalar || scalar->arg_empty() || !isOverloadOf(overload.function, *scalar)) return false;

  if (overload.resultType()->isVectorTy() && all_of(scalar->getEntryBlock(), canWiden))
    copyWidened(overload, *scalar);
  else
    callPerElement(overload, *scalar);
  return true;
}

} // namespace weft::builtins
