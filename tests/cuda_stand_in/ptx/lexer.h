#pragma once

#include "cuda_stand_in/failure.h"

#include <cstdint>
#include <string_view>

namespace weft::standin {

/// An integer, or the bits of a floating-point number.
struct Literal {
  std::uint64_t value = 0;
  unsigned floatBits = 0; ///< 32 after `0f`, 64 after `0d`, otherwise 0.
};

/// Cuts PTX into words, which include their dots (`ld.global.b32`), and single other characters.
class Lexer {
public:
  explicit Lexer(std::string_view text) : rest_(text) { next(); }

  /// The next token; empty at the end.
  std::string_view peek() const { return token_; }
  std::string_view next();
  /// Drops the next token and the rest of its line.
  void skipLine();
  bool accept(std::string_view token);
  void expect(std::string_view token);

  bool atLiteral() const;
  Literal literal();
  std::uint64_t integer();
  std::string_view identifier();

  /// The line of the last token taken.
  unsigned line() const { return takenLine_; }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args &&...args) const {
    throw Failure(InvalidPtx, "line {}: {}", line(),
                  fmt::format(format, std::forward<Args>(args)...));
  }

private:
  void skipBlanks();

  std::string_view rest_;
  std::string_view token_;
  unsigned line_ = 1;
  unsigned takenLine_ = 1;
};

} // namespace weft::standin
