// Control flow.

#include "generator.h"

#include <algorithm>
#include <utility>

namespace differential {

Node Generator::block(bool divergent, const std::function<void(Nodes &)> &write) {
  const size_t symbols = frame_.scope.size();
  const bool wasDivergent = frame_.divergent;
  frame_.divergent |= divergent;
  ++depth_;
  Node node;
  write(node.children);
  --depth_;
  frame_.divergent = wasDivergent;
  frame_.scope.resize(symbols);
  return node;
}

Node Generator::body(bool divergent) {
  return block(divergent, [&](Nodes &out) {
    for (int count = random_.between(1, 3); count > 0; --count) addStatement(out);
  });
}

void Generator::addStatement(Nodes &out) {
  const bool nests = --budget_ > 0 && depth_ < 4, loops = nests && loopDepth_ < 3;
  const bool inKernel = !frame_.result;
  const struct {
    int weight;
    void (Generator::*add)(Nodes &);
  } choices[] = {
      {24, &Generator::addAssignment},
      {7, &Generator::addDeclaration},
      {4, &Generator::addPointer},
      {3, &Generator::addReplacement},
      {6, &Generator::addAtomic},
      {loopDepth_ ? 14 : 3, &Generator::addJump},
      {frame_.divergent ? 0 : 16, &Generator::addExchange},
      {nests ? 16 : 0, &Generator::addIf},
      {nests ? 4 : 0, &Generator::addSwitch},
      {nests ? (keepsCalls_ ? 24 : 4) : 0, &Generator::addCall},
      {loops ? 14 : 0, &Generator::addLoop},
      {loops ? 2 : 0, &Generator::addIrreducibleLoop},
      {loops ? 1 : 0, &Generator::addChains},
      {loops ? 3 : 0, &Generator::addGuardedLoop},
      {nests ? 2 : 0, &Generator::addColumnLoop},
      {loopDepth_ > 1          ? 0
       : row_ >= 0 && inKernel ? 14
                               : 1,
       &Generator::addRecurrence},
      {2, &Generator::addPunning},
      {program_.isVersion3 ? 3 : 0, &Generator::addGenericPointer},
      {inKernel && !images_.empty() ? 24 : 0, &Generator::addImageAccess},
      {inKernel && lock_ && loopDepth_ < 2 ? 20 : 0, &Generator::addCriticalSection},
      {program_.subGroupSize && !frame_.divergent ? 40 : 0, &Generator::addCollective},
      {program_.subGroupSize && !frame_.divergent && loops ? (lock_ ? 20 : 6) : 0,
       &Generator::addRounds},
  };
  int total = 0;
  for (const auto &choice : choices) total += choice.weight;
  if (!frame_.divergent && random_.percent(8)) out.push_back(barrier(Space::Local));
  if (random_.percent(25)) out.push_back(mix(expression(anyType(), false, 1)));
  if (inKernel && random_.below(400) == 0) addUnreached(out);
  if (paddings_ && inKernel && random_.percent(15 + 20 * depth_)) addPadding(out);
  int drawn = random_.below(total);
  for (const auto &choice : choices) {
    drawn -= choice.weight;
    if (drawn < 0) return (this->*choice.add)(out);
  }
}

void Generator::addIf(Nodes &out) {
  const bool uniform = random_.percent(frame_.divergent ? 30 : 50);
  out.push_back(statement(Op::If, {condition(uniform, 2), body(!uniform),
                                   random_.percent(45) ? body(!uniform) : Node{}}));
}

void Generator::addSwitch(Nodes &out) {
  const bool uniform = random_.percent(45), divergent = !uniform || random_.percent(20);
  const int range = random_.between(3, 6), first = random_.below(range);
  Nodes children{binary(Op::Remainder, expression(uintType, uniform, 1), range)};
  const int count = random_.between(2, std::min(range, 4)), otherwise = random_.below(count + 2);
  frame_.exits.push_back({Op::Switch, frame_.divergent || divergent});
  for (int i = 0; i < count; ++i) {
    const Node inside = block(divergent, [&](Nodes &statements) {
      if (random_.percent(90)) addStatement(statements);
      if (random_.percent(70)) statements.push_back(statement(Op::Break));
    });
    children.push_back(statement(Op::Case, {inside}, i == otherwise ? -1 : (first + i) % range));
  }
  frame_.exits.pop_back();
  out.push_back(statement(Op::Switch, children));
}

void Generator::addLoop(Nodes &out) {
  // A loop with uniform bounds may still be left by some work-items early.
  const bool uniform = random_.percent(60);
  const bool divergent = frame_.divergent || !uniform || random_.percent(25);
  const int limit = loopDepth_ ? 3 : 7;
  const Type type = random_.percent(70) ? intType : Type{Scalar(random_.below(8))};
  const auto bound = [&](bool same) {
    if (same && random_.percent(35)) return constant(type, random_.between(1, limit));
    const Node value = random_.percent(60) ? smallInteger(same) : read(uintType, same, 1);
    return cast(type.scalar, binary(Op::And, value, limit));
  };

  enum { Up, Down, Halving, Striding, Repeat, While };
  int form = random_.pick({Up, Up, Up, Up, Down, Halving, Striding, Repeat, While});
  if (form == Striding && (uniform || type != intType)) form = Up;
  const Node start = form == Down || form == Halving     ? bound(uniform)
                     : form == Striding                  ? cast(Scalar::Int, use(frame_.id))
                     : form == Up && random_.percent(25) ? bound(uniform)
                                                         : constant(type, 0);
  Node end = bound(uniform);
  const Node i = declare(out, "i", type, {start}, {.uniform = true});
  const size_t counter = frame_.scope.size() - 1;
  frame_.indices.push_back(i);

  Node test = binary(Op::Less, {i, end}), next = binary(Op::Add, i, random_.pick({1, 1, 1, 2}));
  if (form == Down || form == Halving) {
    test = binary(Op::Greater, i, 0);
    next = binary(form == Down ? Op::Subtract : Op::ShiftRight, i, 1);
  } else if (form == Striding) {
    Node stride = workItem(Query::GlobalSize, 0);
    for (int axis = 1; axis < program_.dimensions; ++axis)
      stride = binary(Op::Multiply, {stride, workItem(Query::GlobalSize, axis)});
    test = binary(Op::Less, i, maxItems_ * 2 + random_.below(9));
    next = binary(Op::Add, {i, stride});
  } else if (form != Up && random_.percent(70)) {
    test = binary(Op::LogicalAnd, {binary(Op::Less, i, limit), condition(uniform, 1)});
  }

  // Pointer induction.
  std::optional<Node> advance;
  const auto array =
      find([](const Symbol &symbol) { return symbol.role == Role::Plain && symbol.extent >= 32; });
  if (array && form != Striding && random_.percent(20)) {
    const int step = random_.between(1, 3), reach = 8 * step + pointerExtent;
    const Node first = index(array->extent, false, 0);
    const Node pointer = declare(out, "p", typeOf(*array).pointer(),
                                 {address(use(array->id), first, array->extent, reach)},
                                 {.extent = pointerExtent, .root = array->root});
    advance = assign({pointer, address(pointer, constant(intType, step), pointerExtent)});
  }

  const int label = ++labels_;
  frame_.exits.push_back({Op::Goto, divergent, label});
  frame_.exits.push_back({Op::For, divergent});
  ++loopDepth_;
  Node inside = body(divergent);
  --loopDepth_;
  frame_.exits.resize(frame_.exits.size() - 2);

  Nodes &statements = inside.children;
  if (advance) {
    const Node value = element(advance->children[0], constant(intType, 0), 1);
    statements.insert(statements.begin(), {mix(numberIn(value, false, 0)), *advance});
  }
  if (form >= Repeat) {
    statements.insert(statements.begin(), assign({i, next}));
    out.push_back(statement(form == Repeat ? Op::DoWhile : Op::For, {test, inside}));
  } else {
    out.push_back(statement(Op::For, {test, inside, assign({i, next})}));
  }
  out.push_back(statement(Op::Label, {}, label));
  frame_.scope[counter].uniform = !divergent;
  if (random_.percent(40)) out.push_back(mix(i));
}

/// `for (i = id; i < end; i += size)` over an input, perhaps under a condition. The size may be an
/// argument, and the loop then walks down a column if it starts at 0.
void Generator::addGridStrideLoop(Nodes &out) {
  const auto input = find([&](const Symbol &symbol) {
    return !symbol.writable && symbol.role == Role::Plain && symbol.extent >= maxItems_ &&
           typeOf(symbol).space == Space::Global;
  });
  const Scalar scalar = random_.pick({Scalar::Int, Scalar::UInt, Scalar::ULong, Scalar::ULong});
  const auto widthOf = [](const Launch &launch) { return int(launch.global[0]); };
  const Node size =
      random_.percent(40) ? addNumber("pitch", widthOf)
      : usesGroups_ && !hasEdges_ && random_.percent(40)
          ? binary(Op::Multiply, {workItem(Query::GroupCount, 0), workItem(Query::LocalSize, 0)})
          : workItem(Query::GlobalSize, 0);
  const Node walk = block(true, [&](Nodes &statements) {
    // If it starts at 0, all work-items take the same number of turns.
    const bool sameTurns = random_.percent(25);
    const Node id = cast(scalar, use(frame_.id)), zero = constant({scalar}, 0);
    const Node i = declare(statements, "i", {scalar}, {sameTurns ? zero : id}, {});
    const Node place = sameTurns ? binary(Op::Add, {i, id}) : i;
    frame_.exits.push_back({Op::For, true});
    ++loopDepth_;
    const Node inside = block(true, [&](Nodes &turn) {
      turn.push_back(mix(numberIn(element(use(input->id), place, input->extent), false, 0)));
      if (random_.percent(50)) addStatement(turn);
    });
    --loopDepth_;
    frame_.exits.pop_back();
    const Node end = random_.percent(50) ? frame_.indices[0] : constant(intType, input->extent);
    statements.push_back(statement(
        Op::For, {binary(Op::Less, {i, end}), inside, assign({i, binary(Op::Add, {i, size})})}));
  });
  out.push_back(random_.percent(30) ? when(condition(random_.percent(50), 0), walk.children)
                                    : walk);
}

/// Labels that jump to each other at random, too tangled to be given loops.
void Generator::addStateMachine(Nodes &out) {
  const int states = random_.between(20, 40), first = labels_ + 1;
  labels_ += states;
  const Node steps = declare(out, "steps", intType, {constant(intType, 0)}, {});
  for (int label = first; label < first + states; ++label) {
    out.push_back(statement(Op::Label, {}, label));
    out.push_back(assign({steps, binary(Op::Add, steps, 1)}));
    out.push_back(mix(binary(Op::Add, steps, label)));
    out.push_back(when(binary(Op::LogicalAnd, {binary(Op::Less, steps, 30), condition(false, 0)}),
                       {statement(Op::Goto, {}, first + random_.between(0, states - 1))}));
  }
}

/// A loop of two blocks, either of which may come first. The second may repeat itself.
void Generator::addIrreducibleLoop(Nodes &out) {
  if (random_.percent(10)) return addStateMachine(out);
  const bool uniform = random_.percent(50);
  const int first = ++labels_, second = ++labels_;
  const auto jumpIf = [&](const Node &test, int label) {
    out.push_back(when(test, {statement(Op::Goto, {}, label)}));
  };
  const Node laps = declare(out, "laps", intType, {constant(intType, 0)}, {.uniform = uniform});
  ++loopDepth_;
  jumpIf(condition(uniform, 1), second);
  out.push_back(statement(Op::Label, {}, first));
  frame_.exits.push_back({Op::Goto, frame_.divergent || !uniform, second});
  out.push_back(body(!uniform));
  frame_.exits.pop_back();
  out.push_back(statement(Op::Label, {}, second));
  out.push_back(body(!uniform));
  out.push_back(assign({laps, binary(Op::Add, laps, 1)}));
  if (random_.percent(40)) jumpIf(binary(Op::Equal, laps, 1), second);
  jumpIf(binary(Op::LogicalAnd, {binary(Op::Less, laps, 3), condition(uniform, 1)}), first);
  --loopDepth_;
}

/// More independent sums than there are registers, in a loop or written out.
void Generator::addChains(Nodes &out) {
  const Type type{Scalar::ULong};
  Nodes sums, steps;
  for (int count = random_.between(9, 12); count > 0; --count)
    sums.push_back(declare(out, "sum", type,
                           {binary(Op::Add, cast(type.scalar, use(frame_.hash)), count)}, {}));
  for (const Node &sum : sums) {
    const Node input =
        random_.percent(80) ? cast(type.scalar, read(uintType, true, 0)) : random_.pick(sums);
    const Node stirred = binary(Op::Xor, {sum, binary(Op::ShiftRight, sum, 3)});
    steps.push_back(assign({sum, binary(Op::Add, {stirred, input})}));
  }
  if (random_.percent(60)) {
    const Node i = declare(out, "i", uintType, {constant(uintType, 0)}, {});
    const Node end = binary(Op::And, read(uintType, true, 0), 3);
    out.push_back(statement(Op::For, {binary(Op::Less, {i, end}), statement(Op::Block, steps),
                                      assign({i, binary(Op::Add, i, 1)})}));
  } else {
    for (int round = 0; round < 3; ++round) out.insert(out.end(), steps.begin(), steps.end());
  }
  for (const Node &sum : sums) out.push_back(mix(sum));
}

/// Hundreds of branches, which a few work-items run. Several such runs make a kernel huge, and it
/// is then cut into pieces wherever they stand.
void Generator::addPadding(Nodes &out) {
  --paddings_;
  if (random_.percent(30)) return addLongSwitch(out);
  const Node hash = use(frame_.hash);
  Nodes links{mix(use(frame_.id))};
  for (int link = 0; link < 180; ++link) {
    links.push_back(when(binary(Op::Less, {hash, constant(uintType, random_.below(1 << 30))}),
                         {storeResult()}));
    links.push_back(assign({hash, binary(Op::Multiply, hash, 2 * link + 3)}));
  }
  const Node chooser = random_.percent(30) ? frame_.indices[1] : use(frame_.id); // `k` is uniform
  if (random_.percent(30)) {
    Nodes loop;
    const Node lap = declare(loop, "lap", intType, {constant(intType, 0)}, {});
    frame_.scope.pop_back();
    const Node laps = binary(Op::And, random_.percent(70) ? frame_.indices[0] : use(frame_.id), 1);
    loop.push_back(
        statement(Op::For, {binary(Op::LessEqual, {lap, laps}), statement(Op::Block, links),
                            assign({lap, binary(Op::Add, lap, 1)})}));
    links = std::move(loop);
  }
  out.push_back(
      when(binary(Op::Equal, binary(Op::Remainder, chooser, 5), random_.below(5)), links));
}

/// Most of its cases leave most variables as they were.
void Generator::addLongSwitch(Nodes &out) {
  const Node hash = use(frame_.hash);
  Nodes children{binary(Op::Remainder, random_.percent(20) ? frame_.indices[1] : hash, 190)};
  for (int number = 0; number < 180; ++number) {
    const Node inside = block(true, [&](Nodes &statements) {
      if (random_.percent(10)) addAssignment(statements);
      if (random_.percent(30)) statements.push_back(mix(constant(uintType, number)));
      if (random_.percent(20))
        statements.push_back(when(binary(Op::Less, hash, 1 << 30), {statement(Op::Break)}));
      statements.push_back(storeResult());
      if (random_.percent(95)) statements.push_back(statement(Op::Break));
    });
    children.push_back(statement(Op::Case, {inside}, number));
  }
  out.push_back(mix(use(frame_.id)));
  out.push_back(statement(Op::Switch, children));
}

/// Code that changes how a kernel is compiled by being there. `k` is always positive.
void Generator::addUnreached(Nodes &out) {
  out.push_back(when(binary(Op::Less, frame_.indices[1], 0),
                     {statement(Op::Unreached, {use(frame_.hash)}, random_.below(3))}));
}

/// The last statement of a function.
Node Generator::storeResult() {
  const Node hash = use(frame_.hash);
  if (!frame_.result) return assign({element(use(result_), use(frame_.id), maxItems_), hash});
  const Type type = *frame_.result;
  return statement(Op::Return, {binary(Op::Add, {adapt(hash, type), expression(type, false, 1)})});
}

void Generator::addJump(Nodes &out) {
  struct Jump {
    Node node;
    bool divergent;
  };
  std::vector<Jump> jumps;
  bool canBreak = true, canContinue = true;
  for (size_t i = frame_.exits.size(); i-- > 0;) {
    const Exit &exit = frame_.exits[i];
    const auto offer = [&](Op op, int weight) {
      if (exit.divergent || !frame_.divergent)
        jumps.insert(jumps.end(), weight, {statement(op, {}, exit.label), exit.divergent});
    };
    if (exit.op == Op::Goto || exit.op == Op::Return)
      offer(exit.op, 1);
    else if (std::exchange(canBreak, false))
      offer(Op::Break, 3);
    if (exit.op == Op::For && std::exchange(canContinue, false)) offer(Op::Continue, 2);
  }
  if (jumps.empty()) return addAssignment(out);

  const Jump jump = random_.pick(jumps);
  const bool uniform = !jump.divergent || random_.percent(20);
  Node test = condition(uniform, 1);
  if (jump.node.op == Op::Return) test = binary(Op::LogicalAnd, {test, condition(uniform, 0)});
  const Node inside = block(!uniform, [&](Nodes &statements) {
    if (random_.percent(35)) addAssignment(statements);
    if (jump.node.op == Op::Return) statements.push_back(storeResult());
    if (jump.node.op != Op::Return || !frame_.result) statements.push_back(jump.node);
  });
  out.push_back(statement(Op::If, {test, inside, Node{}}));
}

} // namespace differential
