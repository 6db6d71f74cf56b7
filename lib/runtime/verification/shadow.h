#pragma once

#include "runtime/verification/launch_memory.h"

namespace weft::verification {

/// A copy of the memory that a launch may write, in which trial runs leave the real memory alone.
/// The launch's device and the host both reach it, at one address.
class Shadow {
public:
  /// Objects that overlap in memory, which overlap alike here.
  struct Span {
    driver::Address start;
    size_t bytes;
    driver::Address source; ///< On the host.
  };

  /// With `relocates` it holds every object, and the pointers among them lead to their copies.
  Shadow(const LaunchMemory &memory, const Device &device, uint64_t context, bool relocates);

  /// Copies the real memory again, and returns a hash of what it held.
  uint64_t refill();

  /// Zero if the object has no copy.
  driver::Address addressOf(const MemoryObject &object) const;
  const std::vector<Span> &spans() const { return spans_; }
  /// Makes the words that point into the real memory point here, if it `relocates`.
  void relocate(driver::Address start, size_t bytes) const;

private:
  std::unique_ptr<driver::Memory> memory_;
  std::vector<Span> spans_;
  std::map<const MemoryObject *, driver::Address> addresses_;
  std::map<driver::Address, const MemoryObject *> relocated_; ///< By their device addresses.
};

} // namespace weft::verification
