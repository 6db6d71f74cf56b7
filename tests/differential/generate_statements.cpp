// Statements that compute, store and synchronise.

#include "generator.h"

#include <algorithm>
#include <utility>

namespace differential {

Generator::Symbol Generator::addVariable(const std::string &prefix, const Type &type,
                                         Symbol symbol) {
  symbol.id = int(program_.variables.size());
  if (symbol.root < 0 && !type.isPointer) symbol.root = symbol.id;
  program_.variables.push_back({prefix + "_" + std::to_string(symbol.id), type});
  frame_.scope.push_back(symbol);
  return symbol;
}

Node Generator::declare(Nodes &out, const std::string &prefix, const Type &type, Nodes initial,
                        Symbol symbol) {
  const int id = addVariable(prefix, type, symbol).id;
  out.push_back(statement(Op::Declare, std::move(initial), id));
  return use(id);
}

/// The initialiser of an array or struct, with its inner braces left out.
Generator::Nodes Generator::initialValues(const Type &type) {
  Nodes values;
  const bool constants = random_.percent(40);
  const auto add = [&](const Type &part) {
    for (int i = 0; i < std::max(part.length, 1); ++i)
      values.push_back(constants || random_.percent(40) ? literal(part.element())
                                                        : expression(part.element(), false, 0));
  };
  if (type.isRecord)
    std::ranges::for_each(program_.fields, add);
  else
    add(type);
  if (random_.percent(30)) values.resize(1 + random_.below(values.size()));
  return values;
}

/// Makes the result depend on all the bits of a value, and on having come this way.
Node Generator::mix(Node value) {
  const auto [scalar, width] = std::pair(value.type.scalar, value.type.width);
  if (isFloat(scalar))
    value = make(Op::Reinterpret, {integerOf(bitsOf(scalar), false), width}, {value});
  if (bitsOf(scalar) == 64 && random_.percent(70))
    value = binary(Op::Xor, {value, binary(Op::ShiftRight, value, 32)});
  Node word = adapt(value, uintType);
  for (int lane = 1; lane < std::min(width, 3); ++lane)
    word = binary(Op::Add, {word, adapt(value, uintType)});
  const Node hash = use(frame_.hash);
  return assign({hash, binary(Op::Add, {binary(Op::Multiply, hash, 31), word})});
}

void Generator::addDeclaration(Nodes &out) {
  Type type = usesRecord_ && random_.percent(20) ? recordType : anyType();
  if (random_.percent(22)) {
    type = type.array(type.isRecord || type.width > 1 ? random_.between(2, 4)
                                                      : random_.pick({2, 4, 5, 8, 13}));
    declare(out, "array", type, initialValues(type), {.writable = true, .extent = type.length});
  } else if (type.isRecord) {
    declare(out, "s", type, initialValues(type), {.writable = true});
  } else {
    const bool uniform = random_.percent(25);
    const Node value = expression(type, uniform || random_.percent(25), 2);
    declare(out, uniform ? "u" : "v", type, {value}, {.writable = true, .uniform = uniform});
  }
}

void Generator::addPointer(Nodes &out) {
  const auto isRows = [](const Symbol &symbol) {
    return symbol.role == Role::Owned && symbol.layout == Layout::Rows;
  };
  const auto first = find([&](const Symbol &symbol) {
    return isRows(symbol) || (symbol.role == Role::Plain && symbol.extent >= pointerExtent);
  });
  if (!first) return;
  const Type type = typeOf(*first).pointer();
  if (isRows(*first)) {
    const Node start = binary(Op::Multiply, use(frame_.id), first->slots);
    declare(out, "row", type, {address(use(first->id), start, first->extent)},
            {.writable = true, .extent = first->slots, .root = first->root});
    return;
  }
  const auto into = [&](const Symbol &symbol) {
    return address(use(symbol.id), index(symbol.extent, false, 1), symbol.extent, pointerExtent);
  };
  Node value = into(*first);
  if (random_.percent(60)) {
    const auto second = find([&](const Symbol &symbol) {
      return symbol.role == Role::Plain && symbol.extent >= pointerExtent &&
             symbol.writable == first->writable && typeOf(symbol).pointer() == type;
    });
    value = make(Op::Select, type, {condition(random_.percent(30), 0), value, into(*second)});
  }
  declare(out, "p", type, {value}, {.writable = first->writable, .extent = pointerExtent});
}

void Generator::addStore(Nodes &out, const Symbol &symbol) {
  const Type type = typeOf(symbol);
  const bool uniform = symbol.uniform && symbol.role == Role::Plain;
  if (const int width = random_.pick({2, 3, 4, 8}); symbol.role == Role::Plain &&
                                                    symbol.extent >= width && type.width == 1 &&
                                                    !type.isRecord && random_.percent(25)) {
    const Node start = index(symbol.extent, false, 0);
    out.push_back(statement(Op::VectorStore, {address(use(symbol.id), start, symbol.extent, width),
                                              expression({type.scalar, width}, false, 1)}));
    return;
  }

  Place place = type.isIndexed() ? elementOf(symbol, false, 1) : Place{use(symbol.id)};
  std::optional<Node> value;
  if (place.node.type.isRecord && random_.percent(40)) {
    const auto source = find([&](const Symbol &candidate) {
      return typeOf(candidate).isRecord && candidate.role == Role::Plain &&
             (!uniform || candidate.uniform) && candidate.id != symbol.id;
    });
    if (source)
      value = source->extent
                  ? element(use(source->id), index(source->extent, uniform, 1), source->extent)
                  : use(source->id);
  }
  if (!value) {
    Node &node = place.node = numberIn(place.node, uniform, 1);
    if (node.type.width > 1 && random_.percent(35)) {
      const int lane = random_.below(node.type.width), other = (lane + 1) % node.type.width;
      node =
          make(Op::Swizzle, {node.type.scalar, random_.between(1, 2)}, {node}, lane | other << 4);
    }
    value = expression(node.type, uniform || random_.percent(15), 2);
    if (random_.percent(40)) value = binary(Op::Add, {node, *value});
  }
  const Node store = assign({place.node, *value});
  out.push_back(place.guard ? when(*place.guard, {store}) : store);
}

void Generator::addAssignment(Nodes &out) {
  const auto symbol = find([&](const Symbol &candidate) {
    if (candidate.role == Role::Exchanged) return candidate.id == frame_.exchanging;
    return candidate.writable && (!candidate.uniform || !frame_.divergent || !frame_.hasBarriers);
  });
  if (symbol) addStore(out, *symbol);
}

/// Reads an element and then overwrites it, both under one condition.
void Generator::addReplacement(Nodes &out) {
  const auto symbol = find(
      [](const Symbol &candidate) { return candidate.role == Role::Owned && candidate.writable; });
  if (!symbol) return addAssignment(out);
  const Place place = ownElement(*symbol);
  const Node number = numberIn(place.node, false, 0), value = expression(number.type, false, 1);
  Node test = condition(false, 0);
  if (place.guard) test = binary(Op::LogicalAnd, {*place.guard, test});
  const Node old = declare(out, "old", number.type, {literal(number.type)}, {.writable = true});
  out.push_back(when(test, {assign({old, number}), assign({number, value})}));
  out.push_back(mix(old));
}

void Generator::addAtomic(Nodes &out) {
  if (tickets_ >= 0 && !frame_.result && random_.percent(50))
    return out.push_back(statement(Op::Ticket, {use(tickets_)}));
  const auto symbol = find([&](const Symbol &candidate) {
    const Type type = typeOf(candidate).element();
    return candidate.role == Role::Counters ||
           (candidate.role == Role::Owned && candidate.writable &&
            (type == intType || type == uintType) && random_.percent(30));
  });
  if (!symbol) return addAssignment(out);
  const Type type = typeOf(*symbol);
  // Sums of small whole numbers are exact in any order.
  const Node operand =
      random_.percent(30) ? constant(type.element(), 1)
      : isFloat(type.scalar)
          ? cast(type.scalar, binary(Op::And, expression(uintType, random_.percent(25), 1), 15))
          : expression(type.element(), random_.percent(25), 1);
  if (symbol->role == Role::Counters) {
    const Node where = index(symbol->extent, random_.percent(30), 1);
    const bool retries =
        symbol->atomic == Op::Add && type.element() == uintType && random_.percent(60);
    return out.push_back(statement(retries ? Op::RetriedSum : Op::Atomic,
                                   {address(use(symbol->id), where, symbol->extent), operand},
                                   retries ? random_.below(3) : int(symbol->atomic)));
  }
  // On an element of its own, a work-item may use the old value.
  const Place place = ownElement(*symbol);
  const Node old =
      declare(out, "old", type.element(), {literal(type.element())}, {.writable = true});
  const Node atomic = statement(Op::Atomic, {make(Op::Address, type, {place.node}), operand, old},
                                int(random_.pick({Op::Add, Op::Xor, Op::Min})));
  out.push_back(place.guard ? when(*place.guard, {atomic}) : atomic);
  out.push_back(mix(old));
}

void Generator::addCall(Nodes &out) {
  std::vector<Callee> usable;
  std::ranges::copy_if(callees_, std::back_inserter(usable), [&](const Callee &callee) {
    return !(frame_.divergent && program_.functions[callee.function].hasBarriers) &&
           std::ranges::all_of(callee.arguments, [&](const Symbol &argument) {
             return argument.id != frame_.exchanging &&
                    std::ranges::count(frame_.scope, argument.id, &Symbol::id);
           });
  });
  if (usable.empty() || random_.percent(40)) {
    usable = {addFunction()};
    callees_.push_back(usable[0]);
  }
  const Callee callee = random_.pick(usable);
  const Function &function = program_.functions[callee.function];
  Nodes children(1);
  for (size_t i = 0; i < callee.arguments.size(); ++i) {
    const Symbol &argument = callee.arguments[i];
    const Type type = program_.variables[function.parameters[i]].type;
    Node value = use(argument.id);
    if (type.isPointer && !value.type.isIndexed())
      value = make(Op::Address, type, {value});
    else if (type.isNumber() && random_.percent(50))
      value = expression(type, argument.uniform, 1);
    children.push_back(value);
  }
  children[0] = declare(out, "r", function.result, {literal(function.result)}, {.writable = true});
  out.push_back(statement(Op::Call, children, callee.function));
  out.push_back(mix(children[0]));
}

Node Generator::barrier(Space space) {
  return statement(Op::Barrier, {}, space == Space::Global || random_.percent(30));
}

/// Changes an array that the group shares.
void Generator::addExchange(Nodes &out) {
  const auto symbol = find([](const Symbol &symbol) { return symbol.role == Role::Exchanged; });
  if (!symbol) return out.push_back(barrier(Space::Local));
  const Type type = typeOf(*symbol);
  out.push_back(barrier(type.space));

  if (!type.isRecord && random_.percent(10)) {
    addOwnUpdate(out, *symbol);
  } else if (!type.isRecord && random_.percent(20)) { // a tree reduction
    const Node lid = cast(Scalar::UInt, use(frame_.localId)), array = use(symbol->id);
    const Node half = declare(out, "stride", uintType,
                              {constant(uintType, random_.pick({4, 8, 32}))}, {.uniform = true});
    const Node other = binary(Op::Add, {lid, half}), own = element(array, lid, symbol->extent);
    const Node active = binary(
        Op::LogicalAnd, {binary(Op::Less, {lid, half}), binary(Op::Less, other, symbol->extent)});
    const Node sum = binary(Op::Add, {own, element(array, other, symbol->extent)});
    out.push_back(statement(
        Op::For, {binary(Op::Greater, half, 0),
                  statement(Op::Block, {when(active, {assign({own, sum})}), barrier(type.space)}),
                  assign({half, binary(Op::ShiftRight, half, 1)})}));
  } else {
    // No jump may skip the second barrier.
    const std::vector<Exit> exits = std::exchange(frame_.exits, {});
    frame_.exchanging = symbol->id;
    out.push_back(block(true, [&](Nodes &inside) {
      addStore(inside, *symbol);
      if (random_.percent(40)) addStatement(inside);
    }));
    frame_.exchanging = -1;
    frame_.exits = exits;
    out.push_back(barrier(type.space));
  }
  const Place place = elementOf(*symbol, false, 1);
  out.push_back(mix(numberIn(place.node, false, 0)));
}

/// One work-item reads an element and later overwrites it. What it read is used after a barrier.
void Generator::addOwnUpdate(Nodes &out, const Symbol &symbol) {
  const Node cell =
      element(use(symbol.id), constant(intType, random_.below(symbol.extent)), symbol.extent);
  const Node isOwner = binary(Op::Equal, use(frame_.localId), random_.below(3));
  const Node old = declare(out, "old", cell.type, {literal(cell.type)}, {.writable = true});
  out.push_back(when(isOwner, {assign({old, cell})}));
  if (!frame_.result) out.push_back(storeResult());
  out.push_back(when(isOwner, {assign({cell, literal(cell.type)})}));
  out.push_back(barrier(typeOf(symbol).space));
  out.push_back(mix(old));
}

void Generator::addCounterCheck(Nodes &out) {
  for (const Symbol &symbol : std::vector(frame_.scope)) {
    if (symbol.role != Role::Counters || typeOf(symbol).space != Space::Local) continue;
    out.push_back(barrier(Space::Local));
    out.push_back(mix(element(use(symbol.id), use(frame_.localId), symbol.extent)));
    out.push_back(barrier(Space::Local));
  }
}

} // namespace differential
