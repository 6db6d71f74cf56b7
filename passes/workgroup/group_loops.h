#pragma once

#include "weft/driver/kernel_info.h"
#include "workgroup/regions.h"

namespace weft {

/// Wraps each region in loops over the work-items, and all of them in a loop over the groups.
///
///     define @k.region0()      for (group = first; group < end; ++group) {
///     define @k.region1()  ->    for (z) for (y) for (x += step) region0;
///                                for (z) for (y) for (x += step) region1; }
///
/// Consumes the regions and `kernel`, the declaration that `formRegions` left, and defines the
/// symbols of `weft/abi/cpu.h`. No `local` variable remains. Returns the function that holds the
/// loops.
llvm::Function &buildGroupLoops(llvm::Function &kernel, const RegionGraph &graph,
                                const KernelInfo &info, const Variant &variant);

} // namespace weft
