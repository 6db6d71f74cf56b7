#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace weft::tools {

enum ExitStatus { Success = 0, Failed = 1, Misused = 2, Interrupted = 130 };

/// Ends a command with a sentence for the user.
template <ExitStatus> struct Stop : std::runtime_error {
  template <class... Arguments>
  explicit Stop(fmt::format_string<Arguments...> sentence, Arguments &&...arguments)
      : std::runtime_error(fmt::format(sentence, std::forward<Arguments>(arguments)...)) {}
};
using Failure = Stop<Failed>;   ///< The command was understood, and did not succeed.
using BadInput = Stop<Misused>; ///< An option or an input file cannot be used.

/// A path in the tree that `bin/weft` runs from, whether built or installed.
std::filesystem::path installed(const std::filesystem::path &relative);

/// Opens a library for the rest of the process.
void *loadSymbol(const std::filesystem::path &library, const char *name);

std::string readFile(const std::filesystem::path &path);
void writeFile(const std::filesystem::path &path, std::string_view contents);
/// The lines of a text, without their ends or a byte-order mark.
std::vector<std::string> linesOf(std::string_view text);

} // namespace weft::tools
