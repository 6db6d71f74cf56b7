/// The state spaces of PTX, and how their addresses are kept apart.
///
/// No address is valid in two spaces, so a missing or wrong `cvta` faults. Every global, constant
/// and shared variable is far from the next, and no better aligned than it asked to be.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace weft::standin {

enum class Space : std::uint8_t { Generic, Global, Const, Shared, Local, Param };

/// What uninitialised memory and registers hold, in every byte.
constexpr int garbageByte = 0xcd;
constexpr std::uint64_t garbage = 0x0101010101010101U * garbageByte;

constexpr unsigned windowShift = 56;

/// What `cvta` adds to an address in `space`. The generic address of a constant is a global one.
constexpr std::uint64_t window(Space space) {
  const std::uint64_t tag = std::uint64_t(space) << windowShift;
  return space == Space::Global ? 0 : space == Space::Const ? -tag : tag;
}

constexpr std::uint64_t paramOrigin = 0x10000;
constexpr std::uint64_t localOrigin = 0x100000;
constexpr std::uint64_t sharedOrigin = 0x1000000;
constexpr std::uint64_t sharedStride = 0x80000; ///< From one shared variable to the next.

constexpr std::uint64_t localLimit = 512 * 1024; ///< For each thread.

constexpr std::uint64_t alignUp(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// A range of device addresses, and where its bytes really are.
struct Region {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::byte *bytes = nullptr;
  bool constant = false;

  bool holds(std::uint64_t start, std::uint64_t length) const {
    return start - address < size && length <= size - (start - address);
  }
  std::byte *at(std::uint64_t start) const { return bytes + (start - address); }
};

/// The global memory of one card, as modules and kernels see it.
class GlobalMemory {
public:
  virtual ~GlobalMemory() = default;

  /// Room for a module's variable, which lasts as long as the result.
  virtual std::shared_ptr<Region> allocateVariable(std::uint64_t size, std::uint64_t alignment) = 0;

  /// The region that holds `address`, or null.
  virtual std::shared_ptr<Region> find(std::uint64_t address) = 0;
};

} // namespace weft::standin
