/// The names that are visible while a module is parsed.
#pragma once

#include "cuda_stand_in/ptx/declaration.h"
#include "cuda_stand_in/ptx/module.h"

#include <unordered_map>

namespace weft::standin {

struct Variable {
  Space space = Space::Global;
  std::uint64_t address = 0; ///< In its space, or from the start of the function's local memory.
  std::uint64_t size = 0;
  bool inFrame = false; ///< Local variables, and parameters other than a kernel's.
};

struct Register {
  Slot slot = 0;
  unsigned bits = 0;
};

/// What a module, a function or a pair of braces declares.
struct Scope {
  struct Range {
    Register first;
    std::uint64_t count;
  };

  const Scope *outer = nullptr;
  std::unordered_map<std::string_view, Variable> variables;
  std::unordered_map<std::string_view, Register> registers;
  std::unordered_map<std::string_view, Range> ranges; ///< `%r<9>`, by prefix.

  const Variable *findVariable(std::string_view name) const;
  std::optional<Register> findRegister(std::string_view name) const;
  void declare(const Lexer &lexer, std::string_view name, const Variable &variable);
};

/// Parses the rest of a `.shared` declaration. `external` ones are the dynamic shared memory.
void parseSharedVariable(Lexer &lexer, bool external, Scope &scope, Module &module);

/// Parses the rest of a `.global` or `.const` declaration, and makes the variable.
void parseDeviceVariable(Lexer &lexer, Space space, Scope &scope, Module &module,
                         GlobalMemory &memory);

} // namespace weft::standin
