#pragma once

#include "weft/driver/driver.h"

#include <atomic>
#include <list>
#include <mutex>

namespace weft {

/// Host memory with which a device's streams can queue copies, lent in pieces. Bytes of the
/// application's ordinary memory pass through it.
class Staging {
public:
  /// It is given back when its last owner lets go.
  using Piece = std::shared_ptr<std::byte>;
  static constexpr size_t maxPieceBytes = size_t{4} << 20;

  explicit Staging(driver::Device &device) : device_(device) {}

  /// Null if it is too large, if all is lent, or if the system will pin no more.
  Piece take(size_t bytes);

private:
  /// Lent from its start on, and again from there once all has come back.
  struct Slab {
    std::unique_ptr<driver::Memory> memory;
    size_t used = 0;
    std::atomic<size_t> pieces{0}; ///< A driver may give one back while it allocates a slab.
  };
  static constexpr size_t maxSlabs = 16;

  Slab *addSlab();

  driver::Device &device_;
  std::mutex mutex_;
  std::list<Slab> slabs_;
  driver::Clock::time_point nextAttempt_; ///< After a slab has been refused.
};

/// A box of `extent` with no gaps, in host memory.
driver::Copy::Side packedAt(const std::byte *start, const Size3 &extent);

/// A copy whose sides are both in host memory.
void copyOnHost(const driver::Copy &copy);

/// Copies between a device and ordinary memory, and waits for the end. The host moves one piece
/// while the device moves another.
void copyInPieces(const driver::Copy &copy, driver::Stream &stream, Staging &staging);

} // namespace weft
