#pragma once

#include "cpu/regions.h"
#include "weft/kernel_info.h"

namespace weft {

/// Wraps each region in loops over the work-items, and all of them in a loop over the groups.
///
/// Consumes the regions and `kernel`, the declaration that `cutAtBarriers` left, and defines the
/// symbols of `weft/cpu_abi.h`. No primitive, scratch variable or `local` variable remains.
/// Returns the function that holds the loops.
llvm::Function &buildGroupLoops(llvm::Function &kernel, const RegionGraph &graph,
                                const KernelInfo &info, const Variant &variant);

} // namespace weft
