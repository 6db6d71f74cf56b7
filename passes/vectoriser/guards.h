#pragma once

#include "vectoriser/wide_builder.h"

/// A guard is a branch such as `if (id < n)` that diverges in theory, but that nearly every step
/// takes as a whole. If it comes before any side effect, the wide code can treat it as uniform
/// and decline the rare step that is divided, so that what the guard protects needs no mask.
namespace weft {

/// The blocks that end in guards, given shapes that were found without any.
BlockSet findGuards(const ShapeAnalysis &shapes);

/// Each of the two is true only if it holds for the whole step. Both may be false.
struct Verdict {
  llvm::Value *allTrue, *allFalse;
};

Verdict emitGuardTest(WideBuilder &builder, llvm::Value *condition);

} // namespace weft
