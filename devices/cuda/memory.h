#pragma once

#include "setup.h"

#include <list>

namespace weft::cuda {

/// A card's device memory, managed memory and pinned host memory.
///
/// CUDA does not clear what it allocates, so a block is cleared unless it has last been the same
/// context's. The blocks that were last given back are kept for requests of the same size, which
/// then cost no call at all.
class Allocator {
public:
  Allocator(Card &card, Setup &setup, bool hasPool)
      : card_(card), setup_(setup), hasPool_(hasPool) {}

  std::unique_ptr<driver::Memory> allocate(size_t bytes, driver::Placement placement,
                                           driver::Recipient recipient);

private:
  struct Block {
    driver::Address address;
    size_t bytes;
    driver::Placement placement;
    uint64_t context = 0; ///< The only one whose data it holds. Zero if it may hold any.
  };
  using Blocks = std::list<Block>;
  class Allocation;

  static constexpr size_t maxKeptBytes = size_t{256} << 20, maxKeptBlocks = 64;

  Blocks obtain(size_t bytes, driver::Placement placement, uint64_t context);
  CUresult tryToAllocate(Block &block);
  void free(const Block &block);
  void clear(const Block &block);
  void keep(Blocks &block) noexcept;
  /// Frees the oldest of the kept blocks, until no more than `bytes` are left.
  void trim(size_t bytes) noexcept;

  Card &card_;
  Setup &setup_;
  const bool hasPool_;
  std::mutex mutex_;
  Blocks kept_; ///< The newest comes first.
  size_t keptBytes_ = 0;
};

} // namespace weft::cuda
