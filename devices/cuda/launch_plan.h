#pragma once

#include "configuration.h"
#include "weft/abi/ptx.h"

#include <functional>

namespace weft::cuda {

/// One call of cuLaunchKernel.
struct Grid {
  Size3 blocks, threads;
  ptx::LaunchValues values;
};

/// The blocks for a launch with no local size. They need not divide the range unless `mustDivide`.
Size3 chooseLocalSize(const Size3 &range, bool mustDivide, const driver::Properties &card);

/// How a range becomes grids of blocks.
///
/// With no local size, blocks have up to 256 threads, which fit a multiprocessor whatever registers
/// they take. A range with no good divisor gets such blocks too if the kernel cannot observe its
/// groups; what is left over at the edges then runs in grids of smaller ones.
class LaunchPlan {
public:
  LaunchPlan(const KernelInfo &kernel, const driver::Launch &launch, const Configuration &card);

  const Size3 &localSize() const { return localSize_; }
  /// The facts that hold for every grid.
  const Variant &variant() const { return variant_; }
  bool hasEdges() const;

  void forEachGrid(const std::function<void(Grid &)> &visit) const;

private:
  void divide(size_t axis, Grid &grid, const std::function<void(Grid &)> &visit) const;

  Size3 localSize_, maxBlocks_;
  ptx::LaunchValues values_{};
  Variant variant_;
};

/// A variant's form of a local size.
inline std::array<uint32_t, 3> narrow(const Size3 &size) {
  return {uint32_t(size[0]), uint32_t(size[1]), uint32_t(size[2])};
}

} // namespace weft::cuda
