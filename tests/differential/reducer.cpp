#include "reducer.h"

#include "interpreter.h"

#include <algorithm>

namespace differential {
namespace {

/// Whether a child is assigned to, has its address taken or is otherwise more than a value.
bool isPlace(const Node &parent, size_t child, bool parentIsPlace) {
  switch (parent.op) {
  case Op::Assign:
  case Op::Call:
  case Op::Collective:
  case Op::Address: return child == 0;
  case Op::Atomic: return child == 2;
  case Op::Swizzle: return parentIsPlace;
  default: return false;
  }
}

void collectValues(const Node &node, const Type &type, int depth, std::vector<Node> &found) {
  for (const Node &child : node.children) {
    if (child.type == type)
      found.push_back(child);
    else if (depth > 0)
      collectValues(child, type, depth - 1, found);
  }
}

/// Smaller nodes that could stand where this one does.
std::vector<Node> replacements(const Node &node) {
  std::vector<Node> found;
  if (node.isStatement()) {
    if (node.op == Op::Block || node.op == Op::Case) return found;
    for (const Node &child : node.children) {
      if (child.op == Op::Block) found.push_back(child);
      if (child.op == Op::Case) found.push_back(child.children[0]);
    }
  } else if (node.op != Op::Constant) {
    if (node.type.isNumber()) found = {constant(node.type, 1), constant(node.type, 0)};
    if (!node.type.isRecord) collectValues(node, node.type, 2, found);
  }
  return found;
}

void clearGuards(Node &node) {
  node.guarded = false;
  for (Node &child : node.children) clearGuards(child);
}

/// Edits `draft_` in place, and undoes each edit that loses the failure.
class Reducer {
public:
  Reducer(Test test, const std::function<bool(const Test &)> &fails, std::chrono::seconds timeLimit)
      : best_(std::move(test)), draft_(best_.program), fails_(fails),
        deadline_(std::chrono::steady_clock::now() + timeLimit) {}

  Test run() {
    // Statements go first, as each takes many operands with it.
    for (const bool operands : {false, true}) {
      do {
        progress_ = false;
        shrink(draft_.launches, 0, 1);
        for (size_t i = draft_.functions.size(); i-- > 0;)
          visit(draft_.functions[i].body, false, operands);
      } while (progress_);
    }
    shrink(draft_.functions.back().parameters, 0, 1);
    return std::move(best_);
  }

private:
  bool isLate() const { return std::chrono::steady_clock::now() > deadline_; }

  bool accept() {
    if (isLate()) return false;
    Test candidate{draft_};
    for (Function &function : candidate.program.functions) clearGuards(function.body);
    try {
      candidate.expected = interpret(candidate.program);
    } catch (const Invalid &) {
      return false;
    }
    // An edit to a function that is no longer called needs no run.
    if (print(candidate.program) != print(best_.program) && !fails_(candidate)) return false;
    best_ = std::move(candidate);
    return progress_ = true;
  }

  template <class T> void shrink(std::vector<T> &items, size_t first, size_t minimum) {
    for (size_t i = items.size(); i-- > first && items.size() > minimum;) {
      T removed = std::move(items[i]);
      items.erase(items.begin() + i);
      if (!accept()) items.insert(items.begin() + i, std::move(removed));
    }
  }

  void replace(Node &node) {
    for (Node &smaller : replacements(node)) {
      std::swap(node, smaller);
      if (accept()) return;
      std::swap(node, smaller);
    }
  }

  /// Takes the braces off inner blocks that declare nothing.
  static void splice(std::vector<Node> &statements) {
    std::vector<Node> flat;
    for (Node &node : statements) {
      if (node.op == Op::Block && std::ranges::count(node.children, Op::Declare, &Node::op) == 0)
        std::ranges::move(node.children, std::back_inserter(flat));
      else
        flat.push_back(std::move(node));
    }
    statements = std::move(flat);
  }

  void visit(Node &node, bool place, bool operands) {
    if (isLate() || (!node.isStatement() && !operands)) return;
    if (!place) replace(node);
    if (node.op == Op::Block) {
      splice(node.children);
      shrink(node.children, 0, 0);
    }
    if (node.op == Op::Switch) shrink(node.children, 1, 2);
    for (size_t i = node.children.size(); i-- > 0;)
      visit(node.children[i], isPlace(node, i, place), operands);
  }

  Test best_;
  Program draft_;
  const std::function<bool(const Test &)> &fails_;
  std::chrono::steady_clock::time_point deadline_;
  bool progress_ = false;
};

} // namespace

Test reduce(Test test, const std::function<bool(const Test &)> &fails,
            std::chrono::seconds timeLimit) {
  return Reducer(std::move(test), fails, timeLimit).run();
}

} // namespace differential
