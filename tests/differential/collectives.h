#pragma once

#include "tree.h"

#include <optional>
#include <span>

namespace differential {

/// What one work-item brings to a collective function.
struct Contribution {
  uint64_t operand, lane;
};

/// The result for each work-item of a sub-group or a work-group, of which those without a
/// contribution take no part. Throws `Invalid` if that leaves a result undefined.
std::vector<uint64_t> computeCollective(const Collective &function, Scalar scalar,
                                        std::span<const std::optional<Contribution>> team);

} // namespace differential
