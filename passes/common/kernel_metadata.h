#pragma once

#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <llvm/IR/Module.h>

namespace weft {

/// A module flag that is 1 if every part of the program allows non-uniform work-groups.
inline constexpr llvm::StringLiteral edgeGroupsFlag = "weft.edge-groups";

/// Clang puts a kernel's body in a plain function, whose name is this and then the kernel's.
inline constexpr llvm::StringLiteral kernelBodyPrefix = "__clang_ocl_kern_imp_";

/// Kernels are known by their calling convention: Clang gives their helpers the metadata too.
inline bool isKernel(const llvm::Function &function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

/// The `local` variables that the kernel can reach. Laid out in this order, each at its alignment,
/// they take `KernelInfo::localBytes`.
std::vector<llvm::GlobalVariable *> localVariables(const llvm::Function &kernel);

/// Describes the kernels of a `spir64` module that has its built-ins and is not yet optimised.
///
/// This is the only reader of OpenCL's metadata, for every target. Optimisation may drop it.
std::vector<KernelInfo> readKernelMetadata(const llvm::Module &module, const Target &target);

std::optional<size_t> requiredSubGroupSize(const llvm::Function &kernel);

} // namespace weft
