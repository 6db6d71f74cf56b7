#pragma once

#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <llvm/IR/Function.h>

namespace weft {

/// Makes what the optimiser may assume of a kernel's arguments true for a CPU launch.
///
/// Structs passed by value become pointers into the argument block, which nothing may change.
void prepareArguments(llvm::Function &kernel, const KernelInfo &info, const Variant &variant);

} // namespace weft
