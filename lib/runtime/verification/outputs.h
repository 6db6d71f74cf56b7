#pragma once

#include "runtime/verification/shadow.h"

namespace weft::verification {

/// A range of the shadow that a launch may write, as elements of one type under one name.
struct Output {
  std::string name; ///< As in "argument 2 ('sums')".
  driver::Address start, end;
  driver::Address origin; ///< Where element 0 is, or would be.
  Writes writes;
  const ImageLayout *image = nullptr;

  /// As in "element 7" or "pixel (3, 4)".
  std::string describeElement(driver::Address address) const;
};

/// What the launch may write, in ranges that do not overlap. A byte that several arguments lead to
/// belongs to the one that points closest below it, with the loosest agreement of them all.
std::vector<Output> findOutputs(const LaunchMemory &memory, const Shadow &shadow,
                                const KernelInfo &kernel, const KernelEffects &effects);

} // namespace weft::verification
