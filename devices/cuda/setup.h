#pragma once

#include "card.h"
#include "weft/driver/driver.h"

namespace weft::cuda {

/// Allocates, clears, first fills and frees a card's memory in a stream of its own, so that the
/// host need not wait for that. The card's other streams wait for it instead.
///
/// The card's context must be current.
class Setup {
public:
  explicit Setup(Card &card) : card_(card) {}

  /// From Weft's own pool, whose settings the application's use of CUDA does not share.
  CUresult allocate(CUdeviceptr &address, size_t bytes);
  /// No other stream may still use it.
  void free(CUdeviceptr address, size_t bytes);
  void clear(driver::Address address, size_t bytes);
  /// Keeps `from`, which is pinned, until the copy has ended.
  void upload(driver::Address to, const std::shared_ptr<const std::byte> &from, size_t bytes);

  /// Holds later work in `stream` back until all of this so far has ended. `seen` is the stream's
  /// own count of what it has waited for.
  void precede(CUstream stream, uint64_t &seen) {
    if (started_ > std::max<uint64_t>(seen, ended_)) addWait(stream, seen);
  }

  /// Blocks until all so far has ended.
  void finish();
  /// The same, and gives the pool's idle memory back to the card.
  void shrink();

private:
  CUstream stream();
  bool isIdle();
  void addWait(CUstream stream, uint64_t &seen);
  void shrinkTo(size_t idleBytes);

  Card &card_;
  std::mutex mutex_;
  CUstream stream_ = nullptr;
  CUevent latest_ = nullptr;
  CUmemoryPool pool_ = nullptr;
  size_t liveBytes_ = 0, peakBytes_ = 0, maxIdleBytes_ = 0;
  std::atomic<uint64_t> started_{0}, ended_{0};
  uint64_t recorded_ = 0; ///< What `latest_` stands for.
  std::vector<std::shared_ptr<const std::byte>> sources_;
};

} // namespace weft::cuda
