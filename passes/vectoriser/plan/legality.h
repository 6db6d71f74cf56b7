#pragma once

#include "analysis/shape_analysis.h"

namespace weft {

/// Why a region is scalar, or has fewer lanes than a register. `debug/explanation.cpp` has the
/// words for each.
enum class Reason {
  // The options.
  Checked,
  Debugged,
  NotOptimised,
  Disabled,
  // Legality.
  EndlessLoop,
  Prints,
  MayWait,
  UnsupportedType,
  // Profitability.
  ShortRows,
  FewItems,
  Unprofitable,
  OnTrial,
  HandVectorised,
};

/// Why a function in normal form has to run one work-item at a time, if it has to.
std::optional<Reason> findIllegality(const ShapeInfo &shapes);

} // namespace weft
