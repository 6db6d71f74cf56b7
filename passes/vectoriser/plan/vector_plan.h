#pragma once

#include "vectoriser/plan/legality.h"
#include "vectoriser/plan/packing.h"

namespace weft {

/// How a region is to be vectorised, and why. It refers to the region's scalar code, which must not
/// change until the plan has been carried out.
struct VectorPlan {
  /// One wide copy of the region.
  struct Version {
    Step step; ///< The vectorisation factor, the interleave count and the rows.
    BlockSet guards;
    Packing layouts;
  };

  std::optional<Version> main; ///< Nothing if the region stays scalar.
  /// One masked vector, or one sub-group. The step that was costed, even if it was rejected.
  std::optional<Version> fallback;
  /// Why there is no `main`, or why its factor is small. A region without a normal form is never
  /// planned.
  std::optional<Reason> reason = Reason::EndlessLoop;

  std::optional<Cost> cost;           ///< Of one full vector.
  unsigned maxInterleavedVectors = 1; ///< The vectors that the registers could hold at once.
  bool isLong = false;                ///< It is too long to be built in several parts or versions.
  uint32_t doubts = 0;                ///< The `choices` of which only a measurement can tell.

  /// Whether `fallback` must be built too, for the ends of rows and steps that diverge at a guard.
  bool needsFallback(const Variant &variant) const;
};

/// Makes the plan of a region in normal form, one decision at a time. It changes no code.
struct VectorPlanner {
  /// One vector, if that is legal and pays.
  VectorPlan planFactor() const;
  /// For a region with sub-group functions, which is always widened.
  VectorPlan planSubGroups(unsigned width) const;

  /// Each of these is an optional refinement of a valid plan.
  void planInterleave(VectorPlan &plan) const;
  void planGuards(VectorPlan &plan) const;
  void planLayouts(VectorPlan &plan) const;

  /// A step of one vector. Rows that are known to be short get a shorter one.
  Step singleVector() const;
  VectorUnit unit() const;
  const ShapeInfo &shapes(const Step &step, const BlockSet &guards = {}) const;
  Cost cost(const Step &step) const;

  llvm::Function &region;
  const Variant &variant;
  DimensionOrder order;
  bool isInHugeKernel;
  llvm::FunctionAnalysisManager &analyses;
};

} // namespace weft
