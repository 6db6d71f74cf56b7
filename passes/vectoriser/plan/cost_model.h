#pragma once

#include "analysis/shape_analysis.h"

#include <llvm/Analysis/TargetTransformInfo.h>

namespace weft {

/// The vector registers of a target.
struct VectorUnit {
  explicit VectorUnit(const llvm::TargetTransformInfo &target);

  unsigned bits, registers;
  /// The lanes of a vector of 32-bit elements.
  unsigned lanes() const { return bits / 32; }

  /// The registers that a value fills for so many lanes, with a vector for each component or with
  /// all of them packed into one.
  double splitRegisters(llvm::Type *type, unsigned lanes) const;
  double packedRegisters(llvm::Type *type, unsigned lanes) const;
  /// The work of going from one of those layouts to the other.
  double transposing(llvm::Type *type, unsigned lanes) const;
};

/// What a function in normal form costs with the step that its shapes are for. Work is counted in
/// simple instructions for one work-item, with each loop taken to run a few times.
struct Cost {
  Cost(const ShapeInfo &shapes, const VectorUnit &unit, llvm::FunctionAnalysisManager &analyses);

  double scalarWork = 0, vectorWork = 0;
  /// The registers that each part of a step keeps busy where most of the work is done.
  double pressure = 0;
  /// Whether that loop loads anything, which takes further registers for a moment.
  bool loopLoads = false;
  /// Outside loops, the most bytes that one work-item of a contiguous global load takes.
  int64_t streamedBytes = 0;
  /// The registers of the longest packed vector.
  double widestPacked = 0;
  /// The vector instructions of one part, which is what the build time grows with.
  double size = 0;
  /// The share of `size` that computes numbers of 64 bits.
  double doubleWordShare = 0;
  bool callsSubroutines = false;
  /// The share of `vectorWork` in divergent loops, where nobody knows how many lanes are idle.
  double divergentShare = 0;
  /// The share of `vectorWork` that is fused multiply-adds, which have a long latency.
  double multiplyAdds = 0;
};

/// Keeps the costs that have been asked for, until a pass changes the function.
struct CostAnalysis : llvm::AnalysisInfoMixin<CostAnalysis> {
  using Result = llvm::SmallVector<std::pair<Step, Cost>, 0>;
  static Result run(llvm::Function &, llvm::FunctionAnalysisManager &) { return {}; }
  static inline llvm::AnalysisKey Key;
};

} // namespace weft
