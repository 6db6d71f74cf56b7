#pragma once

#include "weft/driver/kernel_info.h"

#include <llvm/IR/Module.h>

namespace weft {

/// Makes the code of `Variant::perturbed`, which changes only what OpenCL leaves open.
///
/// Every private variable starts with all its bits set, which is a NaN or -1, and so do a shuffle
/// from a work-item that takes no part and the padding of a 3-vector. `fmin` and `fmax` take the
/// other zero. The work-items of a group take their ids from the last to the first, unless they
/// form sub-groups or cannot see the group. The variables must still be in memory.
void perturb(llvm::Module &module, const KernelInfo &kernel);

} // namespace weft
