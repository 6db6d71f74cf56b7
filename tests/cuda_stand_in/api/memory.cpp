// Allocations, copies and fills. Host memory is touched only when the stream gets to the copy,
// which is the latest that CUDA allows. If it is not pinned, the call waits for that.

#include "cuda_stand_in/api/driver.h"
#include "cuda_stand_in/api/ledger.h"

#include <algorithm>
#include <cstring>

namespace weft::standin {
namespace {

/// The bytes of one side of a copy. Holding the region marks it as in use.
struct Bytes {
  std::byte *first;
  std::shared_ptr<Region> region;
};

Bytes deviceBytes(Address address, std::size_t size) {
  const auto region = currentCard().memory.find(address);
  if (!region || !region->holds(address, size))
    throw Failure(InvalidValue, "{} bytes at {:#x} are not in one allocation of this context", size,
                  address);
  return {region->at(address), region};
}

/// Any that overlaps the range.
std::shared_ptr<Region> findRegistered(Address address, std::size_t size) {
  const auto above = driver.registered.lower_bound(address + size);
  if (above == driver.registered.begin()) return nullptr;
  const auto &window = std::prev(above)->second;
  return window->address + window->size > address ? window : nullptr;
}

Bytes hostBytes(const void *pointer, std::size_t size) {
  const auto address = reinterpret_cast<Address>(pointer);
  require(pointer && !Pool::isDeviceAddress(address), "the host pointer is not to host memory");
  if (driver.pinnedMemory->find(address)) return deviceBytes(address, size);
  if (const auto window = findRegistered(address, size)) {
    require(window->holds(address, size), "only a part of the host memory is registered");
    return {window->at(address), window};
  }
  return {reinterpret_cast<std::byte *>(address), nullptr};
}

Result endCopy(const Bytes &to, const Bytes &from, Handle stream) {
  return to.region && from.region ? Success : api::cuStreamSynchronize(stream);
}

Result copy(const Bytes &to, const Bytes &from, std::size_t size, Handle stream) {
  require(!std::less()(to.first, from.first + size) || !std::less()(from.first, to.first + size),
          "the source and the destination overlap");
  enqueue(stream, [=] { std::memcpy(to.first, from.first, size); });
  return endCopy(to, from, stream);
}

Bytes rowsOf(const Copy2D &copy, const Copy2D::Side &side) {
  require(side.pitch <= currentCard().limits.pitch, "a pitch is above the card's limit");
  require(side.pitch >= side.x + copy.width, "a pitch is less than its row");
  const std::size_t offset = side.y * side.pitch + side.x;
  const std::size_t size = (copy.height - 1) * side.pitch + copy.width;
  if (side.type == Copy2D::Device) return deviceBytes(side.device + offset, size);
  require(side.type == Copy2D::Host, "unknown type of memory");
  return hostBytes(static_cast<const std::byte *>(side.host) + offset, size);
}

template <class T> Result fill(Address address, T value, std::size_t count, Handle stream) {
  require(address % sizeof value == 0, "the address is misaligned");
  require(count <= SIZE_MAX / sizeof value, "the count is too large");
  if (count == 0) return Success;
  enqueue(stream, [=, to = deviceBytes(address, count * sizeof value)] {
    for (std::size_t index = 0; index < count; ++index)
      std::memcpy(to.first + index * sizeof value, &value, sizeof value);
  });
  return Success;
}

/// Freeing may wait for the streams, so it does here. But a program cannot count on that.
bool release(Table<Region> &table, Address address, std::string_view function) {
  const auto entry = table.extract(address);
  if (entry && entry.mapped().use_count() > 1)
    reportViolation(fmt::format("{}: queued work still uses {:#x}", function, address));
  if (entry) awaitCard(currentCard());
  return !entry.empty();
}

} // namespace

Result api::cuMemAlloc(Address *address, std::size_t bytes) {
  require(address && bytes > 0, "the pointer is null or the size is 0");
  const auto region = currentCard().memory.allocate(bytes, 256);
  currentCard().allocations[region->address] = region;
  *address = region->address;
  return Success;
}

/// Like pinned memory, it is at one address for the host and every card.
Result api::cuMemAllocManaged(Address *address, std::size_t bytes, unsigned flags) {
  require(address && bytes > 0, "the pointer is null or the size is 0");
  require(flags == 1, "the flags are not CU_MEM_ATTACH_GLOBAL");
  const auto region = driver.pinnedMemory->allocate(bytes, 1);
  currentCard().allocations[region->address] = region;
  *address = region->address;
  return Success;
}

Result api::cuMemPrefetchAsync(Address start, std::size_t bytes, int device, Handle stream) {
  require(currentCard().limits.concurrentManagedAccess, "the card has no concurrent access");
  require(device >= -1 && device < std::ssize(driver.cards), "there is no such destination");
  require(bytes > 0, "the size is 0");
  const Bytes range = deviceBytes(start, bytes);
  const auto hasIt = [&](Card &card) { return card.allocations.contains(range.region->address); };
  require(!Pool::isDeviceAddress(start) && std::ranges::any_of(driver.cards, hasIt),
          "the range is not managed memory");
  enqueue(stream, [range] {});
  return Success;
}

Result api::cuMemFree(Address address) {
  require(!currentCard().pooled.contains(address), "the address is from a pool");
  require(release(currentCard().allocations, address, "cuMemFree"),
          "the address is not that of an allocation of this context");
  return Success;
}

Result api::cuMemHostAlloc(void **pointer, std::size_t bytes, unsigned flags) {
  require(pointer && bytes > 0, "the pointer is null or the size is 0");
  require(flags <= 7, "unknown flags");
  const auto region = driver.pinnedMemory->allocate(bytes, 1);
  currentCard().pinned[region->address] = region;
  *pointer = region->bytes;
  return Success;
}

Result api::cuMemFreeHost(void *pointer) {
  for (Card &card : driver.cards)
    if (release(card.pinned, reinterpret_cast<Address>(pointer), "cuMemFreeHost")) return Success;
  throw Failure(InvalidValue, "the pointer is not that of a pinned allocation");
}

Result api::cuMemHostRegister(void *pointer, std::size_t bytes, unsigned flags) {
  require(pointer && bytes > 0 && flags <= 3, "the pointer is null, the size 0 or a flag unknown");
  const auto address = reinterpret_cast<Address>(pointer);
  if (findRegistered(address, bytes) || driver.pinnedMemory->find(address))
    throw Failure(HostMemoryAlreadyRegistered, "a part of the range is pinned already");
  driver.registered[address] =
      driver.pinnedMemory->account(static_cast<std::byte *>(pointer), bytes);
  return Success;
}

Result api::cuMemHostUnregister(void *pointer) {
  if (release(driver.registered, reinterpret_cast<Address>(pointer), "cuMemHostUnregister"))
    return Success;
  throw Failure(HostMemoryNotRegistered, "the pointer is not the start of a registered range");
}

Result api::cuMemPoolCreate(Handle *pool, const PoolProperties *properties) {
  const PoolProperties &wanted = pointee(properties);
  if (!currentCard().limits.memoryPools) throw Failure(NotSupported, "the card has no pools");
  require(wanted.allocationType == 1 && wanted.handleTypes == 0 && wanted.locationType == 1 &&
              !wanted.securityAttributes && std::ranges::count(wanted.rest, 0) == 64,
          "the pool is not a plain one of device memory");
  require(wanted.device >= 0 && wanted.device < std::ssize(driver.cards) &&
              &driver.cards[wanted.device] == &currentCard(),
          "the pool is not on the current card");
  pointee(pool) = add(currentCard().pools, std::make_shared<MemoryPool>());
  return Success;
}

Result api::cuMemPoolSetAttribute(Handle pool, int attribute, void *value) {
  lookUp(&Objects::pools, pool);
  require(attribute >= 1 && attribute <= 4 && value, "the attribute cannot be set");
  return Success;
}

Result api::cuMemPoolTrimTo(Handle pool, std::size_t) {
  lookUp(&Objects::pools, pool);
  return Success;
}

/// What another stream writes before this one has got here is lost.
Result api::cuMemAllocFromPoolAsync(Address *address, std::size_t bytes, Handle pool,
                                    Handle stream) {
  lookUp(&Objects::pools, pool);
  cuMemAlloc(address, bytes);
  const auto region = currentCard().pooled[*address] = currentCard().allocations[*address];
  enqueue(stream, [region] { std::memset(region->bytes, garbageByte, region->size); });
  return Success;
}

Result api::cuMemFreeAsync(Address address, Handle stream) {
  auto entry = currentCard().pooled.extract(address);
  require(!entry.empty(), "the address is not that of an allocation from a pool");
  currentCard().allocations.erase(address);
  enqueue(stream, [region = std::move(entry.mapped())] {
    if (region.use_count() > 1)
      reportViolation(fmt::format("cuMemFreeAsync: another stream uses {:#x}", region->address));
  });
  return Success;
}

Result api::cuMemcpyHtoDAsync(Address to, const void *from, std::size_t bytes, Handle stream) {
  return bytes ? copy(deviceBytes(to, bytes), hostBytes(from, bytes), bytes, stream) : Success;
}

Result api::cuMemcpyDtoHAsync(void *to, Address from, std::size_t bytes, Handle stream) {
  return bytes ? copy(hostBytes(to, bytes), deviceBytes(from, bytes), bytes, stream) : Success;
}

Result api::cuMemcpyDtoDAsync(Address to, Address from, std::size_t bytes, Handle stream) {
  return bytes ? copy(deviceBytes(to, bytes), deviceBytes(from, bytes), bytes, stream) : Success;
}

Result api::cuMemcpy2DAsync(const Copy2D *copy, Handle stream) {
  const Copy2D shape = pointee(copy);
  if (shape.width == 0 || shape.height == 0) return Success;
  require(shape.from.type == Copy2D::Host || shape.to.type == Copy2D::Host,
          "a copy within a card may fail unless its pitches are from cuMemAllocPitch");
  const Bytes to = rowsOf(shape, shape.to), from = rowsOf(shape, shape.from);
  enqueue(stream, [=] {
    for (std::size_t row = 0; row < shape.height; ++row)
      std::memmove(to.first + row * shape.to.pitch, from.first + row * shape.from.pitch,
                   shape.width);
  });
  return endCopy(to, from, stream);
}

Result api::cuMemsetD8Async(Address to, unsigned char value, std::size_t count, Handle stream) {
  return fill(to, value, count, stream);
}

Result api::cuMemsetD16Async(Address to, unsigned short value, std::size_t count, Handle stream) {
  return fill(to, value, count, stream);
}

Result api::cuMemsetD32Async(Address to, unsigned value, std::size_t count, Handle stream) {
  return fill(to, value, count, stream);
}

} // namespace weft::standin
