#include "runtime/device.h"

#include <cstring>

namespace weft {

void Device::copyNow(const driver::Copy &copy) const {
  const auto stream = driver_->openStream();
  for (const driver::Copy::Side &side : {copy.from, copy.to})
    if (side.placement == driver::Placement::Host &&
        !driver_->queuesCopiesWith(side.address, side.span(copy.extent)))
      return copyInPieces(copy, *stream, staging_);
  stream->copy(copy);
  if (properties().asynchronous) stream->record(false)->wait();
}

void Device::upload(driver::Address to, const void *from, size_t bytes) const {
  const auto start = reinterpret_cast<driver::Address>(from);
  if (!driver_->queuesCopiesWith(start, bytes))
    if (const Staging::Piece piece = staging_.take(bytes)) {
      std::memcpy(piece.get(), from, bytes);
      if (driver_->uploadAhead(to, piece, bytes)) return;
    }
  copyNow({{start, driver::Placement::Host}, {to}, {bytes, 1, 1}});
}

} // namespace weft
