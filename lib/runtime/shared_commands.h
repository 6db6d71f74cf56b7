#pragma once

#include "runtime/command.h"
#include "runtime/shared_memory.h"

/// The commands on shared virtual memory and unified shared memory. Each is null if it has nothing
/// to do.
namespace weft {

struct SharedRange {
  SharedHold block; ///< Null for the application's own memory.
  driver::Address start;
  size_t size;

  driver::Placement placement() const { return block ? block->placement : driver::Placement::Host; }
  /// The one device that can reach it, or null if the host can.
  const Device *owner() const {
    return placement() == driver::Placement::Device ? block->use.device : nullptr;
  }
  bool isReachedBy(const Device &device) const { return !owner() || owner() == &device; }
};

/// The two ranges have one size.
std::unique_ptr<Command> sharedCopyCommand(SharedRange from, SharedRange to);

std::unique_ptr<Command> sharedFillCommand(SharedRange range, std::span<const std::byte> pattern);

/// Tells the driver that its device, or else the host, is about to use the ranges.
std::unique_ptr<Command> prefetchCommand(std::vector<SharedRange> ranges, bool toHost);

} // namespace weft
