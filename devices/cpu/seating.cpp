#include "seating.h"

#include <algorithm>

namespace weft::cpu {

std::vector<Seat> assignSeats(const Units &units, unsigned start) {
  const auto nearFirst = [&](const Processors &all, cl_device_affinity_domain kind) {
    std::vector<Processors> domains = all.domains(kind);
    const auto holdsStart = [&](const Processors &some) { return some.has(start); };
    std::ranges::rotate(domains, std::ranges::find_if(domains, holdsStart));
    return domains;
  };
  const size_t all = units.processors.count();
  const auto seatAt = [&](size_t processor) { return unsigned(processor * units.count / all); };

  std::vector<Seat> seats;
  size_t passed = 0;
  for (const Processors &node : nearFirst(units.processors, CL_DEVICE_AFFINITY_DOMAIN_NUMA)) {
    const std::pair inNode(seatAt(passed), seatAt(passed + node.count()));
    for (const Processors &cache : nearFirst(node, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE)) {
      const std::pair inCache(seatAt(passed), seatAt(passed + cache.count()));
      passed += cache.count();
      // With fewer units than processors, Linux knows best which ones are free.
      const bool hasHome = units.count >= all && cache.count() < all;
      seats.resize(inCache.second, {hasHome ? std::optional(cache) : std::nullopt,
                                    {inCache, inNode, {0, units.count}}});
    }
  }
  return seats;
}

} // namespace weft::cpu
