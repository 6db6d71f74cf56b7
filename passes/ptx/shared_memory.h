#pragma once

#include "weft/driver/kernel_info.h"

#include <llvm/IR/Module.h>

namespace weft::ptx {

/// The launch's dynamic shared memory, which is declared at first need.
llvm::GlobalVariable &dynamicSharedMemory(llvm::Module &module);

/// Gives the kernel's `local` variables their places, as weft/abi/ptx.h describes.
///
///     store i32 1, ptr addrspace(3) @large  ->  store i32 1, ptr addrspace(3) @shared.dynamic
///
/// Most stay as they are, which keeps them apart for alias analysis, and the assembler lays them
/// out. Near the static limit, where its padding might be too much, they become parts of one
/// array, and beyond it parts of dynamic shared memory.
void placeLocalVariables(llvm::Function &kernel, const KernelInfo &info);

} // namespace weft::ptx
