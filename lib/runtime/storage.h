#pragma once

#include "runtime/context.h"

#include <bitset>
#include <map>

namespace weft {

enum class Access {
  Read,
  ReadWrite,
  Overwrite, ///< The old contents do not matter.
};

/// The bytes of a memory object and of its sub-buffers, wherever they are.
///
/// They may have a copy in host memory, which serves maps and every device that shares it, and one
/// on each other device. Each is allocated at need. Which copies are current is tracked by range,
/// so devices can write to different sub-buffers at once. Shared virtual memory serves every device
/// as it is, if it is aligned like any other buffer.
class Storage {
public:
  /// The application's own memory is the host copy if `hostMemory` is given. With `forTransfers`
  /// the host copy suits the devices that copy from it, and otherwise those that work in it.
  /// With `isCopiedIn` the caller overwrites all of it at once, in the first copy that it acquires.
  Storage(const Context &context, size_t size, void *hostMemory, bool forTransfers,
          bool isCopiedIn);

  /// Makes a range current on `device`, or on the host if that is null, and returns its address
  /// there. Blocks while bytes move.
  driver::Address acquire(const Device *device, size_t offset, size_t size, Access access) {
    return (hostOnly_ ? places_[0].address : migrate(device, offset, offset + size, access)) +
           offset;
  }

  /// The host copy, current or not.
  std::byte *hostCopy();
  /// A hint that a range of the host copy is being mapped.
  void expectMapping(size_t offset, size_t size);
  /// Where `device` has its copy, current or not. That never changes.
  driver::Address addressOn(const Device &device);
  /// Whether the host copy is the only one, so that nothing ever moves.
  bool isHostOnly() const { return hostOnly_; }
  /// Null unless the application's memory is from clSVMAlloc or its kin.
  const SharedHold &sharedBlock() const { return sharedBlock_; }

private:
  struct Place {
    const Device *device; ///< Null for the host.
    std::unique_ptr<driver::Memory> memory;
    driver::Address address = 0;
  };
  using PlaceSet = std::bitset<128>;

  driver::Address migrate(const Device *device, size_t begin, size_t end, Access access);
  std::unique_ptr<driver::Memory> allocateHostCopy(driver::Recipient recipient) const;
  size_t placeOf(const Device *device);
  void fetch(size_t place, size_t begin, size_t end, PlaceSet &current);
  void copy(size_t from, size_t to, size_t begin, size_t end);

  const Context &context_;
  size_t size_;
  SharedHold sharedBlock_;
  bool forTransfers_, isCopiedIn_, hostOnly_;
  std::mutex mutex_;
  std::vector<Place> places_; ///< The host comes first.
  /// From each offset up to the next, the places that are current. The last offset is the size.
  std::map<size_t, PlaceSet> current_;
};

} // namespace weft
