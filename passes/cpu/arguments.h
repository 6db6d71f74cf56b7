#pragma once

#include "weft/kernel_info.h"
#include "weft/target.h"

#include <llvm/IR/Function.h>

namespace weft {

/// Makes what the optimiser may assume of a kernel's arguments true for a CPU launch.
///
/// Runs before inlining, as `keepFactsOfSharedMemory` must. Structs passed by value become pointers
/// into the argument block, which nothing may change.
void prepareArguments(llvm::Function &kernel, const KernelInfo &info, const Variant &variant);

} // namespace weft
