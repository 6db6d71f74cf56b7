#include "cuda_stand_in/api/address_space.h"

#include "cuda_stand_in/failure.h"

#include <cstring>
#include <map>
#include <mutex>

#include <sys/mman.h>

namespace weft::standin {
namespace {

constexpr std::uint64_t reservedBytes = std::uint64_t(1) << 42;
constexpr std::uint64_t gap = 0x10000; ///< At least this much lies between two device regions.
constexpr std::align_val_t hostAlignment{4096};

struct AddressSpace {
  struct Entry {
    const Pool *pool;
    std::weak_ptr<Region> region;
  };

  std::mutex mutex;
  std::map<std::uint64_t, Entry> entries;
  void *const reserved =
      mmap(nullptr, reservedBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const std::uint64_t first = reinterpret_cast<std::uintptr_t>(reserved);
  std::uint64_t top = first;
};

AddressSpace &addressSpace() {
  static AddressSpace &space = *new AddressSpace;
  return space;
}

} // namespace

struct Allocation : Region {
  Allocation(Pool &pool, const Region &region) : Region(region), pool(pool) {}
  Allocation(const Allocation &) = delete;
  ~Allocation() {
    const std::lock_guard lock(addressSpace().mutex);
    addressSpace().entries.erase(address);
    pool.used_ -= size;
    operator delete(bytes, hostAlignment);
  }

  Pool &pool;
};

std::shared_ptr<Region> Pool::allocate(std::uint64_t size, std::uint64_t alignment) {
  AddressSpace &space = addressSpace();
  std::unique_lock lock(space.mutex);
  std::uint64_t address = alignUp(space.top, gap) + gap + alignment;
  if (size > capacity_ - used_ || space.reserved == MAP_FAILED || !isDeviceAddress(address + size))
    throw Failure(OutOfMemory, "no room for {} bytes", size);
  auto *bytes = static_cast<std::byte *>(operator new(size, hostAlignment));
  if (kind_ == Kind::Pinned)
    address = reinterpret_cast<std::uintptr_t>(bytes);
  else
    space.top = address + size;
  used_ += size;
  const auto region = std::make_shared<Allocation>(*this, Region{address, size, bytes});
  space.entries[address] = {this, region};
  lock.unlock();
  std::memset(bytes, garbageByte, size);
  return region;
}

std::shared_ptr<Region> Pool::account(std::byte *bytes, std::uint64_t size) {
  const std::lock_guard lock(addressSpace().mutex);
  if (size > capacity_ - used_) throw Failure(OutOfMemory, "no room for {} bytes", size);
  used_ += size;
  return {new Region{reinterpret_cast<std::uintptr_t>(bytes), size, bytes}, [this](Region *region) {
            const std::lock_guard releasing(addressSpace().mutex);
            used_ -= region->size;
            delete region;
          }};
}

std::shared_ptr<Region> Pool::find(std::uint64_t address) {
  std::shared_ptr<Region> region; // Outlives the lock, which its destruction would take.
  const std::lock_guard lock(addressSpace().mutex);
  const auto &entries = addressSpace().entries;
  const auto above = entries.upper_bound(address);
  if (above == entries.begin()) return nullptr;
  const auto &entry = std::prev(above)->second;
  if (entry.pool == this || entry.pool->kind_ == Kind::Pinned) region = entry.region.lock();
  return region && region->holds(address, 1) ? region : nullptr;
}

bool Pool::isDeviceAddress(std::uint64_t address) {
  return address - addressSpace().first < reservedBytes;
}

} // namespace weft::standin
