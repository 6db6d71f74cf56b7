#pragma once

#include "cuda_stand_in/ptx/lexer.h"
#include "cuda_stand_in/ptx/memory.h"

#include <optional>

namespace weft::standin {

struct Type {
  char kind = 'b';    ///< 'b', 'u', 's', 'f', or 'p' for a predicate.
  unsigned bits = 0;  ///< Of all lanes together; 1 for a predicate.
  unsigned lanes = 1; ///< 2 for `f16x2` and the like.

  /// The type with this name, which has no dot.
  static std::optional<Type> named(std::string_view name);
  bool operator==(const Type &) const = default;
};

/// The part of a variable's or parameter's declaration after its state space.
struct Declaration {
  std::string_view name;
  Type type;
  std::uint64_t alignment = 0;
  std::uint64_t size = 0; ///< 0 for an array without a length.
  bool isArray = false;
  std::optional<std::uint64_t> pointeeAlignment; ///< Set by `.ptr`.
};

Type parseType(Lexer &lexer);
Declaration parseDeclaration(Lexer &lexer);

} // namespace weft::standin
