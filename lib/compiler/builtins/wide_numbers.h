#pragma once

#include <llvm/IR/Module.h>

namespace weft::builtins {

/// Has `kernel-lib/wide.cl` do what no device has instructions for: the arithmetic of `long
/// double`, which afterwards is only moved, and conversions between floating point and integers of
/// over 64 bits.
void lowerWideNumbers(llvm::Module &module);

/// Whether `lowerWideNumbers` takes this intrinsic on a `long double`.
bool hasQuadForm(llvm::Intrinsic::ID intrinsic);

} // namespace weft::builtins
