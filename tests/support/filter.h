#pragma once

#include "runtime/shell.h"

#include <sys/mman.h>
#include <unistd.h>

namespace weft::test {

/// What a shell command makes of `input`. Throws its messages if it fails.
inline std::string filter(const std::string &command, const std::string &input) {
  const int file = memfd_create("input", MFD_CLOEXEC);
  if (write(file, input.data(), input.size()) != std::ssize(input))
    throw std::runtime_error("cannot store the input of " + command);
  const std::string path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
  std::string output = outputOf(command + " < " + path + " && printf .");
  close(file);
  if (!output.ends_with('.')) throw std::runtime_error(command + " has failed: " + output);
  output.pop_back();
  return output;
}

} // namespace weft::test
