// Work-items that act together: locks, and sub-group and work-group functions.

#include "generator.h"

#include <utility>

namespace differential {

/// One lock for the range, or one in local memory for each group. It protects a counter and a sum.
void Generator::addLock(Nodes &out) {
  const bool isLocal = frame_.hasBarriers && random_.percent(35);
  const auto addZeros = [&](const char *name, int count) {
    const int id = addHidden(name, uintType.in(Space::Global).pointer(), count);
    for (Launch &launch : program_.launches) std::ranges::fill(launch.arguments[id], 0);
    return use(id);
  };
  const int extent = isLocal ? 2 * maxGroups_ : 2;
  const Node cells = addZeros("locked", extent);
  program_.variables[cells.value].needsLock = true;
  const Node first =
      isLocal ? binary(Op::Multiply, linear(Query::GroupId, Query::GroupCount, Scalar::UInt), 2)
              : constant(uintType, 0);
  const Node word = isLocal ? declare(out, "lock", uintType.in(Space::Local).array(1), {}, {})
                            : addZeros("lock", 1);
  lock_ = {address(word, constant(intType, 0), 1), element(cells, first, extent),
           element(cells, binary(Op::Add, first, 1), extent), addZeros("redeemed", 1)};
  if (!isLocal) return;
  frame_.scope.pop_back();
  out.push_back(when(binary(Op::Equal, use(frame_.localId), 0),
                     {assign({lock_->word.children[0], constant(uintType, 0)})}));
  out.push_back(barrier(Space::Local));
}

/// Draws a ticket under the lock, and adds its square to a total a little later. Which work-item
/// has which ticket is open, but the total is not.
void Generator::addCriticalSection(Nodes &out) {
  const Lock lock = *std::exchange(lock_, std::nullopt);
  const std::vector<Exit> exits = std::exchange(frame_.exits, {});
  const Node ticket = declare(out, "ticket", uintType, {constant(uintType, 0)}, {});
  frame_.scope.pop_back();

  const Node section = block(true, [&](Nodes &inside) {
    inside.push_back(statement(Op::Take, {lock.word}, random_.below(4)));
    inside.push_back(assign({ticket, lock.counter}));
    if (random_.percent(40)) addStatement(inside);
    inside.push_back(assign({lock.counter, binary(Op::Add, ticket, 1)}));
    if (random_.percent(50))
      inside.push_back(assign({lock.sum, binary(Op::Add, {lock.sum, use(frame_.hash)})}));
    inside.push_back(statement(Op::Release, {lock.word}));
  });
  out.push_back(random_.percent(30) ? when(condition(false, 0), section.children) : section);
  if (!frame_.divergent && random_.percent(60)) out.push_back(barrier(Space::Global));
  if (random_.percent(40)) out.push_back(body(false));
  out.push_back(
      statement(Op::Atomic, {lock.redeemed, binary(Op::Multiply, {ticket, ticket})}, int(Op::Add)));
  frame_.exits = exits;
  lock_ = lock;
}

Collective Generator::chooseCollective() {
  using enum Collective::Kind;
  Collective function{.team = Collective::Team(random_.below(3))};
  std::vector<Collective::Kind> kinds{Reduce, Reduce, InclusiveScan, ExclusiveScan, Any, All};
  if (function.team == Collective::PartOfSubGroup)
    kinds.insert(kinds.end(), {ClusteredReduce, BroadcastFirst, Ballot, Elect});
  else if (function.team == Collective::SubGroup)
    kinds.insert(kinds.end(), {Broadcast, Shuffle, Shuffle, Shuffle, Barrier});
  else if (program_.dimensions == 1)
    kinds.push_back(Broadcast);
  function.kind = random_.pick(kinds);
  function.op = function.team == Collective::PartOfSubGroup && random_.percent(50)
                    ? random_.pick({Op::Multiply, Op::And, Op::Or, Op::Xor})
                    : random_.pick({Op::Add, Op::Add, Op::Min, Op::Max});
  if (function.team != Collective::WorkGroup && random_.percent(25))
    function.form = Collective::Repeated;
  else if (function.team == Collective::PartOfSubGroup && random_.percent(25))
    function.form = Collective::ByKey;
  program_.hasKeyedLoop |= function.form == Collective::ByKey;
  return function;
}

/// The whole group gets here, and the statement's own condition chooses who takes part.
void Generator::addCollective(Nodes &out) {
  const Collective function = chooseCollective();
  const bool forGroup = function.team == Collective::WorkGroup;
  const bool takesReals = function.op == Op::Add || function.op >= Op::Min;
  const Type type{function.kind >= Collective::Any ? Scalar::Int
                  : takesReals && random_.percent(25)
                      ? random_.pick({Scalar::Float, Scalar::Double})
                  : forGroup ? Scalar(random_.between(4, 7))
                             : Scalar(random_.below(8))};

  // Sums of small whole numbers are exact in any order.
  Node operand = function.kind >= Collective::Any ? condition(random_.percent(20), 1)
                 : isFloat(type.scalar)
                     ? cast(type.scalar, binary(Op::And, expression(uintType, false, 1), 63))
                     : expression(type, random_.percent(10), 1);
  operand = cast(type.scalar, operand);
  const Node result = declare(out, "shared", type, {literal(type)}, {.writable = true});
  const bool loops = function.form != Collective::Once;
  if (loops && !isFloat(type.scalar)) operand = binary(Op::Xor, {operand, result});

  Node rounds = constant(uintType, 1);
  if (!forGroup && (loops || random_.percent(60))) {
    const Node chooser = function.team == Collective::SubGroup
                             ? cast(Scalar::UInt, workItem(Query::SubGroupId, 0))
                             : expression(uintType, false, 1);
    rounds = binary(Op::And, binary(Op::Add, chooser, 1), loops ? 3 : 1);
  }
  const Node size = workItem(forGroup ? Query::LocalSize : Query::SubGroupSize, 0);
  const bool sameLane = function.kind == Collective::Broadcast || random_.percent(20);
  const Node lane =
      binary(Op::Remainder, {cast(Scalar::UInt, index(maxGroupSize_, sameLane, 0)), size});
  out.push_back(
      statement(Op::Collective, {result, operand, rounds, lane}, std::bit_cast<int64_t>(function)));
  out.push_back(mix(result));

  // It may then steer barriers.
  if (forGroup && function.kind != Collective::InclusiveScan &&
      function.kind != Collective::ExclusiveScan)
    std::ranges::find(frame_.scope, result.value, &Symbol::id)->uniform = true;
}

/// A loop around a collective function and either a lock, or a barrier in a branch that the
/// work-items take together only in the first round.
void Generator::addRounds(Nodes &out) {
  out.push_back(block(false, [&](Nodes &statements) {
    const Node lap = declare(statements, "lap", intType, {constant(intType, 0)}, {.uniform = true});
    ++loopDepth_;
    const Node inside = block(false, [&](Nodes &round) {
      const bool collectsFirst = random_.percent(40);
      if (collectsFirst) addCollective(round);
      if (!frame_.result && lock_ && random_.percent(80)) {
        addCriticalSection(round);
      } else {
        const Node isFirst = binary(Op::Equal, lap, 0);
        round.push_back(when(binary(Op::LogicalOr, {isFirst, condition(false, 0)}),
                             {when(isFirst, {barrier(Space::Local)}), mix(lap)}));
      }
      if (!collectsFirst) addCollective(round);
    });
    --loopDepth_;
    statements.push_back(
        statement(Op::For, {binary(Op::LessEqual, {lap, binary(Op::And, smallInteger(true), 3)}),
                            inside, assign({lap, binary(Op::Add, lap, 1)})}));
  }));
}

} // namespace differential
