#pragma once

#include "vectoriser/plan/cost_model.h"

/// A guard is a branch such as `if (id < n)` that diverges in theory, but that nearly every step
/// takes as a whole. If it comes before any side effect, the wide code can treat it as uniform and
/// decline the rare step that diverges, so that what the guard protects needs no mask.
namespace weft {

/// How many `and`, `or` and `not` of a condition are looked through.
inline constexpr unsigned maxGuardDepth = 12;

/// The blocks that end in guards, given shapes that were found without any.
BlockSet findGuards(const ShapeInfo &shapes);

} // namespace weft
