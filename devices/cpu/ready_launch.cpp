#include "ready_launch.h"

namespace weft::cpu {

ReadyLaunch::ReadyLaunch(const driver::Launch &launch, const LaunchPlanner &planner)
    : planner(planner), askedLocalSize(launch.localSize), range{.globalOffset = launch.globalOffset,
                                                                .globalSize = launch.globalSize,
                                                                .dimensions = launch.dimensions,
                                                                .variables = launch.variables},
      localArgumentBytes(launch.localArgumentBytes), context(launch.context), path(launch.path) {}

LaunchRange ReadyLaunch::rangeFor(const Variant &variant, const StepShape &step,
                                  std::optional<unsigned> team) const {
  LaunchRange other = range;
  other.localSize = localSize
                        ? *localSize
                        : planner.chooseTile(range.globalSize, askedLocalSize, variant, step, team);
  for (size_t axis = 0; axis < 3; ++axis)
    other.groupCount[axis] = (range.globalSize[axis] - 1) / other.localSize[axis] + 1;
  return other;
}

bool ReadyLaunch::suits(const LaunchRange &groups, const Code &version) const {
  if (localSize) return true;
  for (size_t axis = 0; axis < 3; ++axis)
    if (groups.localSize[axis] %
        std::min(version.step->size[axis], version.variant.localSizeMultiple[axis]))
      return false;
  return product(groups.localSize) >= product(rangeFor(version.variant, *version.step).localSize);
}

size_t ReadyLaunch::scratchBytes(const Code &version, const LaunchRange &groups) const {
  const uint64_t items = product(groups.localSize);
  return std::max(version.scratchBytes(items),
                  edgeCode && !version.variant.quick ? edgeCode->scratchBytes(items) : 0);
}

} // namespace weft::cpu
