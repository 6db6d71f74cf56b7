#include "cuda_stand_in/ptx/lexer.h"

#include <algorithm>
#include <charconv>

namespace weft::standin {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool continuesName(char c) { return isLetter(c) || isDigit(c) || c == '_' || c == '$'; }
bool continuesWord(char c) { return continuesName(c) || c == '.' || c == '%'; }

} // namespace

void Lexer::skipBlanks() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (rest_.starts_with("//")) {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.starts_with("/*")) {
      length = rest_.find("*/", 2);
      if (length == std::string_view::npos) refuse("a comment does not end");
      length += 2;
    } else if (std::string_view(" \t\r\n").find(rest_[0]) == std::string_view::npos) {
      return;
    }
    line_ += std::count(rest_.begin(), rest_.begin() + length, '\n');
    rest_.remove_prefix(length);
  }
}

std::string_view Lexer::next() {
  const std::string_view taken = token_;
  takenLine_ = line_;
  skipBlanks();
  std::size_t length = std::ranges::find_if_not(rest_, continuesWord) - rest_.begin();
  if (length == 0 && !rest_.empty()) length = 1;
  token_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return taken;
}

void Lexer::skipLine() {
  rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  next();
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (const auto found = next(); found != token) refuse("expected '{}', not '{}'", token, found);
}

bool Lexer::atLiteral() const { return token_ == "-" || (!token_.empty() && isDigit(token_[0])); }

Literal Lexer::literal() {
  const bool negative = accept("-");
  const std::string_view word = next();
  std::string_view digits = word;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  Literal result;
  if (digits.starts_with("0f") && digits.size() == 10) result.floatBits = 32;
  if (digits.starts_with("0d") && digits.size() == 18) result.floatBits = 64;
  int base = digits.starts_with('0') ? 8 : 10;
  if (result.floatBits || digits.starts_with("0x")) {
    base = 16;
    digits.remove_prefix(2);
  }
  const char *last = std::to_address(digits.end());
  const auto [end, error] =
      std::from_chars(std::to_address(digits.begin()), last, result.value, base);
  if (error != std::errc() || end != last || (negative && result.floatBits))
    refuse("'{}' is not a number", word);
  if (negative) result.value = -result.value;
  return result;
}

std::uint64_t Lexer::integer() {
  const Literal number = literal();
  if (number.floatBits) refuse("expected an integer");
  return number.value;
}

std::string_view Lexer::identifier() {
  const std::string_view word = next();
  const bool starts =
      !word.empty() && (isLetter(word[0]) ||
                        (word.size() > 1 && (word[0] == '_' || word[0] == '$' || word[0] == '%')));
  if (!starts || !std::ranges::all_of(word.substr(1), continuesName) || word == "WARP_SZ")
    refuse("'{}' is not an identifier", word);
  return word;
}

} // namespace weft::standin
