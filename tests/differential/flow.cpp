#include "flow.h"

#include <algorithm>
#include <optional>

namespace differential {
namespace {

class Flattener {
public:
  Flow run(Program &program) {
    for (Function &function : program.functions) {
      flow_.entries.push_back(flow_.steps.size());
      scope_ = function.parameters;
      statement(function.body, {});
      flow_.steps.push_back({Step::Run, nullptr}); // the end of the function
    }
    for (Step &step : flow_.steps) {
      if (step.kind == Step::Run) continue;
      if (!places_.contains(step.target)) throw Invalid("a jump has no target");
      step.target = places_[step.target];
    }
    return std::move(flow_);
  }

private:
  /// Until `run` ends, a step's target is a label. The program's own labels have low numbers.
  using Label = size_t;
  static constexpr Label nowhere = 1 << 20;
  struct Exits {
    Label onBreak = nowhere, onContinue = nowhere;
  };

  Label newLabel() { return ++lastLabel_; }
  void place(Label label) { places_[label] = flow_.steps.size(); }
  void add(Step::Kind kind, Node &node, Label target = 0, int64_t caseValue = 0) {
    flow_.steps.push_back({kind, &node, target, caseValue});
  }

  void checkScope(const Node &node) const {
    if (node.op == Op::Variable && std::count(scope_.begin(), scope_.end(), node.value) == 0)
      throw Invalid("a variable is not declared");
    for (const Node &child : node.children)
      if (!child.isStatement()) checkScope(child);
  }

  void loop(Node &node) {
    const Label top = newLabel();
    const Exits exits{newLabel(), newLabel()};
    place(top);
    if (node.op == Op::For) add(Step::JumpUnless, node, exits.onBreak);
    statement(node.children[1], exits);
    place(exits.onContinue);
    if (node.children.size() > 2) statement(node.children[2], {});
    if (node.op == Op::DoWhile) add(Step::JumpUnless, node, exits.onBreak);
    add(Step::Jump, node, top);
    place(exits.onBreak);
  }

  void multiway(Node &node, Label onContinue) {
    const Label end = newLabel();
    Label otherwise = end;
    std::vector<Label> labels;
    for (size_t i = 1; i < node.children.size(); ++i) {
      labels.push_back(newLabel());
      if (node.children[i].value < 0)
        otherwise = labels.back();
      else
        add(Step::JumpIfCase, node, labels.back(), node.children[i].value);
    }
    add(Step::JumpIfCase, node, otherwise, -1);
    for (size_t i = 1; i < node.children.size(); ++i) {
      place(labels[i - 1]);
      statement(node.children[i].children[0], {end, onContinue});
    }
    place(end);
  }

  void statement(Node &node, Exits exits) {
    checkScope(node);
    switch (node.op) {
    case Op::Block: {
      const size_t outer = scope_.size();
      for (Node &child : node.children) statement(child, exits);
      return scope_.resize(outer);
    }
    case Op::If: {
      const Label otherwise = newLabel(), end = newLabel();
      add(Step::JumpUnless, node, otherwise);
      statement(node.children[1], exits);
      add(Step::Jump, node, end);
      place(otherwise);
      statement(node.children[2], exits);
      return place(end);
    }
    case Op::For:
    case Op::DoWhile: return loop(node);
    case Op::Switch: return multiway(node, exits.onContinue);
    case Op::Break: return add(Step::Jump, node, exits.onBreak);
    case Op::Continue: return add(Step::Jump, node, exits.onContinue);
    case Op::Goto: return add(Step::Jump, node, node.value);
    case Op::Label: return place(node.value);
    case Op::Declare: scope_.push_back(int(node.value)); [[fallthrough]];
    default: return add(Step::Run, node);
    }
  }

  Flow flow_;
  std::vector<int> scope_;
  std::map<Label, size_t> places_;
  Label lastLabel_ = nowhere;
};

} // namespace

Flow flatten(Program &program) { return Flattener().run(program); }

} // namespace differential
