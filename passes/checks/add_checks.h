#pragma once

#include "weft/driver/kernel_info.h"

#include <llvm/IR/PassManager.h>

/// Checked mode: code that finds its own faults. `weft/abi/checked.h` has the driver's side.
namespace weft {

/// Gives a kernel the `checked::State` as a last argument, and returns its new description.
KernelInfo addCheckArgument(llvm::Module &module, const KernelInfo &kernel);

/// Tests the bounds and alignment of each access in the object that its pointer was made from,
/// watches local memory for races, and has each work-item say which barrier it has reached.
///
///     store i32 %x, ptr %p  ->  call @weft.check.fail(%offset >= %room, hook, %state, ...)
///                               store i32 %x, ptr %p
///
/// Takes unoptimised code from `addCheckArgument` and `inlineVerbatim`, and adds `checked::Tables`.
/// Within a region, the work-item with local id 0 must then start first.
void addChecks(llvm::Function &kernel, const KernelInfo &info,
               llvm::FunctionAnalysisManager &analyses);

/// Turns those calls (`check_builder.h`) into `if (condition) hook(...)`, in the work-item loops.
llvm::PreservedAnalyses lowerChecks(llvm::Function &function);

} // namespace weft
