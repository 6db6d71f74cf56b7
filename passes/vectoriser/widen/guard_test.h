#pragma once

#include "vectoriser/widen/wide_builder.h"

namespace weft {

/// Each of the two is true only if it holds for the whole step. Both may be false.
struct GuardOutcome {
  llvm::Value *allTrue, *allFalse;
};

/// Tests the condition of a guard (`plan/guards.h`), from the ends of each row if it can.
GuardOutcome emitGuardTest(WideBuilder &builder, llvm::Value *condition);

} // namespace weft
