#pragma once

#include "weft/driver/kernel_effects.h"

#include <llvm/IR/Function.h>

namespace weft {

/// See `Module::effects`. The kernel has its built-ins and is not yet optimised. It is left
/// inlined, and fit only to be thrown away.
KernelEffects readEffects(llvm::Function &kernel, bool acrossDevices);

} // namespace weft
