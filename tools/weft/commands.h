#pragma once

#include "common/system.h"

#include <cstdint>

namespace weft::tools {

ExitStatus listDevices(bool json);

struct CompileOptions {
  std::string file, device = "cpu", architecture, buildOptions, stage, output;
  std::vector<std::string> macros, includeFolders, kernels, printAfter;
  std::vector<uint32_t> localSize;
  bool generic = false, listStages = false, listPasses = false, timesPasses = false;
};

ExitStatus compile(const CompileOptions &options);
/// Takes the options that choose a source, a CPU, kernels and a local size.
ExitStatus explain(const CompileOptions &options);

ExitStatus manageCache(bool clears);

} // namespace weft::tools
