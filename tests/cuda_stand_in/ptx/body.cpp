#include "cuda_stand_in/ptx/body.h"

#include "cuda_stand_in/instructions/instructions.h"

namespace weft::standin {
namespace {

constexpr std::uint32_t unplaced = ~0U;

} // namespace

Body::Body(Lexer &lexer, Module &module, Function &function)
    : lexer(lexer), module(module), function(function), localTop_(function.localBytes) {
  function.frame.assign(carrySlot + 1, garbage);
  function.frame[trueSlot] = 1;
}

Slot Body::newSlot() {
  function.frame.push_back(garbage);
  return function.frame.size() - 1;
}

Slot Body::constant(std::uint64_t value) {
  const auto [entry, added] = constants_.emplace(value, function.frame.size());
  if (added) function.frame.push_back(value);
  return entry->second;
}

Slot Body::addressOf(const Variable &variable) {
  if (variable.space == Space::Shared)
    function.sharedVariables.insert((variable.address - sharedOrigin) / sharedStride);
  if (!variable.inFrame) return constant(variable.address);
  const auto [entry, added] = localAddresses_.emplace(variable.address, function.frame.size());
  if (added) {
    function.frame.push_back(variable.address);
    function.localAddresses.push_back(entry->second);
  }
  return entry->second;
}

std::uint32_t Body::label(std::string_view name) {
  const auto [entry, added] = labels_.emplace(name, function.labels.size());
  if (added) function.labels.push_back(unplaced);
  return entry->second;
}

std::uint32_t Body::labelList(std::string_view name) const {
  const auto found = labelLists_.find(name);
  if (found == labelLists_.end()) lexer.refuse("'{}' is not a list of branch targets", name);
  return found->second;
}

void Body::parse(const Scope &parameters) {
  lexer.expect("{");
  parseBlock(parameters);
  function.code.push_back({.run = returnFromFunction, .line = lexer.line()});
  for (const auto &[name, index] : labels_)
    if (function.labels[index] == unplaced) lexer.refuse("there is no label '{}'", name);
}

void Body::parseBlock(const Scope &outer) {
  Scope scope{&outer};
  const std::uint64_t localTop = localTop_;
  while (!lexer.accept("}")) {
    Instruction instruction;
    if (lexer.accept("@")) {
      instruction.guardNegated = lexer.accept("!");
      const auto guard = scope.findRegister(lexer.identifier());
      if (!guard || guard->bits != 1) lexer.refuse("a guard must be a predicate");
      instruction.guard = guard->slot;
    } else if (lexer.accept("{")) {
      parseBlock(scope);
      continue;
    }
    const std::string_view word = lexer.next();
    if (word.empty()) lexer.refuse("'{}' does not end", function.name);
    if (word == ".reg")
      parseRegisters(scope);
    else if (word == ".local")
      parseFrameVariable(Space::Local, scope);
    else if (word == ".param")
      parseFrameVariable(Space::Param, scope);
    else if (word == ".shared")
      parseSharedVariable(lexer, false, scope, module);
    else if (word == ".loc")
      lexer.skipLine();
    else if (word == ".pragma")
      parsePragma();
    else if (word.starts_with('.'))
      lexer.refuse("unknown directive '{}'", word);
    else if (lexer.accept(":"))
      parseLabel(word);
    else
      function.code.push_back(Statement(*this, scope, word, instruction).decode());
  }
  localTop_ = localTop;
}

void Body::parseRegisters(Scope &scope) {
  const Type type = parseType(lexer);
  do {
    const std::string_view name = lexer.identifier();
    const Register first{Slot(function.frame.size()), type.bits};
    std::uint64_t count = 1;
    bool added = false;
    if (lexer.accept("<")) {
      count = lexer.integer();
      lexer.expect(">");
      added = scope.ranges.emplace(name, Scope::Range{first, count}).second;
    } else {
      added = scope.registers.emplace(name, first).second;
    }
    if (!added || count >> 24) lexer.refuse("cannot declare '{}'", name);
    function.frame.resize(function.frame.size() + count, garbage);
  } while (lexer.accept(","));
  lexer.expect(";");
}

void Body::parseFrameVariable(Space space, Scope &scope) {
  const Declaration declared = parseDeclaration(lexer);
  lexer.expect(";");
  if (declared.size == 0) lexer.refuse("'{}' has no size", declared.name);
  const std::uint64_t offset = alignUp(localTop_, declared.alignment);
  localTop_ = offset + declared.size;
  function.localBytes = std::max(function.localBytes, localTop_);
  function.localAlignment = std::max(function.localAlignment, declared.alignment);
  scope.declare(lexer, declared.name, {space, offset, declared.size, true});
}

void Body::parseLabel(std::string_view name) {
  if (lexer.accept(".branchtargets")) {
    labelLists_[name] = function.labelLists.size();
    auto &list = function.labelLists.emplace_back();
    do list.push_back(label(lexer.identifier()));
    while (lexer.accept(","));
    lexer.expect(";");
    return;
  }
  const std::uint32_t index = label(name);
  if (function.labels[index] != unplaced) lexer.refuse("the label '{}' is defined twice", name);
  function.labels[index] = function.code.size();
  products.clear();
}

void Body::parsePragma() {
  lexer.expect("\"");
  if (lexer.accept("used_bytes_mask"))
    usedBytesMask = lexer.integer();
  else
    lexer.expect("nounroll");
  lexer.expect("\"");
  lexer.expect(";");
}

} // namespace weft::standin
