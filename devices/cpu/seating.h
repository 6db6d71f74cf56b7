#pragma once

#include "processors.h"

#include <optional>

namespace weft::cpu {

/// Where one thread of a pool belongs in the machine.
struct Seat {
  /// The processors of its NUMA node that share its last cache. None if it may as well be anywhere.
  std::optional<Processors> home;
  /// The ranges of seats that share that cache, that node, and the machine.
  std::array<std::pair<unsigned, unsigned>, 3> neighbours;
};

/// A seat for each unit. Those near processor `start` come first, so that a small team is near the
/// thread that it helps, and the small teams of several processes are apart.
std::vector<Seat> assignSeats(const Units &units, unsigned start);

} // namespace weft::cpu
