#include "collectives.h"

#include "arithmetic.h"
#include "flow.h"

#include <algorithm>
#include <cmath>

namespace differential {
namespace {

using Team = std::span<const std::optional<Contribution>>;

uint64_t identityOf(Op op, Scalar scalar) {
  if (isFloat(scalar))
    return fromDouble(scalar, op == Op::Min ? INFINITY : op == Op::Max ? -INFINITY : 0);
  const uint64_t lowest = isSigned(scalar) ? uint64_t{1} << (bitsOf(scalar) - 1) : 0;
  switch (op) {
  case Op::Multiply: return 1;
  case Op::And: return normalise(scalar, ~uint64_t{0});
  case Op::Min: return normalise(scalar, ~lowest);
  case Op::Max: return normalise(scalar, lowest);
  default: return 0;
  }
}

uint64_t fold(Op op, Scalar scalar, Team team) {
  uint64_t result = identityOf(op, scalar);
  bool wraps = false;
  for (const auto &member : team)
    if (member) result = compute(op, scalar, result, member->operand, 0, wraps);
  return result;
}

uint64_t resultOf(const Collective &function, Scalar scalar, Team team, size_t own) {
  const auto &first = *std::ranges::find_if(team, &std::optional<Contribution>::has_value);
  const auto votes = [](bool vote) {
    return [vote](const auto &member) { return member && (member->operand != 0) == vote; };
  };
  switch (function.kind) {
  case Collective::Reduce: return fold(function.op, scalar, team);
  case Collective::InclusiveScan: return fold(function.op, scalar, team.first(own + 1));
  case Collective::ExclusiveScan: return fold(function.op, scalar, team.first(own));
  case Collective::ClusteredReduce: {
    const Team rest = team.subspan(own - own % Collective::clusterSize);
    return fold(function.op, scalar, rest.first(std::min(rest.size(), Collective::clusterSize)));
  }
  case Collective::Broadcast:
    if (team[own]->lane != first->lane) throw Invalid("a broadcast from several work-items");
    [[fallthrough]];
  case Collective::Shuffle:
    if (team[own]->lane >= team.size() || !team[team[own]->lane])
      throw Invalid("a value from a work-item that takes no part");
    return team[team[own]->lane]->operand;
  case Collective::BroadcastFirst: return first->operand;
  case Collective::Any: return std::ranges::any_of(team, votes(true));
  case Collective::All: return std::ranges::none_of(team, votes(false));
  case Collective::Elect: return &team[own] == &first;
  case Collective::Ballot: {
    uint32_t lanes = 0;
    for (size_t lane = 0; lane < std::min<size_t>(team.size(), 32); ++lane)
      lanes |= uint32_t{votes(true)(team[lane])} << lane;
    return normalise(scalar, lanes);
  }
  case Collective::Barrier: return team[own]->operand;
  }
  throw std::logic_error("not a collective function");
}

} // namespace

std::vector<uint64_t> computeCollective(const Collective &function, Scalar scalar, Team team) {
  const size_t absent = std::ranges::count(team, false, &std::optional<Contribution>::has_value);
  if (function.team != Collective::PartOfSubGroup && absent != 0 && absent != team.size())
    throw Invalid("a collective function that some work-items miss");
  std::vector<uint64_t> results(team.size());
  for (size_t own = 0; own < team.size(); ++own)
    if (team[own]) results[own] = resultOf(function, scalar, team, own);
  return results;
}

} // namespace differential
