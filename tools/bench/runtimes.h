#pragma once

#include "bench/runner.h"

namespace weft::tools {

/// An OpenCL implementation that loads and has a device.
struct Runtime {
  std::string name;
  Source source;
  std::string platform, version, device;
};

/// The runtimes that a command line names, or else Weft; then, with `all`, the other installed
/// ones.
std::vector<Runtime> findRuntimes(const Runner &runner, std::vector<std::string> names, bool all);

} // namespace weft::tools
