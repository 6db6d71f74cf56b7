#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SparseBitVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace weft {

/// The order in which work-items that share one instruction stream go through a function.
///
/// Blocks are numbered so that each loop, and each block with those that it dominates, is a run of
/// consecutive nodes. The stream always goes on to the first node for which any work-item is
/// waiting. A uniform branch therefore stays a branch, and only divergent ones are linearised
/// (Moll and Hack, "Partial Control-Flow Linearization", PLDI 2018).
///
/// The same sets say where divergent work-items reconverge, so the shape analysis and the code that
/// is emitted cannot disagree. The function must be in normal form.
class Schedule {
public:
  using NodeSet = llvm::SparseBitVector<>;

  struct Node {
    /// Null for the node that ends each loop and decides whether to repeat it.
    llvm::BasicBlock *block;
    llvm::Loop *loop;
    /// The later nodes of the same loop at which other work-items may be waiting. Those that
    /// have left the loop count as waiting at its end.
    NodeSet waiting;
  };

  explicit Schedule(llvm::Function &function);

  /// Works out `waiting` again, now that more branches are known to diverge.
  void update(llvm::function_ref<bool(const llvm::BasicBlock &)> diverges);

  const std::vector<Node> &nodes() const { return nodes_; }
  const llvm::LoopInfo &loops() const { return loops_; }
  unsigned indexOf(const llvm::BasicBlock &block) const { return indices_.at(&block); }
  unsigned endOf(const llvm::Loop &loop) const { return loopEnds_.at(&loop); }

  /// The node that an edge leads to. A back edge leads to the end of its loop.
  unsigned targetOf(const llvm::BasicBlock &from, const llvm::BasicBlock &to) const;

  /// The node that runs after the work-items in `from` have gone to `successors`.
  unsigned next(const llvm::BasicBlock &from,
                llvm::ArrayRef<const llvm::BasicBlock *> successors) const;

  /// Whether work-items that take this edge may find others already waiting at its end.
  bool merges(const llvm::BasicBlock &from, const llvm::BasicBlock &to) const;

  /// Whether work-items may leave `loop` in different iterations.
  bool isDivergent(const llvm::Loop &loop) const { return divergentLoops_.contains(&loop); }

  /// Whether every work-item that entered the function runs `block` together.
  bool isConvergent(const llvm::BasicBlock &block) const;

  /// The last block that runs before `block` on every path, seeing a loop as a single node.
  const llvm::BasicBlock *parentOf(const llvm::BasicBlock &block) const;

  /// Whether all work-items that run the parent of `block` go on to run `block`.
  bool alwaysFollowsParent(const llvm::BasicBlock &block) const;

private:
  void number(llvm::BasicBlock &block, const llvm::DenseMap<llvm::BasicBlock *, unsigned> &rank);
  NodeSet pendingAfter(const llvm::BasicBlock &from,
                       llvm::ArrayRef<const llvm::BasicBlock *> successors) const;
  void follow(const Node &node, llvm::ArrayRef<const llvm::BasicBlock *> successors);

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<Node> nodes_;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> indices_;
  llvm::DenseMap<const llvm::Loop *, unsigned> loopEnds_;
  llvm::DenseMap<const llvm::BasicBlock *, const llvm::Loop *> loopsByExit_;
  llvm::SmallPtrSet<const llvm::Loop *, 4> divergentLoops_;
};

} // namespace weft
