#pragma once

#include "vectoriser/plan/vector_plan.h"

namespace weft {

/// Makes a copy of `function` that runs all the work-items of the version's step at once.
///
///     %id = call i64 @get_global_id(i32 0)        %id = call i64 @get_global_id(i32 0)
///     %p = getelementptr float, ptr %a, i64 %id   %p = getelementptr float, ptr %a, i64 %id
///     %x = load float, ptr %p                ->   %x = load <8 x float>, ptr %p
///     %y = fmul float %x, %x                      %y = fmul <8 x float> %x, %x
///
/// The copy takes the same arguments, and its work-item functions give the ids of the step's first
/// work-item. It returns false, having done nothing, if the step diverges at one of its guards.
llvm::Function &widen(llvm::Function &function, const VectorPlan::Version &version,
                      const Variant &variant, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
