#include "analysis/schedule.h"

#include <llvm/ADT/PostOrderIterator.h>

using namespace llvm;

namespace weft {
namespace {

/// Whether a block dominates many others. Each block takes two DFS numbers.
bool isLong(const DomTreeNode &node) { return node.getDFSNumOut() - node.getDFSNumIn() > 2 * 64; }

} // namespace

Schedule::Schedule(Function &function) : dominators_(function), loops_(dominators_) {
  DenseMap<BasicBlock *, unsigned> rank;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    rank.try_emplace(block, rank.size());
  dominators_.updateDFSNumbers();
  number(function.getEntryBlock(), rank);
}

void Schedule::number(BasicBlock &block, const DenseMap<BasicBlock *, unsigned> &rank) {
  Loop *loop = loops_.getLoopFor(&block);
  indices_[&block] = nodes_.size();
  nodes_.push_back({&block, loop});

  SmallVector<BasicBlock *> children;
  for (const DomTreeNode *child : dominators_[&block]->children())
    if (!loop || loop->contains(child->getBlock())) children.push_back(child->getBlock());
  llvm::sort(children, [&](BasicBlock *a, BasicBlock *b) { return rank.at(a) < rank.at(b); });
  // Otherwise, in a chain of `else if`, work-items would be waiting at all the arms at once.
  if (!children.empty() && isLong(*dominators_[children.front()])) {
    const auto shortArm = find_if(children, [&](BasicBlock *child) {
      return child->getSinglePredecessor() == &block && !isLong(*dominators_[child]);
    });
    if (shortArm != children.end()) std::rotate(children.begin(), shortArm, shortArm + 1);
  }
  for (BasicBlock *child : children) number(*child, rank);

  if (!loops_.isLoopHeader(&block)) return;
  loopEnds_[loop] = nodes_.size();
  nodes_.push_back({nullptr, loop});
  BasicBlock *exit = loop->getUniqueExitBlock();
  loopsByExit_[exit] = loop;
  number(*exit, rank);
}

unsigned Schedule::targetOf(const BasicBlock &from, const BasicBlock &to) const {
  const unsigned target = indexOf(to);
  return target <= indexOf(from) ? endOf(*nodes_[target].loop) : target;
}

Schedule::NodeSet Schedule::pendingAfter(const BasicBlock &from,
                                         ArrayRef<const BasicBlock *> successors) const {
  const Node &node = nodes_[indexOf(from)];
  NodeSet pending = node.waiting;
  for (const BasicBlock *successor : successors) {
    if (!loopsByExit_.contains(successor)) {
      pending.set(targetOf(from, *successor));
      continue;
    }
    const unsigned end = endOf(*node.loop);
    pending.reset(end);
    const bool lastToLeave = successors.size() == 1 && pending.empty();
    pending.set(lastToLeave ? indexOf(*successor) : end);
  }
  return pending;
}

unsigned Schedule::next(const BasicBlock &from, ArrayRef<const BasicBlock *> successors) const {
  return *pendingAfter(from, successors).begin();
}

void Schedule::follow(const Node &node, ArrayRef<const BasicBlock *> successors) {
  NodeSet pending = pendingAfter(*node.block, successors);
  unsigned target = *pending.begin();
  pending.reset(target);
  if (any_of(successors, [&](const BasicBlock *successor) {
        return loopsByExit_.contains(successor) && indexOf(*successor) != target;
      }))
    divergentLoops_.insert(node.loop);

  // Work-items that wait outside a loop take no part in it, and rejoin the others at its exit.
  if (const BasicBlock *block = nodes_[target].block; block && loops_.isLoopHeader(block))
    target = endOf(*nodes_[target].loop) + 1;
  nodes_[target].waiting |= pending;
}

void Schedule::update(function_ref<bool(const BasicBlock &)> diverges) {
  for (Node &node : nodes_) node.waiting.clear();
  for (const Node &node : nodes_) {
    if (!node.block) continue;
    const SmallVector<const BasicBlock *, 2> targets(successors(node.block));
    if (diverges(*node.block))
      follow(node, targets);
    else
      for (const BasicBlock *target : targets) follow(node, target);
  }
}

bool Schedule::merges(const BasicBlock &from, const BasicBlock &to) const {
  if (const Loop *left = loopsByExit_.lookup(&to)) return isDivergent(*left);
  return nodes_[indexOf(from)].waiting.test(indexOf(to));
}

bool Schedule::isConvergent(const BasicBlock &block) const {
  const Node &node = nodes_[indexOf(block)];
  return node.waiting.empty() &&
         (!node.loop || (!isDivergent(*node.loop) && isConvergent(*node.loop->getLoopPreheader())));
}

const BasicBlock *Schedule::parentOf(const BasicBlock &block) const {
  if (const Loop *left = loopsByExit_.lookup(&block)) return left->getLoopPreheader();
  const DomTreeNode *parent = dominators_[&block]->getIDom();
  return parent ? parent->getBlock() : nullptr;
}

bool Schedule::alwaysFollowsParent(const BasicBlock &block) const {
  const unsigned index = indexOf(block);
  for (unsigned between = indexOf(*parentOf(block)); between < index; ++between)
    if (const BasicBlock *from = nodes_[between].block)
      for (const BasicBlock *to : successors(from))
        if (targetOf(*from, *to) > index) return false;
  return true;
}

} // namespace weft
