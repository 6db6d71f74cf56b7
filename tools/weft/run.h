#pragma once

#include "weft/support/settings.h"

#include <span>
#include <string>
#include <vector>

namespace weft::tools {

/// An option of `weft run`, which sets one environment variable for the program.
struct RunFlag {
  const char *name;
  const settings::Setting &setting;
  const char *help;
  /// What the help calls the option's argument, or null if it takes none.
  const char *argument = nullptr;
  /// The variable's value, for an option without an argument.
  const char *value = "1";
};

std::span<const RunFlag> runFlags();

struct RunOptions {
  std::vector<std::pair<const RunFlag *, std::string>> flags;
  std::vector<std::string> words; ///< The program and its arguments.
};

/// Replaces this process with the program. If it cannot, returns the status that a shell would.
int runProgram(const RunOptions &options);

} // namespace weft::tools
