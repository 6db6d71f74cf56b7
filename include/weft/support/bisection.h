#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// Finds the optional pass that makes a kernel wrong: it is right with the passes before that one,
/// and wrong with that one too. Returns nothing if it is wrong without any of them.
///
/// `passes` are in the order in which they run, and the kernel is wrong with all of them.
/// `isWrong` is given the passes to disable.
inline std::optional<std::string> bisectPasses(const std::vector<std::string> &passes,
                                               auto isWrong) {
  // The first pass from which on all can be disabled with the kernel still wrong.
  const auto harmless = std::ranges::partition_point(passes, [&](const std::string &first) {
    return !isWrong(std::vector(&first, passes.data() + passes.size()));
  });
  return harmless == passes.begin() ? std::nullopt : std::optional(*std::prev(harmless));
}

} // namespace weft
