#include "launch_plan.h"

#include <bit>

namespace weft::cuda {
namespace {

constexpr size_t smallBlock = 64, largeBlock = 256;

size_t product(const Size3 &size) { return size[0] * size[1] * size[2]; }

/// The largest divisor of `size` up to `limit`, among the multiples of `step` if there are any.
size_t bestDivisor(size_t size, size_t limit, size_t step) {
  if (size % step || limit < step) step = 1;
  size_t divisor = std::min(size, limit) / step * step;
  while (size % divisor) divisor -= step;
  return divisor;
}

} // namespace

Size3 chooseLocalSize(const Size3 &range, bool mustDivide, const driver::Properties &card) {
  // A small range takes small blocks, to reach more multiprocessors.
  const size_t wanted =
      std::clamp(std::bit_floor(product(range) / card.computeUnits), smallBlock, largeBlock);
  const auto fill = [&](auto sizeOf) {
    Size3 local{1, 1, 1};
    for (size_t axis = 0; axis < 3; ++axis)
      local[axis] = sizeOf(axis, std::min(wanted / product(local), card.maxGroupSize[axis]));
    return local;
  };
  const Size3 even = fill([&](size_t axis, size_t limit) {
    return bestDivisor(range[axis], limit, axis == 0 ? card.groupSizeMultiple : 1);
  });
  const bool coalesces = even[0] >= std::min(range[0], card.groupSizeMultiple);
  if (mustDivide || (coalesces && product(even) >= smallBlock)) return even;
  return fill([&](size_t axis, size_t limit) { return std::min(range[axis], limit); });
}

LaunchPlan::LaunchPlan(const KernelInfo &kernel, const driver::Launch &launch,
                       const Configuration &card)
    : localSize_(launch.localSize
                     ? *launch.localSize
                     : chooseLocalSize(launch.globalSize, kernel.uses.groups, card.properties)),
      maxBlocks_(card.limits.grid) {
  values_.dimensions = launch.dimensions;
  values_.variables = launch.variables;
  values_.enqueuedLocalSize = narrow(localSize_);
  variant_.zeroOffset = variant_.smallIds = true;
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t offset = launch.globalOffset[axis], size = launch.globalSize[axis];
    values_.globalOffset[axis] = offset;
    values_.globalSize[axis] = size;
    values_.groupCount[axis] = (size - 1) / localSize_[axis] + 1;
    variant_.zeroOffset &= offset == 0 && values_.groupCount[axis] <= maxBlocks_[axis];
    variant_.smallIds &= offset + size <= Variant::smallLimit;
  }
  variant_.zeroOffset &= !hasEdges();
  variant_.distinctBuffers = !launch.buffersOverlap || !launch.overlaps.empty();
  variant_.overlaps = launch.overlaps;
  variant_.imageFacts = launch.imageFacts;
  variant_.disabledPasses = launch.disabledPasses;
}

bool LaunchPlan::hasEdges() const {
  for (size_t axis = 0; axis < 3; ++axis)
    if (values_.globalSize[axis] % localSize_[axis]) return true;
  return false;
}

void LaunchPlan::forEachGrid(const std::function<void(Grid &)> &visit) const {
  Grid grid{.values = values_};
  divide(0, grid, visit);
}

void LaunchPlan::divide(size_t axis, Grid &grid, const std::function<void(Grid &)> &visit) const {
  if (axis == 3) return visit(grid);
  const size_t local = localSize_[axis];
  for (size_t group = 0; group < values_.groupCount[axis]; group += grid.blocks[axis]) {
    const size_t itemsLeft = values_.globalSize[axis] - group * local;
    grid.threads[axis] = std::min(local, itemsLeft);
    grid.blocks[axis] = std::min(itemsLeft / grid.threads[axis], maxBlocks_[axis]);
    grid.values.firstGroup[axis] = group;
    grid.values.firstId[axis] = values_.globalOffset[axis] + group * local;
    divide(axis + 1, grid, visit);
  }
}

} // namespace weft::cuda
