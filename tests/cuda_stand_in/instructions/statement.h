#pragma once

#include "cuda_stand_in/ptx/body.h"
#include "cuda_stand_in/ptx/thread.h"

#include <algorithm>
#include <utility>

namespace weft::standin {

/// One instruction as it is decoded. A decoder takes the modifiers that it knows and then the
/// operands from left to right. Whatever it leaves is refused.
class Statement {
public:
  Statement(Body &body, const Scope &scope, std::string_view word, const Instruction &guarded);

  Instruction decode();

  [[noreturn]] void refuse(std::string_view why) const;
  /// Refuses unless the module's target and version of PTX are at least these.
  void require(unsigned architecture, unsigned version) const;

  bool has(std::string_view modifier) const { return std::ranges::count(modifiers_, modifier) > 0; }
  bool take(std::string_view modifier);
  /// Takes one of `choices`, which are separated by spaces, and returns its position among them.
  std::optional<unsigned> takeAny(std::string_view choices);
  unsigned takeOne(std::string_view choices);
  /// Takes the first type, which must be one of `choices`.
  Type takeType(std::string_view choices);
  std::optional<Space> takeSpace();

  /// Whether a register may be wider than the type, as in `ld`, `st` and `cvt`.
  enum class Width : std::uint8_t { Exact, OrWider };

  Slot destination(unsigned bits, Width width = Width::Exact);
  Slot source(Type type, Width width = Width::Exact);
  /// Reads `[base+offset]` for an access of `size` bytes in `instruction.space`.
  void address(unsigned size);
  /// Appends an operand that is not in the text.
  Slot append(Slot slot) { return instruction.operands.at(count_++) = slot; }
  /// Reads the comma before an operand that the decoder parses itself.
  void separator();
  /// Reads `{`, `|` or the like, after which no comma comes.
  bool open(std::string_view token);
  /// The number of operands in the braces just opened, or else in the rest of the statement.
  unsigned operandsAhead() const;

  /// Makes this the instruction `d, a, b...` for `d = F()(a, b...)`, where the types of F's result
  /// and parameters are those of the operands. F may take Modes as its last parameter.
  template <class F> void compute(F, Width width = Width::Exact) { bind(&F::operator(), width); }

  /// The same without reading operands, for a decoder that has done so.
  template <class F> void run(F) { instruction.run = lift(&F::operator()); }

  Body &body;
  Lexer &lexer;
  const Scope &scope;
  Instruction instruction;
  Modes &modes = instruction.modes;

private:
  template <class T> static constexpr Type typeOf() {
    if (std::is_same_v<T, bool>) return {'p', 1};
    return {std::is_integral_v<T> ? 'b' : 'f', sizeof(T) * 8};
  }

  template <class T> static T fetch(const Thread &thread, const Instruction &self, unsigned index) {
    if constexpr (std::is_same_v<T, Modes>)
      return self.modes;
    else
      return thread.get<T>(self.operands[index]);
  }

  template <class F, class R, class... A, std::size_t... Index>
  static Handler lift(R (F::*)(A...) const, std::index_sequence<Index...>) {
    return [](Thread &thread, const Instruction &self) {
      thread.set(self.operands[0], F()(fetch<A>(thread, self, Index + 1)...));
    };
  }
  template <class F, class R, class... A> static Handler lift(R (F::*function)(A...) const) {
    return lift(function, std::index_sequence_for<A...>());
  }

  template <class F, class R, class... A> void bind(R (F::*function)(A...) const, Width width) {
    destination(typeOf<R>().bits, width);
    ((std::is_same_v<A, Modes> ? Slot() : source(typeOf<A>(), width)), ...);
    instruction.run = lift(function);
  }

  Slot checked(Register found, std::string_view name, unsigned bits, Width width) const;

  std::string_view word_;
  std::vector<std::string_view> modifiers_;
  unsigned count_ = 0;
  bool needsComma_ = false;
};

// NOLINTBEGIN(bugprone-branch-clone): the branches differ in their types.
/// Calls `visit` with a value of the C++ type for an integer type of 16 bits or more.
void withInteger(Type type, auto visit) {
  const bool isSigned = type.kind == 's';
  switch (type.bits / type.lanes) {
  case 16: return isSigned ? visit(std::int16_t()) : visit(std::uint16_t());
  case 32: return isSigned ? visit(std::int32_t()) : visit(std::uint32_t());
  default: return isSigned ? visit(std::int64_t()) : visit(std::uint64_t());
  }
}

/// The same with bytes.
void withAnyInteger(Type type, auto visit) {
  if (type.bits != 8) return withInteger(type, visit);
  return type.kind == 's' ? visit(std::int8_t()) : visit(std::uint8_t());
}
// NOLINTEND(bugprone-branch-clone)

/// The two lanes of `f16x2` and the like.
template <class T> struct Pair {
  T low, high;
};

} // namespace weft::standin
