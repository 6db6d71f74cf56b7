#pragma once

#include "cuda_stand_in/ptx/memory.h"

namespace weft::standin {

/// The memory of one card, or the host's pinned memory, in the process's unified address space.
///
/// Device addresses are never used twice, and the host faults if it reads them. Pools and their
/// regions may be used without the driver's lock.
class Pool final : public GlobalMemory {
public:
  enum class Kind : std::uint8_t { Device, Pinned };

  Pool(Kind kind, std::uint64_t capacity) : kind_(kind), capacity_(capacity) {}

  /// Garbage that lasts as long as the result. Throws Failure if there is no room.
  std::shared_ptr<Region> allocate(std::uint64_t size, std::uint64_t alignment);
  std::shared_ptr<Region> allocateVariable(std::uint64_t size, std::uint64_t alignment) override {
    return allocate(size, alignment);
  }

  /// Counts memory of the application's against the capacity, for as long as the result lasts.
  std::shared_ptr<Region> account(std::byte *bytes, std::uint64_t size);

  /// Finds this pool's memory, and pinned memory, which every card can reach.
  std::shared_ptr<Region> find(std::uint64_t address) override;

  static bool isDeviceAddress(std::uint64_t address);

private:
  friend struct Allocation;

  Kind kind_;
  std::uint64_t capacity_;
  std::uint64_t used_ = 0;
};

} // namespace weft::standin
