#pragma once

#include "runtime/verification/reference.h"
#include "runtime/verification/shadow.h"

namespace weft::verification {

/// A launch as it was enqueued.
struct Subject {
  const Kernel::Code &code;
  const driver::Launch &launch;
  std::span<const std::byte> block;   ///< Its arguments, with the device's addresses.
  std::span<const size_t> localBytes; ///< By argument.
  const LaunchMemory &memory;
  ReferenceKernel &reference;
};

/// Runs a launch on one path, and returns when it has ended.
///
/// A run with a `shadow` works in that, prints nothing, and returns the hash of the memory that it
/// started from. One without is the launch itself.
class Run {
public:
  /// Generates the code if it must.
  Run(const Subject &subject, driver::Path path, Shadow *shadow);
  uint64_t operator()();

private:
  driver::Address addressOf(const MemoryObject &object) const;
  std::vector<driver::Reachable> confinement() const;

  const Subject &subject_;
  bool isScalar_;
  Shadow *shadow_;
  std::vector<std::byte> block_;
  std::unique_ptr<driver::PreparedLaunch> prepared_;
};

} // namespace weft::verification
