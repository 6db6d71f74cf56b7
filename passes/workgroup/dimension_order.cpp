#include "workgroup/passes.h"

#include "common/primitives.h"
#include "thresholds.h"
#include "vectoriser/plan/vector_plan.h"
#include "workgroup/added_barriers.h"

using namespace llvm;

namespace weft {

SmallVector<DimensionOrder> otherDimensionOrders(const Function &kernel, const Variant &variant) {
  SmallVector<DimensionOrder> others;
  for (const DimensionOrder order : {DimensionOrder{1, 0, 2}, DimensionOrder{2, 1, 0}})
    if (std::max(variant.localSize[order[0]], variant.localSizeMultiple[order[0]]) >= 4 &&
        usesIdIn(kernel, order[0]))
      others.push_back(order);
  return others;
}

DimensionOrder chooseDimensionOrder(Function &kernel, const Variant &variant,
                                    FunctionAnalysisManager &analyses) {
  DimensionOrder best{0, 1, 2};
  if (dependsOnOrder(kernel, analyses.getResult<LoopAnalysis>(kernel), variant)) return best;
  const auto workOf = [&](const DimensionOrder &order) {
    const VectorPlanner planner{kernel, variant, order, /*isInHugeKernel=*/false, analyses};
    const Step step = planner.singleVector();
    return step.isScalar() ? planner.cost(step).scalarWork : planner.cost(step).vectorWork;
  };
  double bestWork = thresholds::dimensionWorkShare * workOf(best);
  for (const DimensionOrder &order : otherDimensionOrders(kernel, variant))
    if (const double work = workOf(order); work < bestWork)
      std::tie(best, bestWork) = std::pair(order, work);
  return best;
}

} // namespace weft
