#pragma once

namespace weft {

class ShapeAnalysis;
struct Cost;
struct VectorUnit;

/// Hears what `vectoriseRegion` decides for one region, while the region's scalar code still
/// exists. `weft explain` reports nothing else, so a new reason to stay scalar belongs here too.
class StepObserver {
public:
  /// The last estimate for a step of one vector, and how many vectors it would afford.
  virtual void estimated(const Cost &cost, const VectorUnit &unit, unsigned parts) = 0;
  /// `reason` follows "because". `shapes` are those of the step that was turned down, if any.
  virtual void stayedScalar(const char *reason, const ShapeAnalysis *shapes) = 0;
  /// The step has fewer lanes than its rows would allow. `reason` follows "because".
  virtual void narrowed(const char *reason) = 0;
  /// `shapes` are those of the main version.
  virtual void widened(const ShapeAnalysis &shapes) = 0;

protected:
  ~StepObserver() = default;
};

} // namespace weft
