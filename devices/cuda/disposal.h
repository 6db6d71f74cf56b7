#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

namespace weft::cuda {

/// Puts off the calls that wait for every stream of a card, until Weft has no work in any: the
/// freeing of pinned and managed memory, and the unloading of code.
class Disposal {
public:
  /// `action` does not throw. It runs at once if the card is idle, or if too much is waiting.
  void whenIdle(std::function<void()> action, size_t bytes) noexcept;
  /// For a caller who is out of memory.
  void runAll() noexcept;

  void noteBusyStream() { ++busyStreams_; }
  void noteIdleStream() noexcept {
    if (--busyStreams_ == 0) runAll();
  }

private:
  static constexpr size_t maxActions = 256, maxBytes = size_t{1} << 30;

  std::atomic<size_t> busyStreams_{0};
  std::mutex mutex_;
  std::vector<std::function<void()>> actions_;
  size_t bytes_ = 0;
};

} // namespace weft::cuda
