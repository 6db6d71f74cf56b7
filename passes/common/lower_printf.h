#pragma once

#include <llvm/IR/Module.h>

namespace weft {

/// Replaces each call of `printf` with code that makes a record as weft/abi/printf_buffer.h says,
/// and gives 0, or -1 if there is no room for it.
///
/// Leaves calls of `Primitive::PrintfBuffer` and of the helpers in kernel-lib/printf.cl, so it runs
/// before the library is linked. The format need not be known until the kernel runs.
void lowerPrintf(llvm::Module &module);

} // namespace weft
