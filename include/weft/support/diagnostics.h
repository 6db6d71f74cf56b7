#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

/// Shows text in the form of a compiler's diagnostics: `place: level: sentence`, and quoted source.
namespace weft {

/// Only a terminal gets colour, and not if its user has set `NO_COLOR`.
inline bool wantsColour(std::FILE *stream) {
  const char *refusal = std::getenv("NO_COLOR"), *terminal = std::getenv("TERM");
  return isatty(fileno(stream)) && !(refusal && *refusal) &&
         !(terminal && std::string_view(terminal) == "dumb");
}

inline std::string inColour(std::string_view line) {
  constexpr std::pair<std::string_view, std::string_view> levels[] = {
      {"error:", "31"}, {"warning:", "35"}, {"remark:", "34"}, {"note:", "36"}, {"hint:", "32"}};
  const auto paint = [](std::string_view text, std::string_view colour) {
    if (text.empty()) return std::string();
    return std::string("\033[1").append(colour.empty() ? "" : ";").append(colour).append("m") +
           std::string(text) + "\033[0m";
  };
  if (line.starts_with(' ')) return std::string(line); // quoted source
  for (size_t at = 0; at != std::string_view::npos;) {
    for (const auto &[level, colour] : levels)
      if (line.substr(at).starts_with(level))
        return paint(line.substr(0, at), "") + paint(level, colour) +
               std::string(line.substr(at + level.size()));
    at = line.find(": ", at);
    if (at != std::string_view::npos) at += 2;
  }
  return std::string(line);
}

/// Writes whole lines at once, so that those of other threads do not come between them.
inline void printDiagnostics(std::FILE *stream, std::string_view text) {
  std::string shown;
  for (const bool colour = wantsColour(stream); !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    shown.append(colour ? inColour(line) : std::string(line)).push_back('\n');
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  std::fwrite(shown.data(), 1, shown.size(), stream);
}

} // namespace weft
