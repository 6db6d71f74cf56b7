#include "cuda_stand_in/ptx/scope.h"

#include <bit>
#include <charconv>
#include <cstring>

namespace weft::standin {
namespace {

/// `name`, `generic(name)`, either with an offset, or a literal, perhaps inside a byte mask.
std::uint64_t parseInitialValue(Lexer &lexer, Type type, const Scope &scope) {
  if (lexer.atLiteral()) {
    const Literal literal = lexer.literal();
    if (literal.floatBits ? literal.floatBits != type.bits : type.kind == 'f')
      lexer.refuse("an initial value has the wrong type");
    if (!lexer.accept("(")) return literal.value;
    const int shift = std::countr_zero(literal.value);
    if (shift % 8 != 0 || shift == 64 || literal.value >> shift != 0xff)
      lexer.refuse("a mask must select one byte");
    const std::uint64_t whole = parseInitialValue(lexer, {'u', 64}, scope);
    lexer.expect(")");
    return whole >> shift & 0xff;
  }
  std::string_view name = lexer.identifier();
  const bool generic = name == "generic" && lexer.accept("(");
  if (generic) {
    name = lexer.identifier();
    lexer.expect(")");
  }
  const Variable *variable = scope.findVariable(name);
  if (!variable || variable->space == Space::Shared || type.bits != 64)
    lexer.refuse("the address of '{}' cannot be an initial value", name);
  const std::uint64_t offset = lexer.accept("+") || lexer.peek() == "-" ? lexer.integer() : 0;
  return variable->address + offset + (generic ? window(variable->space) : 0);
}

void parseInitialiser(Lexer &lexer, const Declaration &declared, const Scope &scope,
                      std::byte *bytes) {
  if (declared.isArray) lexer.expect("{");
  const unsigned step = declared.type.bits / 8;
  std::uint64_t offset = 0;
  do {
    if (offset == declared.size) lexer.refuse("'{}' has too many initial values", declared.name);
    const std::uint64_t value = parseInitialValue(lexer, declared.type, scope);
    std::memcpy(bytes + offset, &value, step);
    offset += step;
  } while (lexer.accept(","));
  if (declared.isArray) lexer.expect("}");
}

} // namespace

const Variable *Scope::findVariable(std::string_view name) const {
  if (const auto found = variables.find(name); found != variables.end()) return &found->second;
  return outer ? outer->findVariable(name) : nullptr;
}

std::optional<Register> Scope::findRegister(std::string_view name) const {
  if (const auto found = registers.find(name); found != registers.end()) return found->second;
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  if (const auto range = ranges.find(name.substr(0, digits)); range != ranges.end()) {
    const auto &[first, count] = range->second;
    std::uint64_t index = count;
    std::from_chars(std::to_address(name.begin() + digits), std::to_address(name.end()), index);
    if (index < count) return Register{Slot(first.slot + index), first.bits};
  }
  return outer ? outer->findRegister(name) : std::nullopt;
}

void Scope::declare(const Lexer &lexer, std::string_view name, const Variable &variable) {
  if (!variables.emplace(name, variable).second) lexer.refuse("'{}' is declared twice", name);
}

void parseSharedVariable(Lexer &lexer, bool external, Scope &scope, Module &module) {
  const Declaration declared = parseDeclaration(lexer);
  lexer.expect(";");
  if (external != (declared.size == 0))
    lexer.refuse("'{}' must either have a size or be .extern", declared.name);
  if (declared.size > sharedStride / 2) lexer.refuse("'{}' is too large", declared.name);
  if (!external) module.shared.emplace_back();
  const std::size_t index = external ? 0 : module.shared.size() - 1;
  Region &region = module.shared[index];
  if (region.address == 0)
    region = {sharedOrigin + index * sharedStride + declared.alignment, declared.size};
  if (region.address % declared.alignment != 0)
    lexer.refuse("'{}' is better aligned than the first dynamic shared variable", declared.name);
  scope.declare(lexer, declared.name, {Space::Shared, region.address, declared.size});
}

void parseDeviceVariable(Lexer &lexer, Space space, Scope &scope, Module &module,
                         GlobalMemory &memory) {
  const Declaration declared = parseDeclaration(lexer);
  if (declared.size == 0) lexer.refuse("'{}' has no size", declared.name);
  const auto region = memory.allocateVariable(declared.size, declared.alignment);
  region->constant = space == Space::Const;
  std::memset(region->bytes, 0, region->size);
  module.variables.emplace(declared.name, region);
  scope.declare(lexer, declared.name, {space, region->address - window(space), declared.size});
  if (lexer.accept("=")) parseInitialiser(lexer, declared, scope, region->bytes);
  lexer.expect(";");
}

} // namespace weft::standin
