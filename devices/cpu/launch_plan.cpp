#include "launch_plan.h"

#include "weft/driver/choices.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace weft::cpu {
namespace {

/// Later local sizes, and later sets of increments that are 1, share generic code.
constexpr size_t maxSpecialisations = 4;
/// Enough work-items for the widest step of vectorised code.
constexpr size_t stepItems = 64;
constexpr size_t maxTileItems = 2048, maxRowItems = 256, maxChosenGroupItems = 256;
/// Groups for each thread, enough to balance the load.
constexpr size_t groupsPerThread = 16;
/// Up to so many groups of one work-item for each thread are taken to be long and vectorised by
/// hand, and so start as scalar code. The second is for a kernel that cannot see its groups.
constexpr size_t fewLoneItems = 1024, fewBlindLoneItems = 8;

/// A kernel of more operations takes over 50 ms to generate on a Zen 5, as a rule.
constexpr size_t slowBuildOperations = 250;
/// An operation takes about as long to generate in full as to run this often in quick code.
constexpr size_t quickItemsPerThread = 50'000;
/// A shorter kernel that has loops is taken to run each of its operations this often.
constexpr size_t longKernelOperations = 1000, loopTrips = 4;
/// A group cannot change its code, so a launch of fewer groups for each thread may spend much of
/// its time in quick code. It takes that only if its loops have no great bound in sight.
constexpr size_t fewGroups = 8, shortLoopInteger = 1 << 16, shortLoopBytes = 4 << 20;
/// A larger launch is worth a variant of its own.
constexpr size_t maxGeneralItems = 1 << 18;

size_t itemsIn(const Size3 &size) { return size[0] * size[1] * size[2]; }

/// One of few values, since each is another variant.
uint32_t multipleOf(size_t size) { return size % 32 == 0 ? 32 : size % 8 == 0 ? 8 : 1; }

/// The largest divisor of `size` up to `limit`, preferring those that fill vectors.
size_t divisorOf(size_t size, size_t limit) {
  for (const size_t step : {32, 8})
    for (size_t divisor = limit / step * step; divisor > 0; divisor -= step)
      if (size % divisor == 0) return divisor;
  size_t divisor = std::min(size, limit);
  while (size % divisor != 0) --divisor;
  return divisor;
}

/// Facts that hold for groups of any size, down to that at the end of a row.
void generalise(Variant &variant, const Size3 &localSize, const Size3 &globalSize) {
  variant.localSize = {};
  variant.localSizeMultiple[0] = multipleOf(std::gcd(localSize[0], globalSize[0]));
}

template <class Fact> bool specialiseOn(const Fact &fact, std::vector<Fact> &specialised) {
  if (std::ranges::count(specialised, fact)) return true;
  if (specialised.size() == maxSpecialisations) return false;
  specialised.push_back(fact);
  return true;
}

} // namespace

LaunchPlan LaunchPlanner::plan(const driver::Launch &launch) {
  if (launch.path != driver::Path::Optimised) return planReference(launch);
  LaunchPlan plan{};
  Variant &variant = plan.variant;
  const bool isLone = hasLoneItems(launch);
  variant.itemsAreGroups = isLone && kernel_.uses.groups;
  if (!kernel_.uses.groups || isLone) {
    const size_t few = kernel_.uses.groups ? fewLoneItems : fewBlindLoneItems;
    if (isLone && kernel_.uses.loops && itemsIn(launch.globalSize) <= few * threads_)
      variant.reversedChoices = choices::anyWidening;
    // A small range is better shared out than rounded to whole steps.
    else if (itemsIn(launch.globalSize) >= stepItems * threads_)
      std::ranges::transform(launch.globalSize, variant.localSizeMultiple.begin(), multipleOf);
    // A long row does better with wide steps and a remainder than with narrow ones.
    if (variant.localSizeMultiple[0] < 32 && launch.globalSize[0] > stepItems)
      variant.localSizeMultiple[0] = 1;
  } else {
    plan.localSize = launch.localSize ? *launch.localSize : chooseLocalSize(launch.globalSize);
    const bool hasFullGroups =
        std::ranges::equal(*plan.localSize, launch.globalSize, std::less_equal());
    if (hasFullGroups && specialiseOn(*plan.localSize, localSizes_))
      std::ranges::copy(*plan.localSize, variant.localSize.begin());
    else
      generalise(variant, *plan.localSize, launch.globalSize);
  }

  variant.dimensions = launch.dimensions;
  variant.zeroOffset = launch.globalOffset == Size3{};
  variant.smallIds = true;
  for (size_t axis = 0; axis < 3; ++axis)
    variant.smallIds &= launch.globalOffset[axis] + launch.globalSize[axis] <= Variant::smallLimit;
  variant.smallBuffers = launch.largestBuffer <= Variant::smallLimit;
  variant.distinctBuffers = !launch.buffersOverlap;
  variant.imageFacts = launch.imageFacts;
  variant.disabledPasses = launch.disabledPasses;
  if (auto units = unitIncrements(launch); !units.empty() && specialiseOn(units, unitIncrements_))
    variant.argumentValues = std::move(units);
  return plan;
}

LaunchPlan LaunchPlanner::planReference(const driver::Launch &launch) const {
  LaunchPlan plan{launch.localSize ? *launch.localSize : chooseLocalSize(launch.globalSize),
                  {.imageFacts = launch.imageFacts,
                   .checked = launch.path == driver::Path::Confined,
                   .reference = true,
                   .perturbed = launch.path == driver::Path::Perturbed}};
  // The code cannot reverse the work-items of groups that it does not see.
  if (plan.variant.perturbed && !kernel_.uses.groups) plan.localSize = {1, 1, 1};
  return plan;
}

bool LaunchPlanner::hasLoneItems(const driver::Launch &launch) const {
  if (!launch.reachable.empty()) return false; // Checks report the real groups.
  const KernelUses &uses = kernel_.uses;
  return launch.localSize == Size3{1, 1, 1} && !uses.barriers && !uses.subGroups &&
         !kernel_.localBytes && !launch.localArgumentBytes;
}

Variant::ArgumentValues LaunchPlanner::unitIncrements(const driver::Launch &launch) const {
  Variant::ArgumentValues units;
  for (const ArgumentInfo &argument : kernel_.arguments)
    if (argument.isIncrement && integerArgument(argument, launch.arguments) == 1)
      units.emplace_back(argument.offset, 1);
  return units;
}

/// Of the arguments' magnitudes, which may bound loops.
uint64_t LaunchPlanner::largestInteger(const driver::Launch &launch) const {
  uint64_t largest = 0;
  for (const ArgumentInfo &argument : kernel_.arguments) {
    if (!argument.isInteger) continue;
    const uint64_t value = integerArgument(argument, launch.arguments);
    largest = std::max(largest, std::min(value, -value & UINT64_MAX >> (64 - 8 * argument.size)));
  }
  return largest;
}

bool LaunchPlanner::mayTakeQuickCode(const driver::Launch &launch) const {
  const size_t items = itemsIn(launch.globalSize);
  const size_t groupItems =
      kernel_.uses.groups && launch.localSize ? itemsIn(*launch.localSize) : stepItems;
  const bool groupsEndSoon =
      !kernel_.uses.loops || items / groupItems >= fewGroups * threads_ ||
      (largestInteger(launch) <= shortLoopInteger && launch.largestBuffer <= shortLoopBytes);
  const size_t trips =
      kernel_.uses.loops && kernel_.operations < longKernelOperations ? loopTrips : 1;
  return !launch.isProfiled && items <= quickItemsPerThread / trips * threads_ && groupsEndSoon;
}

bool LaunchPlanner::mayTakeGeneralCode(const driver::Launch &launch) const {
  // With relaxed arithmetic, such a launch keeps that code for good.
  return !launch.isProfiled &&
         itemsIn(launch.globalSize) <= maxGeneralItems / (kernel_.uses.relaxedArithmetic ? 4 : 1);
}

Size3 LaunchPlanner::chooseTile(const Size3 &globalSize, const std::optional<Size3> &localSize,
                                const Variant &variant, const StepShape &step,
                                std::optional<unsigned> team) const {
  // Loops may make this launch far longer than the last, and its work-items may wait for each
  // other.
  const size_t threads = team && !kernel_.uses.loops ? *team : threads_;
  const size_t total = itemsIn(globalSize);
  const size_t share = total / threads / (step.prefersLargeGroups ? 2 : groupsPerThread);
  const bool hasFewItems = variant.reversedChoices & choices::anyWidening;
  size_t items = std::clamp(share, hasFewItems ? 1 : stepItems, maxTileItems);
  // A few long work-items still go to every thread, if the application's groups would.
  const size_t ownGroup = localSize ? itemsIn(*localSize) : 1;
  items = std::bit_floor(std::min(items, std::max(total / threads, ownGroup)));

  // Rows often read the same data, which stays in the cache if they are not too long.
  const bool hasRows = globalSize[step.order[0]] < total;
  Size3 tile{};
  for (const size_t axis : step.order) {
    const size_t unit = std::min(step.size[axis], variant.localSizeMultiple[axis]);
    const size_t wanted = hasRows && axis == step.order[0] ? std::min(items, maxRowItems) : items;
    tile[axis] = std::min(globalSize[axis], std::max(std::bit_floor(wanted), unit));
    items = std::max<size_t>(items / tile[axis], 1);
  }
  return tile;
}

Size3 LaunchPlanner::chooseLocalSize(const Size3 &globalSize) const {
  const size_t perThread = std::max<size_t>(1, itemsIn(globalSize) / threads_);
  size_t items =
      std::min(perThread, std::clamp(perThread / groupsPerThread, stepItems, maxChosenGroupItems));
  Size3 size{};
  for (size_t axis = 0; axis < 3; ++axis) {
    size[axis] = divisorOf(globalSize[axis], items);
    items /= size[axis];
  }
  return size;
}

std::optional<Variant> edgeVariant(const LaunchPlan &plan, const Size3 &globalSize) {
  const auto divides = [](size_t local, size_t global) { return global % local == 0; };
  if (!plan.variant.localSize[0] || std::ranges::equal(*plan.localSize, globalSize, divides))
    return std::nullopt;
  Variant variant = plan.variant;
  generalise(variant, *plan.localSize, globalSize);
  return variant;
}

Variant forAnyRange(Variant variant) {
  variant.localSizeMultiple = {1, 1, 1};
  return variant;
}

uint64_t integerArgument(const ArgumentInfo &argument, std::span<const std::byte> block) {
  uint64_t value = 0;
  std::memcpy(&value, block.data() + argument.offset, argument.size);
  return value;
}

bool mayChangeCode(const KernelInfo &kernel) {
  return !kernel.uses.relaxedArithmetic && !kernel.hasLines;
}

bool buildsSlowly(const KernelInfo &kernel) { return kernel.operations > slowBuildOperations; }

GroupRun runFrom(uint64_t firstGroup, const LaunchRange &range) {
  uint64_t nextEdge = UINT64_MAX, edgeEnd = 0, period = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t edgeGroups = period;
    period *= range.groupCount[axis];
    if (range.globalSize[axis] % range.localSize[axis] == 0) continue;
    // In this dimension, the edge is the last groups of a row, a slice or the range.
    const uint64_t end = firstGroup - firstGroup % period + period;
    if (firstGroup >= end - edgeGroups) edgeEnd = end;
    nextEdge = std::min(nextEdge, end - edgeGroups);
  }
  return {edgeEnd ? edgeEnd : nextEdge, edgeEnd != 0};
}

} // namespace weft::cpu
