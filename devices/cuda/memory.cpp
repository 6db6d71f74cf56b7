#include "memory.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace weft::cuda {
namespace {

using driver::Address;
using driver::Placement;

struct PinnedRanges {
  std::mutex mutex;
  std::map<Address, Address> ends; ///< By start.
};

// Never destroyed, since the application's exit handlers may still call OpenCL.
PinnedRanges &pinned = *new PinnedRanges;

CUresult tryToAllocate(Address &address, size_t bytes, Placement placement) {
  if (placement != Placement::Host) {
    CUdeviceptr start = 0;
    const CUresult result = placement == Placement::Device
                                ? call::cuMemAlloc.attempt(&start, bytes)
                                : call::cuMemAllocManaged.attempt(&start, bytes, memAttachGlobal);
    address = start;
    return result;
  }
  // With unified addressing, kernels on every card see this memory at the host's address.
  void *start = nullptr;
  const CUresult result =
      call::cuMemHostAlloc.attempt(&start, bytes, hostAllocPortable | hostAllocDeviceMap);
  address = reinterpret_cast<Address>(start);
  return result;
}

} // namespace

bool isPinned(Address start, size_t bytes) {
  const std::lock_guard lock(pinned.mutex);
  const auto above = pinned.ends.upper_bound(start);
  return above != pinned.ends.begin() && start + bytes <= std::prev(above)->second;
}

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
  clearing_.start(block.address, block.bytes);
  // The host and other cards can use managed memory at once.
  if (block.placement == Placement::Shared) clearing_.finish();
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

  Address &address = block.emplace_back(Block{0, bytes, placement}).address;
  const Card::Scope scope(card_);
  CUresult result = tryToAllocate(address, bytes, placement);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    trim(0);
    result = tryToAllocate(address, bytes, placement);
  }
  if (result != CUDA_SUCCESS) {
    const Error cause = failure(placement == Placement::Device ? call::cuMemAlloc.name
                                : placement == Placement::Host ? call::cuMemHostAlloc.name
                                                               : call::cuMemAllocManaged.name,
                                result);
    throw Error(result == CUDA_ERROR_OUT_OF_MEMORY ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                                                   : cause.code(),
                "cannot allocate {} bytes: {}", bytes, cause.what());
  }
  if (placement == Placement::Host) {
    const std::lock_guard lock(pinned.mutex);
    pinned.ends[address] = address + bytes;
  }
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
  if (surplus.empty()) return;
  try {
    const Card::Scope scope(card_);
    clearing_.finish();              // A block may be released before anything has used it.
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the context has gone
  }
  for (const Block &block : surplus) {
    if (block.placement != Placement::Host) {
      card_.release(call::cuMemFree, CUdeviceptr{block.address});
      continue;
    }
    {
      const std::lock_guard lock(pinned.mutex);
      pinned.ends.erase(block.address);
    }
    card_.release(call::cuMemFreeHost, reinterpret_cast<void *>(block.address));
  }
}

} // namespace weft::cuda
