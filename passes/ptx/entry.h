#pragma once

#include "weft/kernel_info.h"
#include "weft/target.h"

#include <llvm/IR/Function.h>

namespace weft::ptx {

/// Replaces `kernel` with the entry that weft/ptx_abi.h describes, and returns that.
///
/// Expects a kernel into which every function that uses a `Primitive` has been inlined. Leaves no
/// primitive: ids come from PTX's special registers and the launch values, and barriers are
/// `bar.sync`. Every other symbol gets a name that PTX accepts.
llvm::Function &buildEntry(llvm::Function &kernel, const KernelInfo &info, const Variant &variant);

} // namespace weft::ptx
