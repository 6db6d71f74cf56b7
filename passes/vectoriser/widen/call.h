#pragma once

#include "vectoriser/plan/call_plan.h"
#include "vectoriser/widen/wide_builder.h"

/// The convention of a wide subroutine. It takes each argument in the forms that its shape has
/// (`WideBuilder`) and then the mask, and returns the vectors of its result in a struct.
///
///     define float @f(ptr %table, float %x)
///  -> define { <8 x float> } @f.8x1(ptr %table, <8 x float> %x, <8 x i1> %mask)
///
/// At least one lane of the mask is active.
namespace weft {

llvm::Function &declareWideSubroutine(const CallPlan &plan);

/// In the wide subroutine: defines the scalar one's arguments, and sets the mask.
void receiveArguments(WideBuilder &builder, const CallPlan &plan);
void returnResult(WideBuilder &builder, llvm::ReturnInst &end);

/// Calls `plan.wide` for the builder's active work-items.
void widenCall(WideBuilder &builder, llvm::CallInst &call, const CallPlan &plan);

} // namespace weft
