#pragma once

#include "arithmetic.h"
#include "tree.h"

#include <utility>

/// Shorthand for making well-typed nodes.
namespace differential {

inline Node make(Op op, const Type &type, std::vector<Node> children, int64_t value = 0) {
  return {op, type, value, std::move(children)};
}

inline Node statement(Op op, std::vector<Node> children = {}, int64_t value = 0) {
  return {op, {}, value, std::move(children)};
}

inline Node constant(const Type &type, int64_t number) {
  const Scalar scalar = type.scalar;
  const uint64_t bits =
      isFloat(scalar) ? fromDouble(scalar, double(number)) : normalise(scalar, number);
  return make(Op::Constant, type, {}, int64_t(bits));
}

inline Node workItem(Query query, int axis) {
  return make(Op::WorkItem, sizeType, {}, int(query) * 3 + axis);
}

inline Node cast(Scalar to, Node operand) {
  const Type type{to, operand.type.width};
  return operand.type == type ? operand : make(Op::Convert, type, {std::move(operand)});
}

/// An operation in the type of its first operand, with C's promotions written out.
inline Node binary(Op op, std::array<Node, 2> operands) {
  const Type type = operands[0].type;
  const bool promoted = op < Op::Less && type.width == 1 && bitsOf(type.scalar) < 32;
  const Scalar scalar = promoted ? Scalar::Int : type.scalar;
  std::vector<Node> children;
  children.reserve(operands.size());
  for (Node &operand : operands) children.push_back(cast(scalar, std::move(operand)));
  if (op < Op::Less || op > Op::LogicalOr)
    return cast(type.scalar, make(op, {scalar, type.width}, std::move(children)));
  const Type mask{integerOf(bitsOf(scalar), true), type.width};
  return make(op, type.width == 1 ? intType : mask, std::move(children));
}

inline Node binary(Op op, const Node &left, int64_t right) {
  return binary(op, {left, constant(left.type, right)});
}

inline Node element(const Node &array, Node index, int bound) {
  return make(Op::Index, array.type.element(), {array, std::move(index)}, bound);
}

/// A pointer to the first of `count` elements in an array of `extent`.
inline Node address(const Node &array, Node index, int extent, int count = 1) {
  return make(Op::Address, array.type.pointer(),
              {element(array, std::move(index), extent - count + 1)});
}

inline Node assign(std::array<Node, 2> sides) {
  return statement(Op::Assign, {std::move(sides[0]), std::move(sides[1])});
}

inline Node when(Node condition, std::vector<Node> body) {
  return statement(Op::If, {std::move(condition), statement(Op::Block, std::move(body)), Node{}});
}

} // namespace differential
