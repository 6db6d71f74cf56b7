#pragma once

#include "runtime/object.h"
#include "runtime/staging.h"

#include <map>

namespace weft {

/// The host memory that a context's queued reads are still to write.
///
/// A staged write takes its bytes when it enters a stream, and a staged read delivers its own only
/// after it has left one. So a stream does not order them with other copies of the same memory.
class PendingReads {
public:
  struct Read {
    driver::Address start, end;
    const Queue *orderedBy; ///< Its queue, if that is in order.
    bool hasGaps;
    Staging::Piece piece; ///< Null if it goes straight to its memory.
    /// From when the read enters its stream until its memory has the piece's bytes.
    std::atomic<bool> isUnderWay{false};
    uint64_t serial = 0;
  };

  struct Overlap {
    bool any = false, anyStaged = false;
    /// The last of them, if it is staged and a write in the same queue can take all from its piece.
    std::shared_ptr<const Read> source;
  };

  /// Which reads a copy with the memory [start, end) meets. It may name too many.
  Overlap find(driver::Address start, driver::Address end, const Queue *orderedBy);
  void add(const std::shared_ptr<Read> &read);
  void remove(const Read &read);

private:
  /// Keeps the search short beside thousands of small reads.
  static constexpr size_t maxVisits = 64;

  std::mutex mutex_;
  std::multimap<driver::Address, std::shared_ptr<Read>> byStart_;
  size_t longest_ = 0;
  uint64_t added_ = 0;
};

} // namespace weft
