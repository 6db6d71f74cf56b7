#include "vectoriser/plan/legality.h"

#include "analysis/waiting.h"
#include "common/sub_groups.h"
#include "common/synchronisation.h"

using namespace llvm;

namespace weft {
namespace {

bool fitsVectors(Type *type) {
  return type->isVoidTy() || type->isLabelTy() ||
         all_of(componentTypes(type), VectorType::isValidElementType);
}

} // namespace

std::optional<Reason> findIllegality(const ShapeInfo &shapes) {
  const Schedule &schedule = shapes.schedule();
  const bool needsLockStep = hasCollectives(*schedule.nodes().front().block->getParent());
  for (const Schedule::Node &node : schedule.nodes()) {
    if (!node.block) continue;
    for (const Instruction &instruction : *node.block) {
      if (!needsLockStep && calledPrimitive(instruction) == Primitive::PrintfBuffer)
        return Reason::Prints;
      if (!needsLockStep && mayWaitInside(instruction)) return Reason::MayWait;
      if (!fitsVectors(instruction.getType()) || !all_of(instruction.operands(), [](Value *value) {
            return fitsVectors(value->getType());
          }))
        return Reason::UnsupportedType;
    }
  }
  if (needsLockStep) return std::nullopt;
  for (const Loop *waiting : findWaitingLoops(schedule.loops(), shapes.variant()))
    for (const Loop *loop = waiting; loop; loop = loop->getParentLoop())
      if (schedule.isDivergent(*loop)) return Reason::MayWait;
  return std::nullopt;
}

} // namespace weft
