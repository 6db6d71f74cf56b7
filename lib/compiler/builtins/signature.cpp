#include "builtins/signature.h"

#include <array>

using namespace llvm;

namespace weft::builtins {
namespace {

using enum ScalarType::Kind;

const auto scalarTypes = std::to_array<ScalarType>({
    {"char", "c", Signed, 8},
    {"uchar", "h", Unsigned, 8},
    {"short", "s", Signed, 16},
    {"ushort", "t", Unsigned, 16},
    {"int", "i", Signed, 32},
    {"uint", "j", Unsigned, 32},
    {"long", "l", Signed, 64},
    {"ulong", "m", Unsigned, 64},
    {"half", "Dh", Float, 16},
    {"float", "f", Float, 32},
    {"double", "d", Float, 64},
});

const ScalarType *consumeType(StringRef &text, StringRef ScalarType::*spelling) {
  for (const ScalarType &type : scalarTypes)
    if (text.consume_front(type.*spelling)) return &type;
  return nullptr;
}

/// Takes an identifier that is preceded by its length, as in `4sqrt`. Empty if there is none.
StringRef consumeIdentifier(StringRef &text) {
  size_t length = 0;
  if (text.consumeInteger(10, length) || length > text.size()) return {};
  StringRef identifier = text.take_front(length);
  text = text.drop_front(length);
  return identifier;
}

} // namespace

Type *ScalarType::inIr(LLVMContext &context) const {
  if (!isFloat()) return Type::getIntNTy(context, bits);
  if (bits == 16) return Type::getHalfTy(context);
  return bits == 32 ? Type::getFloatTy(context) : Type::getDoubleTy(context);
}

const ScalarType *consumeTypeName(StringRef &text) { return consumeType(text, &ScalarType::name); }

unsigned consumeWidth(StringRef &text) {
  unsigned width = 1;
  return text.consumeInteger(10, width) ? 1 : width;
}

std::optional<Signature> Signature::parse(StringRef mangled) {
  if (!mangled.consume_front("_Z")) return std::nullopt;
  Signature signature{consumeIdentifier(mangled)};
  if (signature.name.empty()) return std::nullopt;

  // Pointer, volatile and const are letters. Address spaces and _Atomic are `U` and an identifier.
  while ((mangled = mangled.ltrim("PVK")).consume_front("U")) consumeIdentifier(mangled);
  if (mangled.consume_front("Dv")) {
    signature.width = consumeWidth(mangled);
    mangled.consume_front("_");
  }
  signature.element = consumeType(mangled, &ScalarType::mangling);
  return signature;
}

} // namespace weft::builtins
