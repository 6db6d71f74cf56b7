#include "runtime/shared_memory.h"

namespace weft {

void *SharedMemory::allocate(const Device &owner, driver::Placement placement, size_t size,
                             size_t alignment, const SharedUse &use) {
  // At least `maxAlignment` bytes are left behind the block, as `Variant::smallBuffers` needs. They
  // also keep the end of one block from being the start of another.
  auto memory = owner.driver().allocate(size + alignment, placement, recipient_);
  if (owner.properties().sharesHostMemory) placement = driver::Placement::Host;
  const driver::Address start = memory->address() + -memory->address() % alignment;
  auto block = std::make_shared<const SharedBlock>(
      SharedBlock{std::move(memory), start, size, placement, use});
  const std::lock_guard lock(mutex_);
  blocks_.emplace(start, std::move(block));
  return reinterpret_cast<void *>(start);
}

void SharedMemory::checkFreeable(const void *pointer) const {
  const std::lock_guard lock(mutex_);
  if (pointer && !blocks_.contains(addressOf(pointer)))
    throw Error(CL_INVALID_VALUE,
                "{} is not a live result of clSVMAlloc or its kin in this context", pointer);
}

void SharedMemory::free(const void *pointer) {
  checkFreeable(pointer);
  SharedHold block; // Outlives the lock, since a driver may be slow to free.
  const std::lock_guard lock(mutex_);
  auto entry = blocks_.extract(addressOf(pointer));
  if (!entry) return;
  block = std::move(entry.mapped());
  mappings_.erase(mappings_.lower_bound(block->start),
                  mappings_.upper_bound(block->start + block->size));
}

SharedHold SharedMemory::find(const void *pointer) const {
  if (!pointer) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto above = blocks_.upper_bound(addressOf(pointer));
  if (above == blocks_.begin()) return nullptr;
  const SharedHold &block = std::prev(above)->second;
  return block->holds(addressOf(pointer), 0) ? block : nullptr;
}

std::vector<SharedHold> SharedMemory::blocks() const {
  const std::lock_guard lock(mutex_);
  std::vector<SharedHold> all;
  all.reserve(blocks_.size());
  for (const auto &[start, block] : blocks_) all.push_back(block);
  return all;
}

void SharedMemory::addMapping(const void *pointer, size_t size) {
  const std::lock_guard lock(mutex_);
  mappings_[addressOf(pointer)] = size;
}

size_t SharedMemory::takeMapping(const void *pointer) {
  const std::lock_guard lock(mutex_);
  const auto entry = mappings_.extract(addressOf(pointer));
  return entry ? entry.mapped() : 0;
}

} // namespace weft
