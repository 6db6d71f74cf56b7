#include "builtins/overload.h"

using namespace llvm;

namespace weft::builtins {
namespace {

bool matches(const Type *type, char letter) {
  switch (letter) {
  case 'v': return type->isVoidTy();
  case 'p': return type->isPointerTy();
  case 'i': return type->isIntOrIntVectorTy();
  case 'f': return type->isFPOrFPVectorTy();
  case 'n': return matches(type, 'i') || matches(type, 'f');
  case 'e': return type->isTargetExtTy();
  default: return false;
  }
}

} // namespace

bool Overload::has(StringRef shape) const {
  const ArrayRef<Type *> types = function.getFunctionType()->subtypes();
  return std::equal(types.begin(), types.end(), shape.begin(), shape.end(), matches);
}

bool Overload::returns(Value *result) const {
  if (result)
    builder.CreateRet(result);
  else
    builder.CreateRetVoid();
  return true;
}

unsigned widthOf(const Type *type) {
  const auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

Value *elementOf(IRBuilder<> &builder, Value *value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
}

Value *emitCall(IRBuilder<> &builder, Function &callee, ArrayRef<Value *> arguments) {
  CallInst *call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  return call;
}

} // namespace weft::builtins
