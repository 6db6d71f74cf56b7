#pragma once

#include <llvm/IR/Function.h>

namespace weft {

/// Answers `to_local` and its kin, in an inlined kernel.
///
/// A cast between address spaces changes no bits, so a pointer of unknown origin is compared with
/// the bounds of the memory that the thread lends the group.
void lowerGenericPointers(llvm::Function &kernel);

} // namespace weft
