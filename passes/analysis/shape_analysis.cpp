#include "analysis/shape_analysis.h"

#include "common/sub_groups.h"
#include "common/synchronisation.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {

SmallVector<Type *, 4> componentTypes(Type *type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(type))
    return SmallVector<Type *, 4>(vector->getNumElements(), vector->getElementType());
  if (const auto *record = dyn_cast<StructType>(type)) return to_vector<4>(record->elements());
  if (type->isVoidTy()) return {};
  return {type};
}

bool runsOncePerItem(const Instruction &instruction) {
  // Volatile and atomic loads count as writes.
  return isa<AllocaInst>(instruction) || instruction.mayWriteToMemory();
}

ShapeInfo::ShapeInfo(Function &function, const Step &step, const Variant &variant, BlockSet guards)
    : schedule_(function), step_(step), variant_(variant), guards_(std::move(guards)) {
  solve();
}

ShapeInfo::ShapeInfo(Function &subroutine, const Step &step, const Variant &variant,
                     ArrayRef<Shape> arguments)
    : schedule_(subroutine), step_(step), variant_(variant) {
  for (const auto &[argument, shape] : zip_equal(subroutine.args(), arguments))
    shapes_[&argument] = shape;
  solve();
}

ShapeInfo::ShapeInfo(Function &function)
    : schedule_(function), wholeGroup_(true), unstableReads_(findUnstableReads(function)) {
  solve();
}

bool ShapeInfo::diverges(const BasicBlock &block) const {
  const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  return branch && branch->isConditional() && !isGuard(block) &&
         !(*this)[branch->getCondition()].isUniform();
}

void ShapeInfo::solve() {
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

Shape ShapeInfo::evaluateId(unsigned dimension, unsigned startMultiple) const {
  if (wholeGroup_) return Shape::varying();
  if (dimension == step_.order[0])
    return {.stride = 1, .alignment = Log2_32(std::min(step_.width(), startMultiple))};
  return {.byRow = dimension == step_.order[1] && step_.rows > 1};
}

Shape ShapeInfo::evaluatePhi(const PHINode &phi) const {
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

Shape ShapeInfo::evaluate(const Instruction &instruction) const {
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
      instruction, [&](const Value *operand) { return (*this)[operand]; }, step_.factor,
      step_.width());
  // A function might fault or never end on what an inactive row would pass it.
  const bool callsFunction = isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
  return callsFunction && shape.byRow ? Shape::independent() : shape;
}

const ShapeInfo &groupShapes(Function &function, FunctionAnalysisManager &analyses) {
  auto &known = analyses.getResult<ShapeAnalysis>(function).ofGroup;
  if (!known) known = std::make_unique<ShapeInfo>(function);
  return *known;
}

const ShapeInfo &stepShapes(Function &function, const Step &step, const Variant &variant,
                            const BlockSet &guards, FunctionAnalysisManager &analyses) {
  auto &known = analyses.getResult<ShapeAnalysis>(function).ofSteps;
  for (const ShapeInfo &shapes : known)
    if (shapes.step() == step && shapes.guards() == guards && shapes.variant() == variant)
      return shapes;
  return known.emplace_back(function, step, variant, guards);
}

} // namespace weft
