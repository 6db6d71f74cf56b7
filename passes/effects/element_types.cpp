#include "effects/element_types.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Metadata.h>

using namespace llvm;

namespace weft {
namespace {

using Kind = ElementType::Kind;

/// An element with more is taken as plain bytes.
constexpr size_t maxFields = 4096;

void addFields(Type *type, size_t offset, const DataLayout &layout, ElementType &element) {
  if (auto *record = dyn_cast<StructType>(type)) {
    for (const auto &[index, member] : enumerate(record->elements()))
      addFields(member, offset + layout.getStructLayout(record)->getElementOffset(index), layout,
                element);
    return;
  }
  size_t count = 1;
  if (auto *array = dyn_cast<ArrayType>(type)) {
    type = array->getElementType(), count = array->getNumElements();
    if (type->isAggregateType() || type->isVectorTy()) {
      for (size_t i = 0; i < count && element.fields.size() <= maxFields; ++i)
        addFields(type, offset + i * layout.getTypeAllocSize(type), layout, element);
      return;
    }
  } else if (auto *vector = dyn_cast<FixedVectorType>(type)) {
    type = vector->getElementType(), count = vector->getNumElements();
  }
  if (!type->isIntegerTy() && !type->isFloatingPointTy()) return;
  if (const size_t bytes = layout.getTypeAllocSize(type); bytes <= sizeof(uint64_t))
    element.fields.push_back(
        {offset, type->isIntegerTy() ? Kind::Signed : Kind::Float, bytes, count});
  else
    element.fields.push_back({offset, Kind::Unsigned, 1, count * layout.getTypeStoreSize(type)});
}

/// `name` is as in `uint`, `float3` or `float __attribute__((ext_vector_type(3)))`.
std::optional<ElementType> builtInElement(StringRef name) {
  constexpr std::tuple<StringRef, Kind, size_t> scalars[] = {
      {"char", Kind::Signed, 1},     {"uchar", Kind::Unsigned, 1}, {"short", Kind::Signed, 2},
      {"ushort", Kind::Unsigned, 2}, {"int", Kind::Signed, 4},     {"uint", Kind::Unsigned, 4},
      {"long", Kind::Signed, 8},     {"ulong", Kind::Unsigned, 8}, {"half", Kind::Float, 2},
      {"float", Kind::Float, 4},     {"double", Kind::Float, 8}};
  const StringRef word = name.take_while(isAlpha);
  size_t count = 1;
  StringRef rest = name.drop_front(word.size());
  if (rest.consume_front(" __attribute__((ext_vector_type(")) rest = rest.take_while(isDigit);
  if (!rest.empty() && (rest.getAsInteger(10, count) || count == 0)) return std::nullopt;
  for (const auto &[scalar, kind, bytes] : scalars)
    if (word == scalar) return ElementType{PowerOf2Ceil(count) * bytes, {{0, kind, bytes, count}}};
  return std::nullopt;
}

} // namespace

ElementType describeElement(Type *type, const DataLayout &layout) {
  while (type->isArrayTy()) type = type->getArrayElementType();
  ElementType element{layout.getTypeAllocSize(type), {}};
  addFields(type, 0, layout, element);
  return element.bytes && element.fields.size() <= maxFields ? element : ElementType{};
}

std::optional<ElementType> declaredElement(const Argument &argument) {
  const Function &kernel = *argument.getParent();
  const MDNode *names = kernel.getMetadata("kernel_arg_base_type");
  if (!names) return std::nullopt;
  StringRef name = cast<MDString>(names->getOperand(argument.getArgNo()))->getString();
  if (!name.consume_back("*")) return std::nullopt;
  if (name.consume_front("_Atomic(")) name.consume_back(")");
  if (name == "unsigned int") name = "uint";
  if (name == "unsigned long") name = "ulong";
  if (auto element = builtInElement(name)) return element;

  name.consume_front("struct ");
  StructType *record = StructType::getTypeByName(kernel.getContext(), ("struct." + name).str());
  if (!record || record->isOpaque()) return std::nullopt;
  return describeElement(record, kernel.getDataLayout());
}

} // namespace weft
