#include "vectoriser/plan/call_plan.h"

#include "common/call_graph.h"
#include "common/normal_form.h"
#include "common/synchronisation.h"
#include "thresholds.h"
#include "vectoriser/plan/legality.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

/// Forgets what would only make for more versions.
Shape forArgument(Shape shape) {
  if (!shape.strided) return Shape::varying();
  shape.alignment = 0;
  return shape;
}

} // namespace

CallPlan::CallPlan(Function &subroutine, const Step &step, const Variant &variant,
                   ArrayRef<Shape> arguments, FunctionAnalysisManager &analyses)
    : subroutine(subroutine), arguments(arguments), shapes(subroutine, step, variant, arguments) {
  const VectorUnit unit(analyses.getResult<TargetIRAnalysis>(subroutine));
  const Cost cost(shapes, unit, analyses);
  scalarWork = cost.scalarWork;
  plannedWork = scalarWork + thresholds::scalarisedWork;
  isWidened = !isRetrying(subroutine) && cost.vectorWork < plannedWork && !findIllegality(shapes) &&
              none_of(instructions(subroutine), IsaPred<AllocaInst>);
  if (!isWidened) return;
  plannedWork = cost.vectorWork;
  layouts = Packing(shapes, unit);
}

CallPlan *planCall(const Instruction &call, const ShapeInfo &callerShapes,
                   FunctionAnalysisManager &analyses) {
  Function *subroutine = calledSubroutine(call);
  const auto *form =
      subroutine ? analyses.getCachedResult<NormalFormAnalysis>(*subroutine) : nullptr;
  Step step = callerShapes.step();
  if (!form || !form->holds || step.rows > 1) return nullptr;
  step.partial = false; // The mask is a parameter.

  SmallVector<Shape> arguments;
  for (const Value *argument : cast<CallInst>(call).args())
    arguments.push_back(forArgument(callerShapes[argument]));
  auto &plans = analyses.getResult<CallPlanAnalysis>(*subroutine);
  const auto find = [&] {
    return find_if(plans, [&](const CallPlan &plan) {
      return plan.shapes.step() == step && plan.arguments == arguments;
    });
  };
  if (find() == plans.end() && count_if(plans, [&](const CallPlan &plan) {
                                 return plan.shapes.step() == step;
                               }) >= thresholds::maxSubroutineVersions) {
    // An argument that every version so far agrees on is likely to stay that way.
    for (const CallPlan &plan : plans)
      for (const auto &[own, other] : zip_equal(arguments, plan.arguments))
        if (own != other) own = Shape::varying();
  }
  if (const auto known = find(); known != plans.end()) return &*known;
  return &plans.emplace_back(*subroutine, step, callerShapes.variant(), arguments, analyses);
}

} // namespace weft
