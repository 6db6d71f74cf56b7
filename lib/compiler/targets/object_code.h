#pragma once

#include "targets/back_end.h"
#include "weft/support/jobs.h"

namespace weft {

/// The code of a finished module for a CPU: an object file, or an archive of them if `jobs` could
/// share out its functions. Throws if its calls would overflow the stack that a kernel has.
std::string emitObjects(llvm::Module &module, llvm::TargetMachine &machine, const BackEnd &backEnd,
                        const KernelInfo &kernel, Jobs *jobs);

} // namespace weft
