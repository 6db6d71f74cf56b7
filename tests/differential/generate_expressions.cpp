// Values, conditions and addresses. `uniform` asks for one that is the same throughout a group.

#include "generator.h"

#include <algorithm>

namespace differential {

Type Generator::anyType() { return random_.pick(types_); }

std::optional<Generator::Symbol> Generator::find(const std::function<bool(const Symbol &)> &suits) {
  std::vector<Symbol> found;
  std::ranges::copy_if(frame_.scope, std::back_inserter(found), suits);
  if (found.empty()) return std::nullopt;
  return random_.pick(found);
}

uint64_t Generator::randomBits(Scalar scalar) {
  if (isFloat(scalar)) {
    const int numerator = random_.between(-2000, 2000);
    const double number = numerator / random_.pick({1.0, 8.0, 77.0, 1000.0});
    return fromDouble(scalar, scalar == Scalar::Half ? number / 256 : number);
  }
  const uint64_t sign = uint64_t{1} << (bitsOf(scalar) - 1);
  switch (random_.below(8)) {
  case 0: return normalise(scalar, random_.pick<uint64_t>({0, 1, ~0ULL, sign, sign - 1}));
  case 1:
  case 2: return normalise(scalar, random_.bits());
  case 3: return normalise(scalar, random_.between(-300, 300));
  default: return random_.below(17);
  }
}

Node Generator::literal(const Type &type) {
  return make(Op::Constant, type, {}, int64_t(randomBits(type.scalar)));
}

Node Generator::swizzle(const Node &vector, int width) {
  uint64_t lanes = 0;
  for (int lane = 0; lane < width; ++lane)
    lanes |= uint64_t(random_.below(vector.type.width)) << 4 * lane;
  return make(Op::Swizzle, {vector.type.scalar, width}, {vector}, int64_t(lanes));
}

/// Turns any number into one of the given type.
Node Generator::adapt(Node node, const Type &type) {
  const Type from = node.type;
  if (from == type) return node;
  if (from.width != 3 && type.width != 3 && !isFloat(type.scalar) &&
      program_.sizeOf(from) == program_.sizeOf(type) && random_.percent(50))
    return make(Op::Reinterpret, type, {node});
  if (from.width == type.width) return cast(type.scalar, node);
  if (from.width == 1) return make(Op::Vector, type, {cast(type.scalar, node)});
  if (type.width == 1 && dialect_ != Dialect::Portable && random_.percent(3)) {
    const Node which = cast(Scalar::UInt, smallInteger(true));
    return cast(type.scalar, make(Op::Component, {from.scalar}, {node, which}));
  }
  return cast(type.scalar, swizzle(node, type.width));
}

Node Generator::anyQuery(bool uniform) {
  std::vector<Query> queries{Query::GlobalSize, Query::GlobalOffset};
  if (usesGroups_)
    queries.insert(queries.end(),
                   {Query::LocalSize, Query::GroupId, Query::GroupId, Query::GroupCount});
  if (!uniform) queries.insert(queries.end(), 6, Query::GlobalId);
  if (!uniform && usesGroups_) queries.insert(queries.end(), 6, Query::LocalId);
  if (!uniform && program_.subGroupSize)
    queries.insert(queries.end(), {Query::SubGroupId, Query::SubGroupLane, Query::SubGroupLane,
                                   Query::SubGroupSize});
  const Query query = random_.pick(queries);
  return workItem(query, random_.below(random_.percent(5) ? 3 : program_.dimensions));
}

/// An id, a size or a loop counter: what real kernels make their indices from.
Node Generator::smallInteger(bool uniform) {
  if (random_.percent(75)) {
    const auto symbol = find([&](const Symbol &candidate) {
      return (candidate.uniform == uniform || random_.percent(uniform ? 0 : 30)) &&
             std::ranges::count(frame_.indices, candidate.id, &Node::value);
    });
    if (symbol) return use(symbol->id);
  }
  if (uniform && random_.percent(50)) return constant(intType, random_.below(9));
  const Scalar scalar = random_.pick({Scalar::Int, Scalar::UInt, Scalar::ULong});
  return cast(scalar, anyQuery(uniform));
}

/// An index that is often within `extent`. Where it is not, the interpreter has it guarded.
Node Generator::index(int extent, bool uniform, int depth) {
  uniform |= random_.percent(12);
  Node base = smallInteger(uniform);
  const int small = random_.between(1, 5);
  const auto clamped = [&](const Node &node) {
    return binary(Op::Min, binary(Op::Max, cast(Scalar::Int, node), 0), extent - 1);
  };
  switch (random_.below(16)) {
  case 0: return binary(Op::Add, base, small);
  case 1: return binary(Op::Add, {base, smallInteger(true)});
  case 2: return binary(Op::Subtract, {constant(base.type, extent - 1), base});
  case 3: return binary(Op::Add, {binary(Op::Multiply, base, small), smallInteger(true)});
  case 4:
    return binary(Op::Add, {binary(Op::Multiply, {smallInteger(true), smallInteger(true)}), base});
  case 5: return clamped(binary(Op::Add, cast(Scalar::Int, base), random_.between(-3, 3)));
  case 6: return binary(Op::Min, {base, smallInteger(true)});
  case 7: return binary(random_.pick({Op::Xor, Op::Or, Op::ShiftRight}), base, small);
  case 8: return binary(Op::And, base, random_.pick({3, 7, 15, 63, -4, -8}));
  case 9: return binary(random_.pick({Op::Divide, Op::Remainder}), base, small * small);
  case 10: {
    const Op op = random_.pick({Op::Divide, Op::Remainder});
    return binary(op, {base, smallInteger(true)});
  }
  case 11: { // It wraps around in the middle of a vector.
    const Scalar narrow = Scalar(random_.below(4));
    const int start = random_.pick({0, 100, 123, 250, 32765, 65531});
    base = binary(Op::Add, cast(narrow, base), start);
    return isSigned(narrow) ? binary(Op::Add, cast(Scalar::Int, base), 128) : base;
  }
  case 12:
    if (depth > 0) return expression(random_.pick({intType, uintType}), uniform, depth - 1);
    return base;
  case 13: return depth > 0 ? read(random_.pick({intType, uintType}), uniform, 0) : base;
  case 14: return binary(Op::Multiply, {base, smallInteger(true)});
  default: return base;
  }
}

Generator::Place Generator::ownElement(const Symbol &symbol) {
  Node id = use(symbol.role == Role::Owned ? frame_.id : frame_.localId);
  if (random_.percent(30))
    id = cast(symbol.extent < 128 && symbol.layout == Layout::Linear
                  ? Scalar(random_.below(8))
                  : Scalar(random_.between(int(Scalar::Short), int(Scalar::ULong))),
              id);
  const int slots = symbol.slots, owners = symbol.extent / slots;
  const auto slot = [&] {
    if (random_.percent(60)) return constant(id.type, random_.below(slots));
    return cast(
        id.type.scalar,
        binary(Op::Remainder, cast(Scalar::UInt, smallInteger(random_.percent(70))), slots));
  };
  const auto at = [&](const Node &position, std::optional<Node> guard = std::nullopt) {
    return Place{element(use(symbol.id), position, symbol.extent), std::move(guard)};
  };
  switch (symbol.layout) {
  case Layout::Linear: return at(id);
  case Layout::Reversed:
    return at(binary(Op::Subtract, {constant(id.type, symbol.extent - 1), id}));
  case Layout::Shifted: return at(binary(Op::Add, id, slots));
  case Layout::Previous:
    return at(binary(Op::Subtract, cast(Scalar::UInt, id), 1), binary(Op::Greater, id, 0));
  case Layout::Xor: return at(binary(Op::Xor, id, slots - 1));
  case Layout::Halved:
    return at(binary(Op::Divide, id, slots),
              binary(Op::Equal, binary(Op::Remainder, id, slots), 0));
  case Layout::Turned:
    return at(binary(Op::Add, {binary(Op::Multiply, binary(Op::Remainder, id, slots), owners),
                               binary(Op::Divide, id, slots)}));
  case Layout::Rows: return at(binary(Op::Add, {binary(Op::Multiply, id, slots), slot()}));
  case Layout::Planes: return at(binary(Op::Add, {binary(Op::Multiply, slot(), owners), id}));
  default: return at(smallInteger(true), binary(Op::Equal, id, slots - 2));
  }
}

/// An element that may be read and, unless the group shares it, written.
Generator::Place Generator::elementOf(const Symbol &symbol, bool uniform, int depth) {
  if (symbol.role == Role::Owned || symbol.id == frame_.exchanging) return ownElement(symbol);
  Node array = use(symbol.id);
  int extent = symbol.extent;
  const Type type = array.type;
  if (!type.isRecord && type.width != 3 && !isFloat(type.scalar) && bitsOf(type.scalar) > 8 &&
      !program_.variables[symbol.id].isUnion && random_.percent(12)) {
    Type view = type.pointer();
    view.width = 1;
    view.scalar = integerOf(random_.pick({8, bitsOf(type.scalar) / 2}), false);
    extent *= int(program_.sizeOf(type.element()) / program_.sizeOf(view.element()));
    array = make(Op::Reinterpret, view, {array});
  }
  if (!uniform && !symbol.writable && extent >= maxItems_ && random_.percent(12)) {
    const Node id = cast(Scalar::UInt, use(frame_.id));
    if (random_.percent(50))
      return {element(array, binary(Op::Subtract, id, 1), extent), binary(Op::NotEqual, id, 0)};
    const Node next = binary(Op::Add, id, random_.between(1, 9));
    return {element(array, next, extent), binary(Op::Less, next, extent)};
  }
  if (extent <= 16 && random_.percent(35))
    return {element(array, constant(intType, random_.below(extent)), extent)};
  return {element(array, index(extent, uniform, depth), extent)};
}

/// The place itself, or if it is a struct some number inside it.
Node Generator::numberIn(Node place, bool uniform, int depth) {
  if (!place.type.isRecord) return place;
  const int field = random_.below(program_.fields.size());
  place = make(Op::Member, program_.fields[field], {place}, field);
  const int length = place.type.length;
  return length ? element(place, index(length, uniform, depth), length) : place;
}

Node Generator::read(const Type &type, bool uniform, int depth) {
  const bool wantsMemory = random_.percent(45), wantsType = random_.percent(50);
  const auto symbol = find([&](const Symbol &candidate) {
    const Type own = typeOf(candidate);
    return candidate.role != Role::Counters && own.isIndexed() == wantsMemory &&
           (!uniform || (candidate.uniform && candidate.id != frame_.exchanging)) &&
           (!wantsType || own.scalar == type.scalar);
  });
  if (!symbol) return adapt(smallInteger(uniform), type);
  if (!wantsMemory) return adapt(numberIn(use(symbol->id), uniform, depth), type);

  const Type stored = typeOf(*symbol);
  const int width = type.width > 1 ? type.width : random_.pick({2, 3, 4});
  if (stored.width == 1 && !stored.isRecord && symbol->role != Role::Owned &&
      symbol->id != frame_.exchanging && symbol->extent >= width &&
      random_.percent(type.width > 1 ? 60 : 5)) {
    Node start = index(symbol->extent, uniform, 0);
    if (random_.percent(50)) start = binary(Op::Multiply, start, width);
    return adapt(make(Op::VectorLoad, {stored.scalar, width},
                      {address(use(symbol->id), start, symbol->extent, width)}),
                 type);
  }
  const Place place = elementOf(*symbol, uniform, depth);
  Node value = adapt(numberIn(place.node, uniform, depth), type);
  return place.guard ? make(Op::Select, type, {*place.guard, value, literal(type)}) : value;
}

Node Generator::operation(const Type &type, bool uniform, int depth) {
  const auto operand = [&] { return expression(type, uniform, depth - 1); };
  if (isFloat(type.scalar)) {
    // Division and square roots are exact only in double.
    const bool precise = type.scalar == Scalar::Double;
    switch (random_.below(10)) {
    case 0: return make(Op::Fma, type, {operand(), operand(), operand()});
    case 1: {
      const Op op = random_.pick({Op::Fabs, Op::Floor});
      return make(op, type, {operand()});
    }
    case 2:
      if (precise) return make(Op::Sqrt, type, {make(Op::Fabs, type, {operand()})});
      break;
    case 3:
      if (precise)
        return binary(Op::Divide,
                      {operand(), binary(Op::Add, make(Op::Fabs, type, {operand()}), 1)});
      break;
    default: break;
    }
    const Op op = random_.pick({Op::Add, Op::Subtract, Op::Multiply});
    return binary(op, {operand(), operand()});
  }
  if (random_.percent(3)) {
    const Op op = random_.pick({Op::Popcount, Op::Clz});
    return make(op, type, {operand()});
  }
  if (type.width == 1 && dialect_ != Dialect::Portable && random_.percent(1))
    return binary(Op::Overflows, {operand(), operand()});
  const Op op = random_.percent(12)
                    ? random_.pick({Op::Min, Op::Max, Op::MulHi, Op::Rotate, Op::AddSat})
                : random_.percent(35) ? random_.pick({Op::Add, Op::Subtract, Op::Xor})
                                      : Op(random_.below(int(Op::Less)));
  const bool divides = op == Op::Divide || op == Op::Remainder;
  if (divides && type.width > 4) return binary(Op::Add, {operand(), operand()});
  if (divides && random_.percent(50))
    return binary(op, {operand(), expression(type, true, depth - 1)});
  return binary(op, {operand(), operand()});
}

Node Generator::vectorSelect(const Type &type, bool uniform, int depth) {
  const auto operand = [&] { return expression(type, uniform, depth - 1); };
  const Node mask = binary(Op::Less, {operand(), operand()});
  if (random_.percent(70)) return make(Op::Select, type, {mask, operand(), operand()});
  // The shuffle moves lanes that the mask has cleared to where it is set.
  const Node kept = make(Op::Select, type, {mask, read(type, uniform, 0), constant(type, 0)});
  return make(Op::Select, type, {mask, swizzle(kept, type.width), operand()});
}

Node Generator::expression(const Type &type, bool uniform, int depth) {
  uniform |= random_.percent(8);
  if (depth <= 0 || random_.percent(20))
    return random_.percent(18) ? literal(type) : read(type, uniform, depth);
  const auto operand = [&] { return expression(type, uniform, depth - 1); };
  switch (random_.below(12)) {
  case 0: return make(Op::Select, type, {condition(uniform, depth - 1), operand(), operand()});
  case 1: return adapt(expression(anyType(), uniform, depth - 1), type);
  case 2:
    if (type.width == 1) return adapt(condition(uniform, depth - 1), type);
    if (dialect_ != Dialect::Portable && random_.percent(15))
      return adapt(make(Op::Component, {type.scalar},
                        {operand(), cast(Scalar::UInt, smallInteger(uniform))}),
                   type);
    return vectorSelect(type, uniform, depth);
  case 3:
    if (type.width > 1 && type.width <= 4) {
      Nodes lanes;
      for (int lane = 0; lane < type.width; ++lane)
        lanes.push_back(expression({type.scalar}, uniform, 0));
      return make(Op::Vector, type, lanes);
    }
    [[fallthrough]];
  default: return operation(type, uniform, depth);
  }
}

/// A condition on which a group agrees, although a compiler cannot know that.
Node Generator::uniformAtRunTime() {
  const Node id = use(frame_.id);
  if (std::ranges::count(frame_.scope, same_, &Symbol::id) && random_.percent(50))
    return binary(Op::And, element(use(same_), id, maxItems_), random_.between(1, 3));
  if (usesGroups_ && !hasEdges_ && random_.percent(60)) {
    const Node first =
        binary(Op::Subtract, {workItem(Query::GlobalId, 0), workItem(Query::GlobalOffset, 0)});
    const Node group = binary(Op::Divide, {first, workItem(Query::LocalSize, 0)});
    return binary(Op::NotEqual, group, random_.below(3));
  }
  return binary(Op::Less, {id, binary(Op::Add, cast(Scalar::UInt, anyQuery(true)), maxItems_)});
}

Node Generator::condition(bool uniform, int depth) {
  if (random_.percent(uniform ? 15 : 4)) return uniformAtRunTime();
  const Op comparison = Op(random_.between(int(Op::Less), int(Op::NotEqual)));
  switch (random_.below(depth > 0 ? 10 : 8)) {
  case 0:
  case 1: return binary(comparison, {smallInteger(uniform), smallInteger(true)});
  case 2: {
    const Node id = smallInteger(uniform);
    return binary(comparison, id, random_.below(random_.pick({4, maxGroupSize_, maxItems_})));
  }
  case 3: return binary(comparison, {index(maxItems_, uniform, 0), smallInteger(uniform)});
  case 4:
  case 5: {
    const Node value = random_.percent(50) ? smallInteger(uniform) : read(uintType, uniform, depth);
    return binary(Op::NotEqual, binary(Op::And, value, random_.pick({1, 2, 3, 5, 8, 16})), 0);
  }
  case 6:
  case 7: {
    const Type type = anyType();
    const Op op = random_.pick({Op::Less, Op::LessEqual, Op::Greater});
    Node result = binary(op, {expression(type, uniform, depth), expression(type, uniform, 0)});
    return type.width > 1 ? make(Op::Any, intType, {result}) : result;
  }
  default: {
    const Op op = random_.pick({Op::LogicalAnd, Op::LogicalOr});
    return binary(op, {condition(uniform || random_.percent(25), depth - 1),
                       condition(uniform || random_.percent(25), depth - 1)});
  }
  }
}

} // namespace differential
