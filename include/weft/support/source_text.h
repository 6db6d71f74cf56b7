#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

/// Where source text ends, and whether it is in an encoding that cannot be compiled.
namespace weft {

inline std::string_view untilNul(std::string_view text) { return text.substr(0, text.find('\0')); }

/// Whether `text` starts as source does, in units of `width` bytes: with a byte order mark, a
/// comment, or four characters of ASCII.
inline bool startsAsWideText(std::string_view text, size_t width, bool isBigEndian) {
  std::array<char32_t, 4> units{};
  for (size_t at = 0; at < std::min(text.size() / width, units.size()) * width; ++at)
    units[at / width] |= char32_t{static_cast<unsigned char>(text[at])}
                         << 8 * (isBigEndian ? width - 1 - at % width : at % width);
  return units[0] == U'\uFEFF' || (units[0] == '/' && (units[1] == '/' || units[1] == '*')) ||
         std::ranges::all_of(units, [](char32_t unit) { return unit >= '\t' && unit <= '~'; });
}

/// "UTF-16" or "UTF-32" if the text is in one of those, perhaps after a preamble that is not.
inline std::optional<std::string_view> wideEncodingOf(std::string_view text) {
  const std::string_view narrow = untilNul(text);
  // The first NUL is in the first unit, or in the one after a mark.
  for (const size_t width : {4, 2})
    for (size_t back = 0; narrow.size() < text.size() && back <= std::min<size_t>(3, narrow.size());
         ++back)
      if (const std::string_view rest = text.substr(narrow.size() - back);
          startsAsWideText(rest, width, false) || startsAsWideText(rest, width, true))
        return width == 4 ? "UTF-32" : "UTF-16";
  for (const std::string_view mark : {"\n\xFF\xFE", "\n\xFE\xFF"})
    if (narrow.starts_with(mark.substr(1)) || narrow.find(mark) != narrow.npos) return "UTF-16";
  return std::nullopt;
}

} // namespace weft
