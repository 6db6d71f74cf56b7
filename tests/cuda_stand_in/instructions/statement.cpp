#include "cuda_stand_in/instructions/statement.h"

#include "cuda_stand_in/instructions/instructions.h"

#include <algorithm>

namespace weft::standin {
namespace {

std::string_view cut(std::string_view &text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

const Decoders &decoders() {
  static const Decoders &all = *[] {
    auto *table = new Decoders;
    for (const auto add :
         {addAccesses, addApproximations, addAtomics, addBitOperations, addComparisons, addControl,
          addConversions, addFloatArithmetic, addIntegerArithmetic, addMoves, addSynchronisation})
      add(*table);
    return table;
  }();
  return all;
}

} // namespace

Statement::Statement(Body &body, const Scope &scope, std::string_view word,
                     const Instruction &guarded)
    : body(body), lexer(body.lexer), scope(scope), instruction(guarded), word_(word) {
  instruction.line = lexer.line();
  while (!word.empty()) modifiers_.push_back(cut(word, '.'));
}

Instruction Statement::decode() {
  const std::string_view opcode = modifiers_[0];
  modifiers_.erase(modifiers_.begin());
  const auto type = modifiers_.empty() ? std::nullopt : Type::named(modifiers_.back());
  const Decoders &all = decoders();
  const DecoderTable *tables[] = {has("approx") || has("full") ? &all.approximate : nullptr,
                                  type && type->kind == 'f' ? &all.floating : nullptr, &all.other};
  for (const DecoderTable *table : tables) {
    if (!table || !table->contains(opcode)) continue;
    table->at(opcode)(*this);
    if (!modifiers_.empty()) refuse(fmt::format("unexpected modifier .{}", modifiers_[0]));
    lexer.expect(";");
    return instruction;
  }
  refuse("unknown instruction");
}

void Statement::refuse(std::string_view why) const { lexer.refuse("{}: {}", word_, why); }

void Statement::require(unsigned architecture, unsigned version) const {
  if (body.module.architecture < architecture || body.module.version < version)
    refuse(fmt::format("needs sm_{} and PTX {}.{}", architecture, version / 10, version % 10));
}

bool Statement::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<unsigned> Statement::takeAny(std::string_view choices) {
  for (unsigned index = 0; !choices.empty(); ++index)
    if (take(cut(choices, ' '))) return index;
  return std::nullopt;
}

unsigned Statement::takeOne(std::string_view choices) {
  const auto index = takeAny(choices);
  if (!index) refuse(fmt::format("needs one of the modifiers {}", choices));
  return *index;
}

Type Statement::takeType(std::string_view choices) {
  const auto found = std::ranges::find_if(
      modifiers_, [](std::string_view modifier) { return Type::named(modifier).has_value(); });
  for (std::string_view rest = choices; found != modifiers_.end() && !rest.empty();) {
    const std::string_view name = cut(rest, ' ');
    if (name != *found) continue;
    modifiers_.erase(found);
    return *Type::named(name);
  }
  refuse(fmt::format("needs one of the types {}", choices));
}

std::optional<Space> Statement::takeSpace() {
  const auto index = takeAny("global const shared local param");
  return index ? std::optional(Space(*index + 1)) : std::nullopt;
}

void Statement::separator() {
  if (std::exchange(needsComma_, true)) lexer.expect(",");
}

bool Statement::open(std::string_view token) {
  if (token != "|" && std::exchange(needsComma_, false)) lexer.expect(",");
  if (!lexer.accept(token)) return false;
  needsComma_ = false;
  return true;
}

unsigned Statement::operandsAhead() const {
  unsigned count = 1;
  for (Lexer ahead = lexer; !ahead.peek().empty() && ahead.peek() != "}" && ahead.peek() != ";";)
    count += ahead.next() == ",";
  return count;
}

Slot Statement::checked(Register found, std::string_view name, unsigned bits, Width width) const {
  if (found.bits != bits && (width == Width::Exact || found.bits < bits))
    refuse(fmt::format("{} has {} bits, not {}", name, found.bits, bits));
  return found.slot;
}

Slot Statement::destination(unsigned bits, Width width) {
  separator();
  const std::string_view name = lexer.next();
  if (name == "_") return append(sinkSlot);
  const auto found = scope.findRegister(name);
  if (!found) refuse(fmt::format("'{}' is not a register", name));
  body.products.erase(found->slot);
  return append(checked(*found, name, bits, width));
}

Slot Statement::source(Type type, Width width) {
  separator();
  if (lexer.atLiteral()) {
    const Literal literal = lexer.literal();
    if (literal.floatBits ? literal.floatBits != type.bits : type.kind == 'f')
      refuse("an immediate operand has the wrong type");
    return append(body.constant(type.kind == 'p' ? literal.value != 0 : literal.value));
  }
  const std::string_view name = lexer.next();
  const auto found = scope.findRegister(name);
  if (!found) refuse(fmt::format("'{}' is not a register", name));
  return append(checked(*found, name, type.bits, width));
}

void Statement::address(unsigned size) {
  separator();
  lexer.expect("[");
  const Variable *variable = nullptr;
  if (lexer.atLiteral()) {
    instruction.base = body.constant(lexer.integer());
  } else {
    const std::string_view name = lexer.next();
    if (const auto found = scope.findRegister(name)) {
      instruction.shortAddress = found->bits == 32 && instruction.space > Space::Const;
      instruction.base = checked(*found, name, instruction.shortAddress ? 32 : 64, Width::Exact);
    } else {
      variable = scope.findVariable(name);
      if (!variable) refuse(fmt::format("'{}' is not declared", name));
      if (instruction.space == Space::Generic && variable->space != Space::Param)
        instruction.space = variable->space;
      if (variable->space != instruction.space)
        refuse(fmt::format("'{}' is in another state space", name));
      instruction.base = body.addressOf(*variable);
    }
  }
  const std::int64_t offset = lexer.accept("+") ? lexer.integer() : 0;
  if (!std::in_range<std::int32_t>(offset)) refuse("the offset has more than 32 bits");
  instruction.offset = offset;
  lexer.expect("]");
  if (variable && variable->space == Space::Param && variable->inFrame) {
    if (!Region{0, variable->size}.holds(offset, size)) refuse("outside the parameter");
    instruction.space = Space::Local;
  }
}

} // namespace weft::standin
