#pragma once

#include "cuda_stand_in/ptx/module.h"

namespace weft::standin {

struct Launch {
  std::shared_ptr<const Module> module;
  const Function *kernel;
  Dimensions grid;
  Dimensions block;
  std::uint32_t dynamicSharedBytes;
  std::vector<std::byte> parameters;
};

/// Runs a kernel to its end on the calling thread, or throws Failure at its first fault.
///
/// Blocks run one after another, last first. A thread runs alone until it has to wait for others
/// or has looped for long, so the threads of a warp are never in step unless they ask to be.
void runGrid(const Launch &launch, GlobalMemory &memory);

} // namespace weft::standin
