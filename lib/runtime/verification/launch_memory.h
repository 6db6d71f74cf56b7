#pragma once

#include "runtime/kernel.h"

#include <deque>

namespace weft::verification {

/// A buffer, an image, a shared allocation, or the block of a program's variables.
struct MemoryObject {
  Ref<Buffer> buffer;
  SharedHold block;
  size_t bytes = 0;
  driver::Address onDevice = 0; ///< As the launch's own kernel sees it.
  driver::Address onHost = 0;   ///< As the scalar path does. It is the same on the CPU.
  bool isWritten = false;
  bool wasMapped = false; ///< When the launch was enqueued.
  /// The copy at `onHost` of memory that only a card can reach.
  std::unique_ptr<driver::Memory> staged;

  /// Whether the application can know `onDevice`, and so keep pointers into it.
  bool hasKnownAddress() const;
};

/// The memory that a launch can reach, and how its arguments lead there.
class LaunchMemory {
public:
  /// A pointer or an image among the arguments.
  struct Pointer {
    size_t argument;
    MemoryObject *object; ///< Null for the application's own memory, whose extent is not known.
    size_t offset = 0;
  };

  /// While the launch is enqueued, and the kernel still has its arguments.
  LaunchMemory(const Kernel &kernel, const Kernel::Code &code);

  /// When the launch is due. `block` is its arguments, with the device's addresses.
  void bringToHost(std::span<const std::byte> block);
  /// Adds what the words in the arguments and in the objects point to, and so on from there.
  void addPointedObjects(std::span<const std::byte> block);
  /// After the scalar path has written at `onHost`: makes that what the device has.
  void publish();

  std::deque<MemoryObject> objects;
  std::vector<Pointer> pointers;
  MemoryObject *variables = nullptr;

private:
  MemoryObject &objectFor(MemoryObject wanted);
  void bringToHost(MemoryObject &object) const;
  const Device &ownerOf(const MemoryObject &object) const;

  Context &context_;
  const Device &device_;
  const KernelInfo &info_;
};

/// Calls `use` with the address of each aligned word that may be a pointer.
template <class Use> void forEachWord(driver::Address start, size_t bytes, Use use) {
  constexpr size_t word = sizeof(driver::Address);
  for (size_t offset = -start % word; offset + word <= bytes; offset += word)
    use(reinterpret_cast<driver::Address *>(start + offset));
}

} // namespace weft::verification
