#pragma once

#include "compilation.h"
#include "weft/driver/kernel_info.h"

#include <llvm/IR/Module.h>

/// The passes behind gdb, `--verify` and `weft explain`.
namespace weft {

/// Gives the kernel its own source lines, and notes what gdb or an explanation will need of them.
void prepareLines(Compilation &compilation);

/// Drops the records of variables, and the lines too unless gdb or an explanation needs them.
void keepOnlyLines(Compilation &compilation);

/// Makes the code of `Variant::perturbed`, which changes only what OpenCL leaves open.
///
/// Every private variable starts with all its bits set, which is a NaN or -1, and so do a shuffle
/// from a work-item that takes no part and the padding of a 3-vector. `fmin` and `fmax` take the
/// other zero. The work-items of a group take their ids from the last to the first, unless they
/// form sub-groups or cannot see the group. The variables must still be in memory.
void perturb(llvm::Module &module, const KernelInfo &kernel);

/// Prints the plan of each region, in the form of a compiler's diagnostics. `forbidden` says why
/// the regions without sub-group functions have none, if that is so.
std::string explainPlans(Compilation &compilation, std::optional<Reason> forbidden);

} // namespace weft
