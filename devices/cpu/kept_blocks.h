#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

namespace weft::cpu {

struct Block {
  void *start = nullptr;
  size_t bytes = 0;
  uint64_t context = 0; ///< The only one whose data it may hold; see `driver::Recipient`.
};

/// The last few blocks that were released, for their own contexts to use again.
///
/// Array libraries make a buffer for each result, and clearing memory takes as long as most kernels
/// take to fill it. Nothing here waits for the lock, since a fork could leave that held.
class KeptBlocks {
public:
  /// One of the context's with from `least` to `most` bytes. Its start is null if there is none.
  Block take(uint64_t context, size_t least, size_t most) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock)
      for (Block &block : blocks_)
        if (block.context == context && block.bytes >= least && block.bytes <= most)
          return std::exchange(block, {});
    return {};
  }

  /// Returns the block that the caller must free in its place, if any.
  Block keep(Block released) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return released;
    for (Block &block : blocks_)
      if (!block.start) return std::exchange(block, released);
    return std::exchange(blocks_[nextToEvict_++ % blocks_.size()], released);
  }

  std::array<Block, 8> takeAll() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    return lock ? std::exchange(blocks_, {}) : decltype(blocks_){};
  }

private:
  std::mutex mutex_;
  std::array<Block, 8> blocks_{};
  size_t nextToEvict_ = 0;
};

} // namespace weft::cpu
