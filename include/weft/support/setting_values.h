#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The kinds of value that settings have, read as people type them. A `parse` function takes text
/// with no blanks around it, and gives nothing if the text is not a value of its kind.
namespace weft::settings {

inline constexpr std::string_view blanks = " \t\n\v\f\r";

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// A variable's text without the blanks around it. Empty if it is unset.
inline std::string_view textOf(const char *variable) {
  const char *text = std::getenv(variable);
  return trimmed(text ? text : "");
}

inline std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char &letter : lower)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return lower;
}

inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, lowerCase(text));
}

inline std::optional<bool> parseSwitch(std::string_view text) {
  if (isOneOf(text, {"1", "on", "yes", "y", "true", "enable", "enabled"})) return true;
  if (isOneOf(text, {"0", "off", "no", "n", "false", "disable", "disabled", "none"})) return false;
  return std::nullopt;
}

inline std::optional<std::string> parseText(std::string_view text) { return std::string(text); }
inline std::optional<std::string> parseWord(std::string_view text) { return lowerCase(text); }

/// Words in lower case, which commas or blanks separate.
inline std::optional<std::vector<std::string>> parseNames(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string separators = std::string(blanks) + ','; !text.empty();) {
    const std::string_view name = text.substr(0, text.find_first_of(separators));
    if (!name.empty()) names.push_back(lowerCase(name));
    text.remove_prefix(std::min(name.size() + 1, text.size()));
  }
  if (names.empty()) return std::nullopt;
  return names;
}

template <unsigned Limit> std::optional<unsigned> parseCount(std::string_view text) {
  unsigned count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (end != text.data() + text.size() || count < 1 || count > Limit) return std::nullopt;
  return count;
}

/// Bytes, or a number and a power of 1024 as in `1GB`, `512 MiB` and `1.5g`. Off is 0.
inline std::optional<uint64_t> parseSize(std::string_view text) {
  if (parseSwitch(text) == false) return 0;
  double bytes = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), bytes, std::chars_format::fixed);
  const std::string unit = lowerCase(trimmed(text.substr(end - text.data())));
  const size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  const bool isUnit = power ? isOneOf(unit.substr(1), {"", "b", "ib"})
                            : isOneOf(unit, {"", "b"}) && text.find('.') == std::string_view::npos;
  bytes *= static_cast<double>(uint64_t{1} << 10 * power);
  if (error == std::errc() && isUnit && bytes >= 0 && bytes < 0x1p64) return bytes;
  return std::nullopt;
}

/// A shell leaves a leading `~/` as it is within quotes, and a file of variables always does.
inline std::optional<std::string> parsePath(std::string_view text) {
  if (text != "~" && !text.starts_with("~/")) return std::string(text);
  const char *home = std::getenv("HOME");
  if (!home || !*home) return std::nullopt;
  return std::string(home).append(text.substr(1));
}

} // namespace weft::settings
