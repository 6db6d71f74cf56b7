#pragma once

#include "runtime/buffer.h"
#include "runtime/command.h"

/// The commands that move bytes.
namespace weft {

/// Where a box of bytes lies in a buffer, or in the application's memory.
struct Box {
  Ref<Buffer> buffer; ///< If null, `offset` is a host address.
  size_t offset = 0;
  size_t rowPitch = 0, slicePitch = 0;

  /// From the first byte of a box of `extent` to its end.
  size_t span(const Size3 &extent) const {
    return (extent[2] - 1) * slicePitch + (extent[1] - 1) * rowPitch + extent[0];
  }
  bool hasGaps(const Size3 &extent) const {
    return span(extent) != extent[0] * extent[1] * extent[2];
  }
};

/// Whether two boxes in buffers have a byte in common.
bool overlap(const Box &a, const Box &b, const Size3 &extent);

std::unique_ptr<Command> copyCommand(Box from, Box to, const Size3 &extent);

std::unique_ptr<Command> fillCommand(Buffer &buffer, size_t offset, size_t size,
                                     std::span<const std::byte> pattern);

/// Fills every row of a box.
std::unique_ptr<Command> fillCommand(Box box, const Size3 &extent,
                                     std::span<const std::byte> pattern);

struct BufferRange {
  Ref<Buffer> buffer;
  size_t offset, size;
};

/// The bytes of a box in a buffer, without the gaps between its rows.
std::vector<BufferRange> rangesOf(const Box &box, const Size3 &extent);

/// Makes ranges current on the queue's device, or on the host, as migrations do.
std::unique_ptr<Command> moveCommand(std::vector<BufferRange> ranges, bool toHost, Access access);
std::unique_ptr<Command> mapCommand(BufferRange range, Access access);

} // namespace weft
