#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace weft::test {

/// A path as one word of a shell command.
inline std::string word(const std::filesystem::path &path) {
  std::string text = "'";
  for (const char letter : path.string()) text += letter == '\'' ? "'\\''" : std::string{letter};
  return text + "'";
}

/// What a shell command prints on both streams.
inline std::string outputOf(const std::string &command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the tests write the commands
  FILE *pipe = popen(("exec 2>&1; " + command).c_str(), "r");
  if (!pipe) throw std::runtime_error("cannot run " + command);
  std::string output;
  for (int letter; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  pclose(pipe);
  return output;
}

} // namespace weft::test
