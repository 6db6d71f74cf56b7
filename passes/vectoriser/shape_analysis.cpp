#include "vectoriser/shape_analysis.h"

#include "common/sub_groups.h"
#include "common/synchronisation.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {

bool runsOncePerItem(const Instruction &instruction) {
  // Volatile and atomic loads count as writes.
  return isa<AllocaInst>(instruction) || instruction.mayWriteToMemory();
}

ShapeAnalysis::ShapeAnalysis(Function &function, const Step &step, const Variant &variant,
                             BlockSet guards)
    : schedule_(function), step_(step), variant_(variant), guards_(std::move(guards)) {
  solve();
}

ShapeAnalysis::ShapeAnalysis(Function &function)
    : schedule_(function), wholeGroup_(true), unstableReads_(findUnstableReads(function)) {
  solve();
}

bool ShapeAnalysis::diverges(const BasicBlock &block) const {
  const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  return branch && branch->isConditional() && !isGuard(block) &&
         !(*this)[branch->getCondition()].isUniform();
}

void ShapeAnalysis::solve() {
  for (bool changed = true; changed;) {
    changed = false;
    schedule_.update([&](const BasicBlock &block) { return diverges(block); });
    for (const Schedule::Node &node : schedule_.nodes()) {
      if (!node.block) continue;
      for (const Instruction &instruction : *node.block) {
        if (instruction.getType()->isVoidTy()) continue;
        const Shape found = evaluate(instruction);
        const auto [entry, isNew] = shapes_.try_emplace(&instruction, found);
        const Shape weakened = meet(entry->second, found);
        changed |= isNew || weakened != entry->second;
        entry->second = weakened;
      }
    }
  }
}

Shape ShapeAnalysis::evaluateId(unsigned dimension, unsigned startMultiple) const {
  if (wholeGroup_) return Shape::varying();
  if (dimension == step_.order[0])
    return {.stride = 1, .alignment = Log2_32(std::min(step_.width(), startMultiple))};
  return {.byRow = dimension == step_.order[1] && step_.rows > 1};
}

Shape ShapeAnalysis::evaluatePhi(const PHINode &phi) const {
  std::optional<Shape> shape;
  bool merges = false;
  for (const auto &[value, from] : zip(phi.incoming_values(), phi.blocks())) {
    merges |= schedule_.merges(*from, *phi.getParent());
    const bool notYetSeen = isa<Instruction>(value) && !shapes_.contains(value);
    if (notYetSeen || isa<UndefValue>(value)) continue;
    shape = shape ? meet(*shape, (*this)[value]) : (*this)[value];
  }
  if (!merges) return shape.value_or(Shape());
  Shape merged = shape ? blend(*shape, *shape) : Shape::varying();
  merged.byRow = step_.rows > 1;
  return merged;
}

Shape ShapeAnalysis::evaluate(const Instruction &instruction) const {
  if (const auto *phi = dyn_cast<PHINode>(&instruction)) return evaluatePhi(*phi);

  const auto primitive = calledPrimitive(instruction);
  if (primitive == Primitive::LocalId)
    return evaluateId(queriedDimension(instruction), step_.width());
  if (primitive == Primitive::GlobalId) {
    const unsigned dimension = queriedDimension(instruction);
    return evaluateId(dimension, variant_.zeroOffset ? sizeMultiple(variant_, dimension) : 1);
  }
  if (primitive == Primitive::StepIndex)
    return wholeGroup_ ? Shape::varying() : Shape{.byRow = step_.rows > 1, .stride = 1};

  if (primitive == Primitive::SubGroupLane) return Shape::varying();
  if (isCollective(primitive) && !wholeGroup_) {
    const Collective collective{cast<CallInst>(instruction)};
    if (primitive == Primitive::SubGroupBallot ||
        (primitive == Primitive::SubGroupShuffle && (*this)[collective.lane()].isUniform()) ||
        (primitive == Primitive::SubGroupReduce && collective.hasOneCluster(step_.width())))
      return {};
  }
  if (runsOncePerItem(instruction) || unstableReads_.contains(&instruction))
    return Shape::independent();
  const Shape shape = deriveShape(
      instruction, [&](const Value *operand) { return (*this)[operand]; }, step_.lanes,
      step_.width());
  // A function might fault or never end on what an inactive row would pass it.
  const bool callsFunction = isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
  return callsFunction && shape.byRow ? Shape::independent() : shape;
}

} // namespace weft
