#pragma once

#include "cuda_stand_in/ptx/scope.h"

namespace weft::standin {

/// Parses the body of one function, and lays out its slots, labels and local memory.
class Body {
public:
  Body(Lexer &lexer, Module &module, Function &function);

  /// Parses from the opening brace to the closing one.
  void parse(const Scope &parameters);

  Slot newSlot();
  Slot constant(std::uint64_t value);
  Slot addressOf(const Variable &variable);

  /// An index into Function::labels.
  std::uint32_t label(std::string_view name);
  /// An index into Function::labelLists.
  std::uint32_t labelList(std::string_view name) const;

  Lexer &lexer;
  Module &module;
  Function &function;

  /// Registers that hold a product which may be fused into a sum, with copies of its factors.
  std::unordered_map<Slot, std::array<Slot, 2>> products;

  /// The bytes of the next load that are used, from `.pragma "used_bytes_mask"`.
  std::uint32_t usedBytesMask = ~0U;

private:
  void parseBlock(const Scope &outer);
  void parseRegisters(Scope &scope);
  void parseFrameVariable(Space space, Scope &scope);
  void parseLabel(std::string_view name);
  void parsePragma();

  std::uint64_t localTop_;
  std::unordered_map<std::uint64_t, Slot> constants_;
  std::unordered_map<std::uint64_t, Slot> localAddresses_;
  std::unordered_map<std::string_view, std::uint32_t> labels_;
  std::unordered_map<std::string_view, std::uint32_t> labelLists_;
};

} // namespace weft::standin
