#pragma once

#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <llvm/IR/Function.h>

namespace weft::ptx {

/// Replaces `kernel` with the entry that weft/abi/ptx.h describes, and returns that.
///
///     define spir_kernel @k(%out)       define ptx_kernel @weft_k(%out, ptr byval %launch)
///       %x = call @get_local_id(0)  ->    %x = zext (call @llvm.nvvm.read.ptx.sreg.tid.x())
///       call @__weft_barrier()            call @llvm.nvvm.barrier.cta.sync.aligned.all(0)
///
/// Ids come from special registers and the launch values. Symbols get names that PTX accepts.
llvm::Function &buildEntry(llvm::Function &kernel, const KernelInfo &info, const Variant &variant);

} // namespace weft::ptx
