#include "vectoriser/guards.h"

#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {
namespace {

constexpr unsigned maxDepth = 12;

/// Whether `condition` changes only a few times along a row.
bool isCoherent(Value *condition, const ShapeAnalysis &shapes, unsigned depth = 0) {
  if (shapes[condition].isUniformInRow()) return true;
  Value *left = nullptr, *right = nullptr;
  if (match(condition, m_ICmp(m_Value(left), m_Value(right))))
    return shapes[left].bits >= 24 && shapes[right].bits >= 24;
  if (depth == maxDepth) return false;
  if (match(condition, m_Not(m_Value(left)))) return isCoherent(left, shapes, depth + 1);
  return match(condition, m_LogicalOp(m_Value(left), m_Value(right))) &&
         isCoherent(left, shapes, depth + 1) && isCoherent(right, shapes, depth + 1);
}

/// Declining a step costs all of its speed, so a guard must protect most of the work after it.
bool protectsMostWork(const ShapeAnalysis &shapes, unsigned guard) {
  const Schedule &schedule = shapes.schedule();
  const auto isWide = [&](const Instruction &instruction) {
    return !instruction.isTerminator() && any_of(instruction.operands(), [&](const Value *operand) {
      return !shapes[operand].isUniform();
    });
  };
  const auto &nodes = schedule.nodes();
  double inside = 0, after = 0;
  bool joined = false;
  for (const Schedule::Node &node : drop_begin(nodes, guard + 1)) {
    if (!node.block) continue;
    joined |= schedule.parentOf(*node.block) == nodes[guard].block &&
              schedule.alwaysFollowsParent(*node.block);
    (joined ? after : inside) += count_if(*node.block, isWide) *
                                 std::pow(loopTrips, schedule.loops().getLoopDepth(node.block));
  }
  return inside >= after;
}

Verdict testLanes(WideBuilder &builder, Value *condition) {
  Mask lanes;
  for (unsigned part = 0; part < builder.rowsOf(condition) * builder.step.vectors; ++part)
    lanes.push_back(builder.CreateFreeze(builder.vector(condition, part)));
  return {builder.allOf(lanes), builder.CreateNot(builder.anyOf(lanes))};
}

/// If a row's values do not wrap, its two ends decide a comparison with a uniform bound.
Verdict testEnds(WideBuilder &builder, CmpInst::Predicate predicate, Value *moving, Value *bound,
                 unsigned row) {
  const int64_t span = builder.shapes[moving].stride * (builder.step.width() - 1);
  Value *low = builder.CreateFreeze(builder.scalar(moving, row));
  Value *high = builder.CreateAdd(low, ConstantInt::getSigned(low->getType(), span));
  if (span < 0) std::swap(low, high);
  bound = builder.CreateFreeze(builder.scalar(bound, row));
  Value *ordered = builder.CreateICmp(
      CmpInst::isSigned(predicate) ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, low, high);

  const auto holdsForAll = [&](CmpInst::Predicate test) -> Value * {
    if (test == CmpInst::ICMP_EQ) return builder.getFalse();
    Value *holds =
        test == CmpInst::ICMP_NE
            ? builder.CreateOr(builder.CreateICmpULT(bound, low),
                               builder.CreateICmpUGT(bound, high))
            : builder.CreateICmp(test, ICmpInst::isLT(test) || ICmpInst::isLE(test) ? high : low,
                                 bound);
    return builder.CreateAnd(ordered, holds);
  };
  return {holdsForAll(predicate), holdsForAll(CmpInst::getInversePredicate(predicate))};
}

std::optional<Verdict> testRow(WideBuilder &builder, Value *condition, unsigned row) {
  if (builder.shapes[condition].isUniformInRow()) {
    Value *value = builder.CreateFreeze(builder.scalar(condition, row));
    return Verdict{value, builder.CreateNot(value)};
  }
  const auto *compare = dyn_cast<ICmpInst>(condition);
  if (!compare) return std::nullopt;
  for (const unsigned side : {0, 1}) {
    Value *moving = compare->getOperand(side), *bound = compare->getOperand(1 - side);
    const Shape shape = builder.shapes[moving];
    if (shape.isExact() && isInt<16>(shape.stride) &&
        moving->getType()->getScalarSizeInBits() >= 32 && builder.shapes[bound].isUniformInRow())
      return testEnds(builder, side ? compare->getSwappedPredicate() : compare->getPredicate(),
                      moving, bound, row);
  }
  return std::nullopt;
}

Verdict test(WideBuilder &builder, Value *condition, unsigned depth) {
  Value *left = nullptr, *right = nullptr;
  if (depth < maxDepth && match(condition, m_Not(m_Value(left)))) {
    const Verdict inner = test(builder, left, depth + 1);
    return {inner.allFalse, inner.allTrue};
  }
  if (depth < maxDepth && match(condition, m_LogicalOp(m_Value(left), m_Value(right)))) {
    const Verdict a = test(builder, left, depth + 1), b = test(builder, right, depth + 1);
    const bool both = match(condition, m_LogicalAnd());
    return {builder.CreateBinOp(both ? Instruction::And : Instruction::Or, a.allTrue, b.allTrue),
            builder.CreateBinOp(both ? Instruction::Or : Instruction::And, a.allFalse, b.allFalse)};
  }

  Verdict verdict{builder.getTrue(), builder.getTrue()};
  for (unsigned row = 0; row < builder.rowsOf(condition); ++row) {
    const auto inRow = testRow(builder, condition, row);
    if (!inRow) return testLanes(builder, condition);
    verdict = {builder.CreateAnd(inRow->allTrue, verdict.allTrue),
               builder.CreateAnd(inRow->allFalse, verdict.allFalse)};
  }
  return verdict;
}

} // namespace

BlockSet findGuards(const ShapeAnalysis &shapes) {
  BlockSet guards;
  for (const auto &[index, node] : enumerate(shapes.schedule().nodes())) {
    if (!node.block) continue;
    if (any_of(*node.block, [](const Instruction &step) { return step.mayWriteToMemory(); })) break;
    if (!shapes.diverges(*node.block)) continue;
    const auto *branch = cast<BranchInst>(node.block->getTerminator());
    const bool predictable =
        isCoherent(branch->getCondition(), shapes) || hasBranchWeightMD(*branch);
    if (node.loop || !predictable || !protectsMostWork(shapes, index)) break;
    guards.insert(node.block);
  }
  return guards;
}

Verdict emitGuardTest(WideBuilder &builder, Value *condition) {
  return test(builder, condition, 0);
}

} // namespace weft
