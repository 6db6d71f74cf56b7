#pragma once

#include "card.h"
#include "weft/driver/driver.h"

namespace weft::cuda {

/// Zeroes new memory of a card in a stream of its own, so that the host need not wait for it. The
/// card's other streams wait for it instead. The card's context must be current.
class Clearing {
public:
  void start(driver::Address address, size_t bytes);

  /// Holds later work in `stream` back until every clear so far has ended. `seen` is the stream's
  /// own count of those that it has waited for.
  void precede(CUstream stream, uint64_t &seen) {
    if (started_ > std::max<uint64_t>(seen, ended_)) addWait(stream, seen);
  }

  /// Blocks until every clear so far has ended.
  void finish();

private:
  void addWait(CUstream stream, uint64_t &seen);

  std::mutex mutex_;
  CUstream stream_ = nullptr;
  CUevent latest_ = nullptr;
  std::atomic<uint64_t> started_{0}, ended_{0};
};

} // namespace weft::cuda
