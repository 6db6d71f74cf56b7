#include "workarounds/workarounds.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace weft {
namespace {

/// A type with the same layout, in which the length of every vector is a power of two.
Type *padded(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return FixedVectorType::get(vector->getElementType(), bit_ceil(vector->getNumElements()));
  const auto parts = map_to_vector(type->subtypes(), [](Type *part) { return padded(part); });
  if (equal(parts, type->subtypes())) return type;
  if (type->isArrayTy()) return ArrayType::get(parts.front(), type->getArrayNumElements());
  return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
}

Constant *padded(Constant *value) {
  Type *type = padded(value->getType());
  if (type == value->getType()) return value;
  if (isa<UndefValue>(value)) return UndefValue::get(type);
  if (value->isNullValue()) return Constant::getNullValue(type);

  SmallVector<Constant *> parts;
  while (Constant *part = value->getAggregateElement(parts.size())) parts.push_back(padded(part));
  if (auto *array = dyn_cast<ArrayType>(type)) return ConstantArray::get(array, parts);
  if (auto *record = dyn_cast<StructType>(type)) return ConstantStruct::get(record, parts);
  parts.resize(cast<FixedVectorType>(type)->getNumElements(),
               Constant::getNullValue(type->getScalarType()));
  return ConstantVector::get(parts);
}

} // namespace

void padInitialisers(Module &module) {
  for (GlobalVariable &variable : module.globals())
    if (variable.hasInitializer()) variable.replaceInitializer(padded(variable.getInitializer()));
}

} // namespace weft
