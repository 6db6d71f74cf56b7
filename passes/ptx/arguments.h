#pragma once

#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <llvm/IR/Function.h>

namespace weft::ptx {

/// Leaves `noalias` where it holds for all the threads together, and returns the arguments that
/// are `restrict`, or as good as: distinct buffers, and structs.
llvm::SmallVector<unsigned> restrictNoAlias(llvm::Function &kernel, const KernelInfo &info,
                                            const Variant &variant);

/// Makes `argument`, which must be `restrict`, `noalias readonly` if the kernel only reads through
/// it. No thread then writes that memory, and the code generator uses `ld.global.nc`. A struct is
/// read in its parameter, where the optimiser would otherwise keep a copy. The kernel's variables
/// must be in registers.
void markIfOnlyRead(llvm::Argument &argument);

} // namespace weft::ptx
