#pragma once

#include "analysis/shape_analysis.h"

#include <llvm/IR/DebugInfoMetadata.h>

/// What slows a region down, in the words of its source. The facts are the vectoriser's own: its
/// shapes, and the tests by which it chooses how to emit each instruction.
namespace weft {

struct Finding {
  const llvm::DILocation *location; ///< May be null.
  std::string sentence, hint;
};

/// Lets the code of built-ins, which has no lines, be told from the kernel's once it is inlined.
void markBuiltinCalls(llvm::Module &module);

/// `location`, or if that is inside a built-in, its call. Null if there is no line.
const llvm::DILocation *inSource(const llvm::DILocation *location);

/// The divergent branches, gathers, scatters and scalarised operations, in its subroutines too.
std::vector<Finding> findSlowCode(const ShapeInfo &shapes, llvm::FunctionAnalysisManager &analyses);

/// The values and private arrays that a region leaves in memory for the next.
std::vector<Finding> findKeptValues(const llvm::Function &region);

} // namespace weft
