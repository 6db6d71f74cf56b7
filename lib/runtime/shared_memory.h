#pragma once

#include "runtime/device.h"

#include <map>

namespace weft {

/// What one call of clSVMAlloc has made.
struct SharedBlock {
  std::unique_ptr<driver::Memory> memory;
  driver::Address start;
  size_t size;
  bool isReadOnly; ///< To kernels.

  bool holds(driver::Address address, size_t bytes) const {
    return address - start <= size && bytes <= size - (address - start);
  }
};

/// Keeps a block's memory in place, though the application may have freed it.
using SharedHold = std::shared_ptr<const SharedBlock>;

inline driver::Address addressOf(const void *pointer) {
  return reinterpret_cast<driver::Address>(pointer);
}

/// A context's shared virtual memory. The host and all of its devices can reach each block at all
/// times, so the runtime moves nothing, and maps and migrations are only hints to a driver.
class SharedMemory {
public:
  /// In memory of `owner`'s driver. `alignment` is a power of two, and at least `maxAlignment`.
  void *allocate(const Device &owner, size_t size, size_t alignment, bool isReadOnly);
  /// Throws CL_INVALID_VALUE unless `pointer` is null or starts a block.
  void checkFreeable(const void *pointer) const;
  void free(const void *pointer);

  /// The block that `pointer` is in or at the end of. Null for other memory.
  SharedHold find(const void *pointer) const;
  std::vector<SharedHold> blocks() const;

  /// An unmap names no size, so that of the last map at each pointer is kept until then.
  void addMapping(const void *pointer, size_t size);
  /// Zero if `pointer` is not mapped.
  size_t takeMapping(const void *pointer);

private:
  mutable std::mutex mutex_;
  std::map<driver::Address, SharedHold> blocks_;
  std::map<driver::Address, size_t> mappings_;
};

} // namespace weft
