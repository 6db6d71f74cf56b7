#include "cuda_stand_in/ptx/declaration.h"

#include <bit>
#include <map>

namespace weft::standin {
namespace {

std::uint64_t parseAlignment(Lexer &lexer, std::uint64_t otherwise) {
  if (!lexer.accept(".align")) return otherwise;
  const std::uint64_t alignment = lexer.integer();
  if (!std::has_single_bit(alignment) || alignment > 0x10000)
    lexer.refuse("{} is not an alignment", alignment);
  return alignment;
}

} // namespace

std::optional<Type> Type::named(std::string_view name) {
  static const auto &types = *new std::map<std::string_view, Type>{
      {"pred", {'p', 1}},      {"b8", {'b', 8}},        {"b16", {'b', 16}},
      {"b32", {'b', 32}},      {"b64", {'b', 64}},      {"u8", {'u', 8}},
      {"u16", {'u', 16}},      {"u32", {'u', 32}},      {"u64", {'u', 64}},
      {"s8", {'s', 8}},        {"s16", {'s', 16}},      {"s32", {'s', 32}},
      {"s64", {'s', 64}},      {"f16", {'f', 16}},      {"f32", {'f', 32}},
      {"f64", {'f', 64}},      {"u16x2", {'u', 32, 2}}, {"s16x2", {'s', 32, 2}},
      {"f16x2", {'f', 32, 2}}, {"f32x2", {'f', 64, 2}}};
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

Type parseType(Lexer &lexer) {
  const std::string_view word = lexer.next();
  const auto type = word.starts_with('.') ? Type::named(word.substr(1)) : std::nullopt;
  if (!type) lexer.refuse("'{}' is not a type", word);
  return *type;
}

Declaration parseDeclaration(Lexer &lexer) {
  Declaration result;
  result.alignment = parseAlignment(lexer, 0);
  result.type = parseType(lexer);
  if (result.type.kind == 'p') lexer.refuse("a predicate must be a register");
  result.size = result.type.bits / 8;
  if (result.alignment == 0) result.alignment = result.size;
  if (lexer.accept(".ptr")) {
    for (const char *space : {".global", ".shared", ".const", ".local"})
      if (lexer.accept(space)) break;
    result.pointeeAlignment = parseAlignment(lexer, 4);
  }
  result.name = lexer.identifier();
  if (lexer.accept("[")) {
    result.isArray = true;
    const std::uint64_t length = lexer.peek() == "]" ? 0 : lexer.integer();
    if (length >> 40) lexer.refuse("'{}' is too long", result.name);
    result.size *= length;
    lexer.expect("]");
  }
  return result;
}

} // namespace weft::standin
