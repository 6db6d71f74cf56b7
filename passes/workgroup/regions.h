#pragma once

#include "vectoriser/plan/vector_plan.h"
#include "workgroup/scratch.h"

#include <llvm/IR/PassManager.h>

namespace weft {

/// A region as code for the work-items of one step.
struct RegionVersion {
  /// Takes the kernel's arguments. If it returns a value, false means that it declined the step
  /// and did nothing.
  llvm::Function *function = nullptr;
  Step step;
};

/// All that a work-item can run from one barrier, or from the kernel's entry, to the next.
struct Region {
  RegionVersion main;
  /// Runs what `main` cannot: the ends of rows and the steps that it declines.
  std::optional<RegionVersion> fallback;
  /// The regions that can come next. The kernel's end is numbered 0, as nothing leads to its entry.
  llvm::SmallVector<unsigned, 2> successors;
  /// The one that comes next unless a work-item names another.
  unsigned defaultSuccessor = 0;
  /// If it starts at a divergent barrier, the `Scope::Uniform` flag that arriving work-items set.
  llvm::GlobalVariable *wanted = nullptr;
  /// It starts or may end at one. Regions whose flag is set then run first, and all set `next`.
  bool touchesDivergentBarrier = false;
  bool hasLoops = false; ///< Of the kernel's own, not the vectoriser's loops over lanes.

  llvm::DebugLoc barrier;      ///< Where it starts, unless that is the kernel's entry.
  bool hasCollectives = false; ///< It calls a sub-group function, so its step is one sub-group.
  VectorPlan plan;

  bool hasChoice() const { return successors.size() > 1 || touchesDivergentBarrier; }
};

struct RegionGraph {
  std::vector<Region> regions;
  /// A `Scope::Uniform` number, preset to its `defaultSuccessor`, in which a region with a choice
  /// says which successor it reached. Null if there is no such region.
  llvm::GlobalVariable *next = nullptr;
  WorkItemLayout items;
};

/// Cuts a kernel at its barriers, wherever they stand, into functions of one work-item.
///
///     %x = load i32, ptr %p            @k.region0:  %x = load i32, ptr %p
///     call void @__weft_barrier()  ->               store i32 %x, ptr @context[item]
///     store i32 %x, ptr %q             @k.region1:  %x = load i32, ptr @context[item]
///                                                   store i32 %x, ptr %q
///
/// Leaves the kernel without a body. Work-items that return early take no part in later regions.
RegionGraph formRegions(llvm::Function &kernel, const WorkItemLayout &items,
                        llvm::FunctionAnalysisManager &analyses);

/// Replaces the region's scalar code by the wide versions of its plan.
void widenRegion(Region &region, const Variant &variant, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
