#pragma once

#include "checked_launch.h"
#include "code.h"
#include "pool.h"

namespace weft::cpu {

/// A launch as `runLaunch` needs it.
struct ReadyLaunch : driver::PreparedLaunch {
  std::shared_ptr<Code> code;
  std::shared_ptr<Code> edgeCode; ///< If `code` is only for groups of the full size.
  /// If not null, it runs the groups that start before the two above are ready.
  std::shared_ptr<Code> quickCode;
  bool mixesCode = false; ///< It runs the first half of the groups, however early they are ready.
  /// If not null, a variant that would suit the launch better, once it has been missed enough.
  std::shared_ptr<Code> missedCode;

  LaunchRange range{};
  size_t localArgumentBytes = 0;
  size_t scratchBytes = 0; ///< Of the code that it starts with.
  uint64_t context = 0;
  driver::Path path = driver::Path::Optimised;
  std::unique_ptr<Checks> checks; ///< Only in checked mode.

  bool hasFullCode() const {
    return code->hasSucceeded() && (!edgeCode || edgeCode->hasSucceeded());
  }
  size_t groupItems() const { return range.localSize[0] * range.localSize[1] * range.localSize[2]; }
  size_t fullScratchBytes() const {
    return std::max(code->scratchBytes(groupItems()),
                    edgeCode ? edgeCode->scratchBytes(groupItems()) : 0);
  }
};

/// Runs a launch that a `Kernel` has prepared, on this thread and the pool's.
void runLaunch(Pool &pool, const driver::PreparedLaunch &launch,
               std::span<const std::byte> arguments, driver::Address printfBuffer);

} // namespace weft::cpu
