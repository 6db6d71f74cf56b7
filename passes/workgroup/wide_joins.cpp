#include "workgroup/wide_joins.h"

#include "thresholds.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft {
namespace {

/// Not masks, which have no size in memory, nor pointers, whose origin would be lost there.
bool suitsMemory(const Type &type) {
  const unsigned bits = type.getScalarSizeInBits();
  return bits >= 8 && isPowerOf2_32(bits);
}

/// The value that most edges bring, if it is known at `fork`, or else poison.
Value *findUsualValue(PHINode &phi, const Instruction &fork, const DominatorTree &dominators) {
  MapVector<Value *, unsigned> counts;
  for (Value *value : phi.incoming_values()) ++counts[value];
  Value *usual = max_element(counts, less_second())->first;
  return dominators.dominates(usual, &fork) ? usual : PoisonValue::get(phi.getType());
}

/// Every way to the phi passes `fork`, also from the phi itself, since a loop's header has only two
/// edges. The variable gets its usual value there, and keeps it until an edge brings another.
void demote(PHINode &phi, Instruction &fork, const DominatorTree &dominators) {
  BasicBlock *join = phi.getParent();
  IRBuilder<> builder(&join->getParent()->getEntryBlock().front());
  AllocaInst *variable = builder.CreateAlloca(phi.getType(), nullptr, phi.getName());
  Value *usual = findUsualValue(phi, fork, dominators);
  builder.SetInsertPoint(&fork);
  builder.CreateStore(usual, variable);

  for (const auto &[from, incoming] : zip_equal(phi.blocks(), phi.incoming_values())) {
    Value *value = incoming;
    if (value == usual) continue;
    auto *branch = cast<BranchInst>(from->getTerminator());
    builder.SetInsertPoint(branch);
    if (branch->isConditional()) {
      const bool joinsIfTrue = branch->getSuccessor(0) == join;
      value = builder.CreateSelect(branch->getCondition(), joinsIfTrue ? value : usual,
                                   joinsIfTrue ? usual : value);
    }
    builder.CreateStore(value, variable);
  }

  builder.SetInsertPoint(join->getFirstInsertionPt());
  phi.replaceAllUsesWith(builder.CreateLoad(phi.getType(), variable));
  phi.eraseFromParent();
}

} // namespace

void demoteWideJoins(Function &kernel, const ShapeInfo &shapes) {
  SmallVector<PHINode *> wide;
  for (BasicBlock &block : kernel)
    for (PHINode &phi : block.phis())
      if (phi.getNumIncomingValues() > thresholds::wideJoinEdges && suitsMemory(*phi.getType()) &&
          !shapes[&phi].isUniform())
        wide.push_back(&phi);
  if (wide.empty()) return;

  const DominatorTree dominators(kernel);
  for (PHINode *phi : wide)
    demote(*phi, *dominators[phi->getParent()]->getIDom()->getBlock()->getTerminator(), dominators);
}

} // namespace weft
