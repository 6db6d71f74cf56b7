#include "memory.h"

#include "host_memory.h"

#include <algorithm>
#include <cstring>

namespace weft::cuda {

using driver::Address;
using driver::Placement;

/// It holds its block as a list of one, so that giving it back allocates nothing.
class Allocator::Allocation final : public driver::Memory {
public:
  Allocation(Allocator &owner, size_t bytes, Placement placement, uint64_t context)
      : owner_(owner), block_(owner.obtain(bytes, placement, context)) {}
  ~Allocation() override { owner_.keep(block_); }

  Address address() const override { return block_.front().address; }
  Block &block() { return block_.front(); }

private:
  Allocator &owner_;
  Blocks block_;
};

std::unique_ptr<driver::Memory> Allocator::allocate(size_t bytes, Placement placement,
                                                    driver::Recipient recipient) {
  auto allocation = std::make_unique<Allocation>(*this, bytes, placement, recipient.context);
  Block &block = allocation->block();
  if (block.context == recipient.context) return allocation;
  block.context = 0;
  if (recipient.overwrites) return allocation;
  clear(block);
  block.context = recipient.context;
  return allocation;
}

void Allocator::clear(const Block &block) {
  if (block.placement == Placement::Host) {
    std::memset(reinterpret_cast<void *>(block.address), 0, block.bytes);
    return;
  }
  const Card::Scope scope(card_);
  setup_.clear(block.address, block.bytes);
  // The host and other cards can use managed memory at once.
  if (block.placement == Placement::Shared) setup_.finish();
}

CUresult Allocator::tryToAllocate(Block &block) {
  CUresult result = CUDA_SUCCESS;
  if (block.placement == Placement::Host) {
    // With unified addressing, kernels on every card see this memory at the host's address.
    void *start = nullptr;
    result =
        call::cuMemHostAlloc.attempt(&start, block.bytes, hostAllocPortable | hostAllocDeviceMap);
    block.address = reinterpret_cast<Address>(start);
    return result;
  }
  CUdeviceptr start = 0;
  if (block.placement == Placement::Shared)
    result = call::cuMemAllocManaged.attempt(&start, block.bytes, memAttachGlobal);
  else
    result = hasPool_ ? setup_.allocate(start, block.bytes)
                      : call::cuMemAlloc.attempt(&start, block.bytes);
  block.address = start;
  return result;
}

Allocator::Blocks Allocator::obtain(size_t bytes, Placement placement, uint64_t context) {
  Blocks block;
  {
    const std::lock_guard lock(mutex_);
    const auto fits = [&](const Block &kept) {
      return kept.bytes == bytes && kept.placement == placement;
    };
    auto match = std::ranges::find_if(
        kept_, [&](const Block &kept) { return fits(kept) && kept.context == context; });
    if (match == kept_.end()) match = std::ranges::find_if(kept_, fits);
    if (match != kept_.end()) {
      keptBytes_ -= bytes;
      block.splice(block.end(), kept_, match);
      return block;
    }
  }

  Block &fresh = block.emplace_back(Block{0, bytes, placement});
  const Card::Scope scope(card_);
  CUresult result = tryToAllocate(fresh);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    trim(0);
    card_.disposal.runAll();
    setup_.shrink();
    result = tryToAllocate(fresh);
  }
  if (result != CUDA_SUCCESS) {
    const Error cause = failure(placement == Placement::Host     ? call::cuMemHostAlloc.name
                                : placement == Placement::Shared ? call::cuMemAllocManaged.name
                                : hasPool_ ? call::cuMemAllocFromPoolAsync.name
                                           : call::cuMemAlloc.name,
                                result);
    throw Error(result == CUDA_ERROR_OUT_OF_MEMORY ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                                                   : cause.code(),
                "cannot allocate {} bytes: {}", bytes, cause.what());
  }
  if (placement == Placement::Host) addPinned(fresh.address, bytes);
  return block;
}

void Allocator::keep(Blocks &block) noexcept {
  {
    const std::lock_guard lock(mutex_);
    const size_t bytes = block.front().bytes;
    keptBytes_ += bytes;
    // One that is too large to keep goes first, and pushes no other out.
    kept_.splice(bytes > maxKeptBytes ? kept_.end() : kept_.begin(), block);
  }
  trim(maxKeptBytes);
}

void Allocator::trim(size_t bytes) noexcept {
  Blocks surplus;
  {
    const std::lock_guard lock(mutex_);
    while (keptBytes_ > bytes || kept_.size() > maxKeptBlocks) {
      keptBytes_ -= kept_.back().bytes;
      surplus.splice(surplus.end(), kept_, std::prev(kept_.end()));
    }
  }
  for (const Block &block : surplus) {
    try {
      free(block);
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the context has gone
    }
  }
}

void Allocator::free(const Block &block) {
  const Address address = block.address;
  if (block.placement == Placement::Host) {
    removePinned(address);
    return card_.disposal.whenIdle(
        [this, address] { card_.release(call::cuMemFreeHost, reinterpret_cast<void *>(address)); },
        block.bytes);
  }
  const Card::Scope scope(card_);
  if (block.placement == Placement::Device && hasPool_) return setup_.free(address, block.bytes);
  setup_.finish(); // A block may be released before anything has used it.
  card_.disposal.whenIdle([this, address] { card_.release(call::cuMemFree, CUdeviceptr{address}); },
                          block.bytes);
}

} // namespace weft::cuda
