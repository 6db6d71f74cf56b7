#pragma once

#include "common/system.h"

namespace weft::tools {

struct BenchOptions {
  std::vector<std::string> runtimes;
  std::string cases, only, chart, size = "normal";
  unsigned rounds = 0; ///< Zero for the default, which depends on `quick`.
  unsigned timeout = 120;
  bool all = false, launch = false, host = false, quick = false, json = false;
};

ExitStatus bench(const BenchOptions &options);

} // namespace weft::tools
