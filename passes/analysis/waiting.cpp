#include "analysis/waiting.h"

#include "common/call_graph.h"
#include "common/primitives.h"
#include "common/synchronisation.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace weft {
namespace {

/// Follows what a loop learns of other work-items, up to a branch that may leave it.
class Influence {
public:
  Influence(const Loop &loop, const PostDominatorTree &postDominators, const Variant &variant)
      : loop_(loop), postDominators_(postDominators), variant_(variant) {
    for (const BasicBlock *block : loop.blocks())
      for (const Instruction &instruction : *block)
        if (observesOtherWorkItems(instruction))
          influenced_.insert(&instruction);
        else if (instruction.mayReadFromMemory())
          reads_[placeOf(instruction)].push_back(&instruction);
  }

  bool reachesAnExit() {
    for (size_t i = 0; i < influenced_.size(); ++i) {
      const Instruction &instruction = *influenced_[i];
      if (instruction.isTerminator() && !followBranch(*instruction.getParent())) return true;
      if (instruction.mayWriteToMemory()) followWrite(placeOf(instruction));
      for (const User *user : instruction.users())
        if (loop_.contains(cast<Instruction>(user))) influenced_.insert(cast<Instruction>(user));
    }
    return false;
  }

private:
  /// An address space, which is generic if it may be any, and an object if it is known.
  using Place = std::pair<unsigned, const Value *>;

  Place placeOf(const Instruction &access) const {
    const auto location = MemoryLocation::getOrNone(&access);
    if (!location) return {AddressSpace::Generic, nullptr};
    const unsigned space = location->Ptr->getType()->getPointerAddressSpace();
    const Value *object = getUnderlyingObject(location->Ptr);
    const bool isBuffer = space == AddressSpace::Global && isa<Argument>(object) &&
                          variant_.distinctBuffers && !isSubroutine(*access.getFunction());
    return {space, isBuffer || isa<GlobalVariable, AllocaInst>(object) ? object : nullptr};
  }

  void followWrite(Place written) {
    if (!written_.insert(written).second) return;
    for (const auto &[read, instructions] : reads_)
      if (read.first == AddressSpace::Generic || written.first == AddressSpace::Generic ||
          (read.first == written.first &&
           (!read.second || !written.second || read.second == written.second)))
        influenced_.insert_range(instructions);
  }

  /// Takes in all up to where the branch's ways meet. False if that is not in this iteration.
  bool followBranch(const BasicBlock &from) {
    if (decided_.contains(&from)) return true;
    const BasicBlock *join = postDominators_[&from]->getIDom()->getBlock();
    if (!join || !loop_.contains(join) || join == loop_.getHeader()) return false;
    DenseSet<const BasicBlock *> seen;
    for (SmallVector<const BasicBlock *> pending(successors(&from)); !pending.empty();) {
      const BasicBlock *block = pending.pop_back_val();
      if (!loop_.contains(block) || block == loop_.getHeader()) return false;
      if (block == join || !seen.insert(block).second) continue;
      decided_.insert(block);
      influenced_.insert_range(make_pointer_range(*block));
      append_range(pending, successors(block));
    }
    influenced_.insert_range(make_pointer_range(join->phis()));
    return true;
  }

  const Loop &loop_;
  const PostDominatorTree &postDominators_;
  const Variant &variant_;
  SetVector<const Instruction *> influenced_;
  MapVector<Place, SmallVector<const Instruction *>> reads_;
  DenseSet<Place> written_;
  DenseSet<const BasicBlock *> decided_; ///< Blocks that run or not by what the loop has learnt.
};

bool observes(const BasicBlock *block) { return any_of(*block, observesOtherWorkItems); }

} // namespace

SmallVector<const Loop *> findWaitingLoops(const LoopInfo &loops, const Variant &variant) {
  SmallVector<const Loop *> waiting;
  std::optional<PostDominatorTree> postDominators;
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    if (none_of(loop->blocks(), observes)) continue;
    if (!postDominators) postDominators.emplace(*loop->getHeader()->getParent());
    if (Influence(*loop, *postDominators, variant).reachesAnExit()) waiting.push_back(loop);
  }
  return waiting;
}

} // namespace weft
