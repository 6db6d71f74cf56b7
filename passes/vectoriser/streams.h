#pragma once

#include "vectoriser/cost_model.h"

namespace weft {

/// The most work-items that a step should have, if its time goes into reading many far-apart
/// stretches of global memory, each of them once.
///
/// A processor keeps only so many cache lines on their way, and its prefetcher follows a stream
/// best one line at a time. A step that takes several lines from each stream stalls on the first
/// few streams while the others wait.
std::optional<unsigned> widthForStreams(const ShapeAnalysis &shapes, const Cost &cost);

} // namespace weft
