#pragma once

#include "vectoriser/plan/packing.h"

namespace weft {

/// How a subroutine runs for the active work-items of a step, given the shapes of its arguments.
/// All the calls that pass such arguments share the plan, and the wide copy that it leads to.
struct CallPlan {
  CallPlan(llvm::Function &subroutine, const Step &step, const Variant &variant,
           llvm::ArrayRef<Shape> arguments, llvm::FunctionAnalysisManager &analyses);

  llvm::Function &subroutine;
  llvm::SmallVector<Shape> arguments;
  ShapeInfo shapes;
  Packing layouts;
  /// For one work-item, in scalar code and as planned.
  double scalarWork = 0, plannedWork = 0;
  bool isWidened = false;         ///< Otherwise each active lane calls the scalar code in turn.
  llvm::Function *wide = nullptr; ///< Once it has been widened.
};

/// Keeps the plans of a subroutine until a pass changes it.
struct CallPlanAnalysis : llvm::AnalysisInfoMixin<CallPlanAnalysis> {
  using Result = std::list<CallPlan>;
  static Result run(llvm::Function &, llvm::FunctionAnalysisManager &) { return {}; }
  static inline llvm::AnalysisKey Key;
};

/// Null unless `call` is of a subroutine that is in normal form, and the step has one row.
CallPlan *planCall(const llvm::Instruction &call, const ShapeInfo &callerShapes,
                   llvm::FunctionAnalysisManager &analyses);

} // namespace weft
