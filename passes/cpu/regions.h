#pragma once

#include "cpu/scratch.h"
#include "cpu/step_observer.h"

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
  unsigned lastResort = 0;
  /// If it starts at a stop, the `Scope::Uniform` flag that work-items raise as they arrive there.
  llvm::GlobalVariable *wanted = nullptr;
  /// It starts or may end at a stop. Wanted regions then run first, and all of them set `next`.
  bool touchesStops = false;
  bool hasLoops = false; ///< Of the kernel's own, not the vectoriser's loops over lanes.

  llvm::DebugLoc barrier;           ///< Where it starts, unless that is the kernel's entry.
  StepObserver *observer = nullptr; ///< Set only to explain the kernel.

  bool hasChoice() const { return successors.size() > 1 || touchesStops; }
};

struct RegionGraph {
  std::vector<Region> regions;
  /// A `Scope::Uniform` number, preset to its `lastResort`, in which a region with a choice says
  /// which successor it reached. Null if there is no such region.
  llvm::GlobalVariable *next = nullptr;
  bool stridesOverRange = false;       ///< Each work-item goes through a grid-stride loop.
  bool isFlat = false, isHuge = false; ///< As in `ItemNumbering`.
};

/// Cuts a kernel at its barriers, wherever they stand, into functions of one work-item.
///
/// Expects a kernel without calls to inline and without allocas, and leaves it without a body.
/// Work-items that return before a barrier that the others reach take no part in later regions.
RegionGraph cutAtBarriers(llvm::Function &kernel, const ItemNumbering &items,
                          llvm::FunctionAnalysisManager &analyses);

} // namespace weft
