#include "workarounds/workarounds.h"

#include "workarounds/fence.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

#include <optional>

using namespace llvm;

namespace weft {
namespace {

constexpr unsigned registerBits = 512, narrowedBits = 128;

unsigned laneCount(const Value &value) {
  return cast<FixedVectorType>(value.getType())->getNumElements();
}

std::optional<unsigned> knownLane(const Value *index, unsigned lanes) {
  const auto *constant = dyn_cast<ConstantInt>(index);
  if (!constant || constant->uge(lanes)) return std::nullopt;
  return constant->getZExtValue();
}

/// The lanes in which a constant makes the operand irrelevant, like the second of `x & (1, 0)`.
APInt ignoredLanes(const Use &use) {
  const auto *user = cast<Instruction>(use.getUser());
  const unsigned side = use.getOperandNo();
  const Value *decider = nullptr;
  const Constant *ignoring = nullptr;
  if (user->isBinaryOp()) {
    decider = user->getOperand(1 - side);
    ignoring = ConstantExpr::getBinOpAbsorber(user->getOpcode(), user->getType()->getScalarType());
  } else if (isa<SelectInst>(user) && side != 0) {
    decider = user->getOperand(0);
    ignoring = ConstantInt::getBool(user->getContext(), side == 2);
  }
  APInt ignored = APInt::getZero(laneCount(*use));
  if (ignoring && isa<Constant>(decider) && decider->getType()->isVectorTy())
    for (unsigned lane = 0; lane < ignored.getBitWidth(); ++lane)
      ignored.setBitVal(lane, cast<Constant>(decider)->getAggregateElement(lane) == ignoring);
  return ignored;
}

/// Which lanes of a block's vectors matter, as far as the code generator can tell. It sees one
/// block at a time, so a use elsewhere reads every lane.
class UsedLanes {
public:
  explicit UsedLanes(const BasicBlock &block) {
    for (const Instruction &instruction : reverse(block)) {
      if (isa<PHINode>(instruction) || !instruction.getType()->isVectorTy()) continue;
      APInt lanes = APInt::getZero(laneCount(instruction));
      for (const Use &use : instruction.uses()) lanes |= readBy(use);
      used_.try_emplace(&instruction, std::move(lanes));
    }
  }

  APInt readBy(const Use &use) const {
    const unsigned lanes = laneCount(*use);
    const auto *user = cast<Instruction>(use.getUser());
    if (user->getParent() != cast<Instruction>(use)->getParent()) return APInt::getAllOnes(lanes);
    if (isa<ExtractElementInst>(user))
      if (const auto lane = knownLane(user->getOperand(1), lanes))
        return APInt::getOneBitSet(lanes, *lane);

    const auto found = used_.find(user);
    if (found == used_.end()) return APInt::getAllOnes(lanes);
    APInt wanted = found->second;
    if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(user)) {
      APInt first, second;
      getShuffleDemandedElts(int(lanes), shuffle->getShuffleMask(), wanted, first, second,
                             /*AllowUndefElts=*/true);
      return use.getOperandNo() == 0 ? first : second;
    }
    if (isa<InsertElementInst>(user)) {
      if (const auto lane = knownLane(user->getOperand(2), lanes)) wanted.clearBit(*lane);
      return wanted;
    }
    const unsigned resultLanes = wanted.getBitWidth();
    if (isa<BitCastInst>(user) && (lanes % resultLanes == 0 || resultLanes % lanes == 0))
      return APIntOps::ScaleBitMask(wanted, lanes);
    return isNotCrossLaneOperation(user) ? wanted & ~ignoredLanes(use) : APInt::getAllOnes(lanes);
  }

private:
  DenseMap<const Value *, APInt> used_;
};

/// Whether, of some register, only the start is read.
bool readsOnlyAStart(const APInt &lanes, unsigned laneBits) {
  const unsigned perRegister = registerBits / laneBits;
  for (unsigned first = 0; first < lanes.getBitWidth(); first += perRegister) {
    const APInt part = lanes.extractBits(std::min(perRegister, lanes.getBitWidth() - first), first);
    if (!part.isZero() && !part.isAllOnes() && part.getActiveBits() * laneBits <= narrowedBits)
      return true;
  }
  return false;
}

/// Whether the instruction may become a permutation. Insertions of another vector's elements do.
bool permutes(const Instruction &instruction) {
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    return !shuffle->isZeroEltSplat() && !shuffle->isIdentityWithPadding() && !shuffle->isConcat();
  return isa<InsertElementInst>(instruction) && isa<ExtractElementInst>(instruction.getOperand(1));
}

/// The permutations of a block and what is made from them by casts, shuffles and insertions, each
/// with whether a cast lies on the way.
MapVector<Instruction *, bool> findPermuted(BasicBlock &block) {
  MapVector<Instruction *, bool> permuted;
  for (Instruction &instruction : block) {
    if (!isa<ShuffleVectorInst, InsertElementInst, CastInst>(instruction) ||
        !instruction.getType()->isVectorTy())
      continue;
    if (permutes(instruction)) permuted[&instruction] = false;
    for (Value *operand : instruction.operands()) {
      const auto source = permuted.find(dyn_cast<Instruction>(operand));
      if (source == permuted.end()) continue;
      const bool isCast = source->second || instruction.isCast();
      permuted[&instruction] |= isCast;
    }
  }
  return permuted;
}

void fenceShuffles(BasicBlock &block) {
  const MapVector<Instruction *, bool> permuted = findPermuted(block);
  if (permuted.empty()) return;
  const UsedLanes used(block);
  MapVector<Instruction *, SmallVector<Use *>> exposed;
  for (const auto &[vector, isCast] : permuted) {
    const unsigned bits = block.getDataLayout().getTypeSizeInBits(vector->getType());
    const unsigned laneBits = bits / laneCount(*vector);
    // A short vector may be a wide permutation, truncated.
    if ((bits <= narrowedBits && !isCast) || bits % 32 != 0 || laneBits > narrowedBits) continue;
    for (Use &use : vector->uses()) {
      // These are merged with the permutation before any instruction is chosen.
      if (isa<InsertElementInst>(use.getUser()) ||
          (!isCast && isa<ExtractElementInst>(use.getUser())))
        continue;
      if (readsOnlyAStart(used.readBy(use), laneBits)) exposed[vector].push_back(&use);
    }
  }
  for (const auto &[vector, uses] : exposed) fence(*vector, uses);
}

} // namespace

PreservedAnalyses keepShufflesWide(Function &function) {
  for (BasicBlock &block : function) fenceShuffles(block);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
