// Functions of halves, from those of floats. A float's error of a few ulp is a thousandth of a
// half's last place, and nothing that a half holds overflows or underflows in a float.

#include "builtins/overload.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace weft::builtins {

Type *halvesAsFloats(Type *type) {
  if (!type->getScalarType()->isHalfTy()) return type;
  return type->getWithNewType(Type::getFloatTy(type->getContext()));
}

bool defineThroughFloat(const Overload &overload) {
  Signature signature = overload.signature;
  Type *type = overload.resultType();
  if (!signature.element || signature.element->name != "half" || !overload.function.arg_size() ||
      !overload.argument(0)->getType()->isFPOrFPVectorTy() || type->isVoidTy())
    return false;
  StringRef name = "float";
  signature.element = consumeTypeName(name);

  IRBuilder<> &builder = overload.builder;
  SmallVector<Value *> arguments;
  for (Argument &argument : overload.function.args())
    arguments.push_back(builder.CreateFPExt(&argument, halvesAsFloats(argument.getType())));

  // A second result that is made of halves, not of `int`s, needs rounding too.
  Value *destination = nullptr;
  if (arguments.back()->getType()->isPointerTy() && !overload.function.getName().ends_with("i"))
    destination = std::exchange(arguments.back(), builder.CreateAlloca(halvesAsFloats(type)));

  const auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
  Function *inFloat = Function::Create(FunctionType::get(halvesAsFloats(type), types, false),
                                       GlobalValue::ExternalLinkage, signature.name + ".of.floats",
                                       overload.function.getParent());
  inFloat->setCallingConv(overload.function.getCallingConv());
  Value *result = emitCall(builder, *inFloat, arguments);
  if (destination) {
    Value *second = builder.CreateLoad(result->getType(), arguments.back());
    builder.CreateStore(builder.CreateFPTrunc(second, type), destination);
  }
  overload.returns(builder.CreateFPTrunc(result, type));

  // The options about accuracy are for single precision only.
  const SaveAndRestore exact(overload.library.options().correctRounding, true);
  const SaveAndRestore strict(overload.library.options().relaxedMath, false);
  if (defineBuiltin(*inFloat, signature, overload.library)) return true;
  overload.function.deleteBody();
  inFloat->eraseFromParent();
  return false;
}

} // namespace weft::builtins
