#pragma once

#include "signature.h"

#include <llvm/IR/Function.h>

namespace weft::builtins {

/// If `function` is `pow` or `pown`, turns its calls with a literal exponent from 1 to 8 into
/// multiplications. Their seven roundings at most stay within the 16 ulp allowed, and they give the
/// same zeros, infinities and NaNs.
void expandSmallPowers(llvm::Function &function, const Signature &signature);

} // namespace weft::builtins
