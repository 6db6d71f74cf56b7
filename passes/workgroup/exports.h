#pragma once

#include "weft/driver/kernel_info.h"
#include "workgroup/scratch_layout.h"

namespace weft {

/// Defines the symbols of `weft/abi/cpu.h`, through which the driver calls `loops`.
///
/// After the kernel's own arguments, that function takes the `LaunchRange`, the first group and the
/// end of the groups, the address of the local arguments as a number, and each area of `layout`.
void defineExports(llvm::Function &loops, const KernelInfo &info, const RegionGraph &graph,
                   const ScratchLayout &layout);

} // namespace weft
