#include "cpu/choose_steps.h"

#include "common/normal_form.h"
#include "common/sub_groups.h"
#include "cpu/added_barriers.h"
#include "cpu/sub_groups.h"
#include "cpu/waiting_loops.h"
#include "vectoriser/cost_model.h"
#include "vectoriser/guards.h"
#include "vectoriser/neighbours.h"
#include "vectoriser/packing.h"
#include "vectoriser/streams.h"
#include "vectoriser/vectorise.h"
#include "weft/error.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

/// Code of this many vector instructions is built only once: one part and no second version.
constexpr double hugeSize = 1000;
/// A step that takes more than this from each of several rows in turn throws the prefetcher off.
constexpr int64_t maxRowBytes = 128;

bool usesIdIn(Function &kernel, unsigned dimension) {
  return any_of(instructions(kernel), [&](const Instruction &instruction) {
    const auto primitive = calledPrimitive(instruction);
    return (primitive == Primitive::LocalId || primitive == Primitive::GlobalId) &&
           queriedDimension(instruction) == dimension;
  });
}

/// A step of one vector. Rows that are known to be short get a shorter one.
Step singleVector(const DimensionOrder &order, const Variant &variant, const VectorUnit &unit) {
  Step step{.order = order, .lanes = std::max(unit.lanes(), 1u)};
  if (const unsigned length = variant.localSize[order[0]])
    step.lanes = std::min(step.lanes, bit_ceil(length));
  step.partial = sizeMultiple(variant, order[0]) < step.lanes;
  return step;
}

/// How many independent vectors to run at once, to hide the latency of each.
unsigned affordableParts(const Cost &cost, const VectorUnit &unit) {
  if (2 * cost.widestPacked >= unit.registers) return 1; // Its registers are parts enough.
  // A second part nearly always pays. More do so only while nothing spills, and eight are
  // needed only to keep two multipliers busy with a chain of sums.
  const auto fits = [&](unsigned parts) {
    return 2 * parts * std::max(cost.pressure, cost.widestPacked) <= unit.registers &&
           parts * cost.size <= 440;
  };
  if (fits(8) && cost.multiplyAdds > 0.12) return 8;
  // A loop of nothing else needs no registers to spare, but for one that its loads go through.
  const unsigned usable = unit.registers - cost.loopLoads;
  if (const unsigned parts = cost.pressure ? bit_floor(unsigned(usable / cost.pressure)) : 0;
      cost.multiplyAdds > 0.4 && parts > 1 && parts <= 8 && parts * cost.size <= 440)
    return parts;
  if (fits(4)) return 4;
  return 2 * cost.pressure <= usable && 2 * cost.size <= hugeSize ? 2 : 1;
}

/// Of the ways to arrange up to `parts` vectors in rows, the one that shares the most work.
Step arrange(Function &function, Step step, unsigned parts, const Variant &variant,
             const VectorUnit &unit) {
  const unsigned length = variant.localSize[step.order[0]];
  const unsigned multiple = sizeMultiple(variant, step.order[0]);
  // A known length that the step does not divide must at least leave only a small remainder.
  const unsigned maxWidth = length         ? std::max(multiple, bit_floor(length) / 2)
                            : multiple > 1 ? std::max(multiple, step.lanes)
                                           : Step::maxSize;
  step.partial = step.partial && length && length < step.lanes;
  parts = std::min(parts, Step::maxSize / step.lanes);

  const unsigned maxRows =
      usesIdIn(function, step.order[1]) ? sizeMultiple(variant, step.order[1]) : 1;

  Step best = step;
  std::optional<double> bestWork;
  for (; parts > 1 && !bestWork; parts /= 2)
    for (step.rows = 1; step.rows <= std::min(parts, maxRows); step.rows *= 2) {
      step.vectors = parts / step.rows;
      if (step.width() > std::max(maxWidth, step.lanes)) continue;
      const Cost cost(ShapeAnalysis(function, step, variant), unit);
      if (step.rows > 1 && step.vectors > 1 && step.width() * cost.streamedBytes > maxRowBytes)
        continue;
      const double work = cost.vectorWork;
      if (bestWork && work > 0.9 * *bestWork) continue;
      best = step;
      bestWork = work;
    }
  return best;
}

/// Gives `region` its main version, and one for what that leaves if it needs one.
void widen(Region &region, ShapeAnalysis shapes, const ShapeAnalysis &fallback, bool useGuards,
           FunctionAnalysisManager &analyses) {
  Function &scalar = *region.main.function;
  const Step main = shapes.step();
  const Variant &variant = fallback.variant();
  const BlockSet guards = useGuards && !main.partial ? findGuards(shapes) : BlockSet();
  if (!guards.empty()) shapes = ShapeAnalysis(scalar, main, variant, guards);
  if (region.observer) region.observer->widened(shapes);

  const TargetTransformInfo &target = analyses.getResult<TargetIRAnalysis>(scalar);
  region.main = {&vectorise(scalar, shapes, target), main};
  const bool leavesRowEnds = !main.partial && sizeMultiple(variant, main.order[0]) < main.width();
  if (leavesRowEnds || !guards.empty())
    region.fallback = {&vectorise(scalar, fallback, target), fallback.step()};
  analyses.clear(scalar, scalar.getName());
  scalar.deleteBody();
}

void widenSubGroups(Region &region, const ItemNumbering &items, FunctionAnalysisManager &analyses) {
  Function &scalar = *region.main.function;
  const auto refuse = [](const char *reason) {
    return weft::Error(CL_OUT_OF_RESOURCES, "a kernel cannot run in sub-groups, since {}", reason);
  };
  // The first attempt makes loops of all cycles.
  if (!normalise(scalar, analyses)) giveLoopsExits(scalar);
  if (!normalise(scalar, analyses) ||
      (yieldInWaitingLoops(scalar, analyses) && !normalise(scalar, analyses)))
    throw refuse("its loops have no normal form");
  const VectorUnit unit(analyses.getResult<TargetIRAnalysis>(scalar));
  const unsigned width = items.subGroupWidth, lanes = std::min(unit.lanes(), width);
  Step step{.lanes = lanes, .vectors = width / lanes};
  step.partial = sizeMultiple(items.variant, 0) < width;
  const ShapeAnalysis masked(scalar, step, items.variant);
  if (const char *obstacle = findObstacle(masked)) throw refuse(obstacle);

  const bool isHuge = Cost(masked, unit).size > hugeSize;
  const unsigned length = items.variant.localSize[0];
  step.partial &= isHuge || (length && length < width);
  widen(region, ShapeAnalysis(scalar, step, items.variant), masked, !isHuge, analyses);
}

} // namespace

DimensionOrder chooseDimensionOrder(Function &kernel, const Variant &variant,
                                    FunctionAnalysisManager &analyses) {
  const DimensionOrder natural{0, 1, 2};
  SmallVector<DimensionOrder> others;
  for (const DimensionOrder order : {DimensionOrder{1, 0, 2}, DimensionOrder{2, 1, 0}})
    if (std::max(variant.localSize[order[0]], variant.localSizeMultiple[order[0]]) >= 4 &&
        usesIdIn(kernel, order[0]))
      others.push_back(order);
  if (others.empty() || !normalise(kernel, analyses) ||
      dependsOnOrder(kernel, analyses.getResult<LoopAnalysis>(kernel)))
    return natural;

  const VectorUnit unit(analyses.getResult<TargetIRAnalysis>(kernel));
  const auto workOf = [&](const DimensionOrder &order) {
    const Step step = singleVector(order, variant, unit);
    const Cost cost(ShapeAnalysis(kernel, step, variant), unit);
    return step.isScalar() ? cost.scalarWork : cost.vectorWork;
  };
  DimensionOrder best = natural;
  double bestWork = 0.8 * workOf(natural);
  for (const DimensionOrder &order : others)
    if (const double work = workOf(order); work < bestWork)
      std::tie(best, bestWork) = std::pair(order, work);
  return best;
}

void vectoriseRegion(Region &region, const ItemNumbering &items,
                     FunctionAnalysisManager &analyses) {
  Function &scalar = *region.main.function;
  const Variant &variant = items.variant;
  if (items.subGroupWidth && hasCollectives(scalar)) return widenSubGroups(region, items, analyses);
  const auto stayScalar = [&](const char *reason, const ShapeAnalysis *shapes = nullptr) {
    if (region.observer) region.observer->stayedScalar(reason, shapes);
  };
  constexpr const char *endless = "it has a loop that never ends";
  if (!normalise(scalar, analyses)) return stayScalar(endless);
  const VectorUnit unit(analyses.getResult<TargetIRAnalysis>(scalar));
  Step narrow = singleVector(region.main.step.order, variant, unit);
  if (narrow.isScalar()) return stayScalar("a row of the work-group has only one work-item");

  ShapeAnalysis narrowShapes(scalar, narrow, variant);
  if (const char *obstacle = findObstacle(narrowShapes)) return stayScalar(obstacle, &narrowShapes);
  Cost cost(narrowShapes, unit);
  const auto isTooDear = [&](double factor) {
    if (region.observer) region.observer->estimated(cost, unit, affordableParts(cost, unit));
    if (cost.vectorWork <= factor * cost.scalarWork) return false;
    stayScalar("vectors would be slower", &narrowShapes);
    return true;
  };

  // Merging at best halves the work, and would only hinder a region that stays scalar.
  if (isTooDear(2)) return;
  for (const auto improve : {unrollRowWalks, mergeNeighbours}) {
    if (!improve(scalar, narrowShapes, analyses)) continue;
    if (!normalise(scalar, analyses)) return stayScalar(endless);
    narrowShapes = ShapeAnalysis(scalar, narrow, variant);
    cost = Cost(narrowShapes, unit);
  }
  if (isTooDear(1)) return;

  // Returns whether more than one lane is left.
  const auto limitLanes = [&](unsigned lanes, const char *reason) {
    if (lanes >= narrow.lanes) return true;
    narrow.lanes = lanes;
    if (narrow.isScalar()) {
      stayScalar(reason);
      return false;
    }
    if (region.observer) region.observer->narrowed(reason);
    narrowShapes = ShapeAnalysis(scalar, narrow, variant);
    return true;
  };

  unsigned parts = affordableParts(cost, unit);
  if (const auto width = widthForStreams(narrowShapes, cost)) {
    if (!limitLanes(*width, "it reads a cache line of each of many streams in one step")) return;
    parts = std::min(parts, *width / narrow.lanes);
  }

  const bool isHuge = items.isHuge || cost.size > hugeSize;
  // Long code has enough to overlap as it is, and more lanes would only spill.
  if (const auto lanes = isHuge ? lanesBesideOwnVectors(scalar, unit) : std::nullopt)
    if (!limitLanes(*lanes, "its own vectors fill the registers")) return;
  const Step main = isHuge ? narrow : arrange(scalar, narrow, parts, variant, unit);
  ShapeAnalysis shapes(scalar, main, variant);
  // With several rows, a loop that only rows leave at different times diverges too.
  if (const char *obstacle = findObstacle(shapes)) return stayScalar(obstacle, &shapes);
  widen(region, std::move(shapes), narrowShapes, !isHuge, analyses);
}

} // namespace weft
