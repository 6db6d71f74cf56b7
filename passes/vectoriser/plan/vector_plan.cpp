#include "vectoriser/plan/vector_plan.h"

#include "common/primitives.h"
#include "thresholds.h"
#include "vectoriser/plan/guards.h"
#include "weft/driver/choices.h"

using namespace llvm;

namespace weft {
namespace {

bool mostlyDiverges(const Cost &cost) {
  return cost.divergentShare > thresholds::doubtedDivergentShare;
}

bool pays(const Cost &cost) {
  return cost.scalarWork >=
         cost.vectorWork * (mostlyDiverges(cost) ? thresholds::leastDivergentGain : 1);
}

bool isInDoubt(const Cost &cost) {
  const double gain = cost.scalarWork / cost.vectorWork;
  return cost.scalarWork > thresholds::leastDoubtedWork && gain > 1 / thresholds::sureGain &&
         (gain < thresholds::sureGain || mostlyDiverges(cost));
}

bool maySpillDoubleWords(const Cost &cost) {
  return cost.size > thresholds::spillingSize &&
         cost.doubleWordShare > thresholds::mostlyDoubleWords;
}

/// How many independent vectors to run at once, to hide the latency of each.
unsigned maxInterleavedVectors(const Cost &cost, const VectorUnit &unit) {
  // Packed vectors that already fill the registers hide their own latency.
  if (2 * cost.widestPacked >= unit.registers) return 1;
  // Two vectors nearly always pay, and more only while nothing spills. Eight are needed only to
  // keep two FMA units busy with a chain of dependent multiply-adds.
  const auto fits = [&](unsigned parts) {
    return 2 * parts * std::max(cost.pressure, cost.widestPacked) <= unit.registers &&
           parts * cost.size <= thresholds::maxInterleavedSize;
  };
  if (fits(8) && cost.multiplyAdds > thresholds::manyMultiplyAdds) return 8;
  // A loop of mostly multiply-adds may use every register, but for one if it also loads.
  const unsigned usable = unit.registers - cost.loopLoads;
  if (const unsigned parts = cost.pressure ? bit_floor(unsigned(usable / cost.pressure)) : 0;
      cost.multiplyAdds > thresholds::onlyMultiplyAdds && parts > 1 && parts <= 8 &&
      parts * cost.size <= thresholds::maxInterleavedSize)
    return parts;
  if (fits(4)) return 4;
  return 2 * cost.pressure <= usable && 2 * cost.size <= thresholds::longRegionSize ? 2 : 1;
}

/// Of the ways to arrange up to `parts` vectors in rows, the one that shares the most work.
Step arrange(const VectorPlanner &planner, Step step, unsigned parts) {
  const Variant &variant = planner.variant;
  const unsigned length = variant.localSize[step.order[0]];
  const unsigned multiple = sizeMultiple(variant, step.order[0]);
  // A known length that the step does not divide must at least leave only a small remainder.
  const unsigned maxWidth = length         ? std::max(multiple, bit_floor(length) / 2)
                            : multiple > 1 ? std::max(multiple, step.factor)
                                           : Step::maxSize;
  step.partial = step.partial && length && length < step.factor;
  parts = std::min(parts, Step::maxSize / step.factor);

  const unsigned maxRows =
      usesIdIn(planner.region, step.order[1]) ? sizeMultiple(variant, step.order[1]) : 1;

  const bool diverges = planner.cost(step).divergentShare > 0;
  Step best = step;
  std::optional<double> bestWork;
  for (; parts > 1 && !bestWork; parts /= 2)
    for (step.rows = 1; step.rows <= std::min(parts, maxRows); step.rows *= 2) {
      step.interleave = parts / step.rows;
      if (step.width() > std::max(maxWidth, step.factor)) continue;
      const Cost cost = planner.cost(step);
      if (step.rows > 1 && step.interleave > 1 &&
          step.width() * cost.streamedBytes > thresholds::maxRowBytes)
        continue;
      if (cost.divergentShare > 0 && !diverges) continue; // Rows would wait for each other.
      const double work = cost.vectorWork;
      if (bestWork && work > thresholds::rowsWorkShare * *bestWork) continue;
      best = step;
      bestWork = work;
    }
  return best;
}

} // namespace

bool VectorPlan::needsFallback(const Variant &variant) const {
  const Step &step = main->step;
  const bool leavesRowEnds = !step.partial && sizeMultiple(variant, step.order[0]) < step.width();
  return fallback && (leavesRowEnds || !main->guards.empty());
}

VectorUnit VectorPlanner::unit() const {
  return VectorUnit(analyses.getResult<TargetIRAnalysis>(region));
}

const ShapeInfo &VectorPlanner::shapes(const Step &step, const BlockSet &guards) const {
  return stepShapes(region, step, variant, guards, analyses);
}

Cost VectorPlanner::cost(const Step &step) const {
  auto &known = analyses.getResult<CostAnalysis>(region);
  for (const auto &[judged, cost] : known)
    if (judged == step) return cost;
  return known.emplace_back(step, Cost(shapes(step), unit(), analyses)).second;
}

Step VectorPlanner::singleVector() const {
  Step step{.order = order, .factor = std::max(unit().lanes(), 1u)};
  if (const unsigned length = variant.localSize[order[0]])
    step.factor = std::min(step.factor, bit_ceil(length));
  step.partial = sizeMultiple(variant, order[0]) < step.factor;
  return step;
}

VectorPlan VectorPlanner::planFactor() const {
  Step step = singleVector();
  if (step.isScalar()) return {.reason = Reason::ShortRows};
  VectorPlan plan{.fallback = {{step}}, .reason = findIllegality(shapes(step))};
  if (plan.reason) return plan;

  plan.cost = cost(step);
  if (!isInHugeKernel && isInDoubt(*plan.cost)) plan.doubts |= choices::widening;
  const bool isReversed = plan.doubts & variant.reversedChoices;
  if (pays(*plan.cost) == isReversed) {
    plan.reason = isReversed ? Reason::OnTrial : Reason::Unprofitable;
    return plan;
  }
  plan.maxInterleavedVectors = maxInterleavedVectors(*plan.cost, unit());
  plan.isLong = isInHugeKernel || plan.cost->size > thresholds::longRegionSize;
  // Long code has enough instruction-level parallelism, and more lanes would only spill.
  if (const auto lanes = plan.isLong ? factorForSourceVectors(region, unit()) : std::nullopt;
      lanes && *lanes < step.factor) {
    if (*lanes == 1) return {.reason = Reason::HandVectorised, .cost = plan.cost};
    plan.reason = Reason::HandVectorised;
    plan.fallback->step.factor = *lanes;
  } else if (!isInHugeKernel && step.factor == unit().lanes() && maySpillDoubleWords(*plan.cost)) {
    plan.doubts |= choices::lanes;
    if (variant.reversedChoices & choices::lanes) {
      plan.reason = Reason::OnTrial;
      plan.fallback->step.factor /= 2;
      plan.maxInterleavedVectors = 1;
    }
  }
  plan.main = plan.fallback;
  return plan;
}

VectorPlan VectorPlanner::planSubGroups(unsigned width) const {
  const unsigned factor = std::min(unit().lanes(), width), length = variant.localSize[0];
  Step step{.factor = factor, .interleave = width / factor};
  step.partial = sizeMultiple(variant, 0) < width;
  VectorPlan plan{.fallback = {{step}}, .reason = findIllegality(shapes(step))};
  if (plan.reason) return plan;
  plan.isLong = cost(step).size > thresholds::longRegionSize;
  step.partial &= plan.isLong || (length && length < width);
  plan.main = {step};
  return plan;
}

void VectorPlanner::planInterleave(VectorPlan &plan) const {
  // More parts would need more copies of each subroutine.
  if (!plan.main || plan.isLong || (plan.cost && plan.cost->callsSubroutines)) return;
  const Step step = arrange(*this, plan.main->step, plan.maxInterleavedVectors);
  // With several rows, a loop that only rows leave at different times diverges too.
  if (!findIllegality(shapes(step))) plan.main->step = step;
}

void VectorPlanner::planGuards(VectorPlan &plan) const {
  if (plan.main && !plan.isLong && !plan.main->step.partial)
    plan.main->guards = findGuards(shapes(plan.main->step));
}

void VectorPlanner::planLayouts(VectorPlan &plan) const {
  if (!plan.main) return;
  plan.main->layouts = Packing(shapes(plan.main->step, plan.main->guards), unit());
  if (plan.needsFallback(variant))
    plan.fallback->layouts = Packing(shapes(plan.fallback->step), unit());
}

} // namespace weft
