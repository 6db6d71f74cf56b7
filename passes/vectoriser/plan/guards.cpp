#include "vectoriser/plan/guards.h"

#include "thresholds.h"

#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {
namespace {

/// Whether `condition` changes only a few times along a row.
bool isCoherent(Value *condition, const ShapeInfo &shapes, unsigned depth = 0) {
  if (shapes[condition].isUniformInRow()) return true;
  Value *left = nullptr, *right = nullptr;
  if (match(condition, m_ICmp(m_Value(left), m_Value(right))))
    return shapes[left].bits >= 24 && shapes[right].bits >= 24;
  if (depth == maxGuardDepth) return false;
  if (match(condition, m_Not(m_Value(left)))) return isCoherent(left, shapes, depth + 1);
  return match(condition, m_LogicalOp(m_Value(left), m_Value(right))) &&
         isCoherent(left, shapes, depth + 1) && isCoherent(right, shapes, depth + 1);
}

/// A declined step runs the slow fallback, so a guard must protect most of the work after it.
bool protectsMostWork(const ShapeInfo &shapes, unsigned guard) {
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
    (joined ? after : inside) +=
        count_if(*node.block, isWide) *
        std::pow(thresholds::loopTrips, schedule.loops().getLoopDepth(node.block));
  }
  return inside >= after;
}

} // namespace

BlockSet findGuards(const ShapeInfo &shapes) {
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

} // namespace weft
