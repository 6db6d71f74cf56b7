#pragma once

#include "runtime/device.h"

#include <CL/cl_ext.h>

#include <map>

namespace weft {

/// What the application has said of an allocation.
struct SharedUse {
  /// The kind of unified shared memory. It is unknown for shared virtual memory.
  cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
  const Device *device = nullptr;
  cl_mem_alloc_flags_intel flags = 0;
  bool isReadOnly = false; ///< To kernels.
};

/// What one call of clSVMAlloc has made, or of its kin for unified shared memory.
struct SharedBlock {
  std::unique_ptr<driver::Memory> memory;
  driver::Address start;
  size_t size;
  /// `Host` if it is plain host memory, however it was asked for. If it is `Device`, only
  /// `use.device` can reach it.
  driver::Placement placement;
  SharedUse use;

  bool isUnified() const { return use.type != CL_MEM_TYPE_UNKNOWN_INTEL; }

  bool holds(driver::Address address, size_t bytes) const {
    return address - start <= size && bytes <= size - (address - start);
  }
};

/// Keeps a block's memory in place, though the application may have freed it.
using SharedHold = std::shared_ptr<const SharedBlock>;

inline driver::Address addressOf(const void *pointer) {
  return reinterpret_cast<driver::Address>(pointer);
}

/// A context's shared virtual memory and unified shared memory. Whoever can reach a block can do so
/// at all times, so the runtime moves nothing, and maps and migrations are only hints to a driver.
class SharedMemory {
public:
  explicit SharedMemory(uint64_t contextNumber) : recipient_{contextNumber} {}

  /// In memory of `owner`'s driver. `alignment` is a power of two, and at least `maxAlignment`.
  void *allocate(const Device &owner, driver::Placement placement, size_t size, size_t alignment,
                 const SharedUse &use);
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
  driver::Recipient recipient_;
  mutable std::mutex mutex_;
  std::map<driver::Address, SharedHold> blocks_;
  std::map<driver::Address, size_t> mappings_;
};

} // namespace weft
