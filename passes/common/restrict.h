#pragma once

#include "weft/kernel_info.h"

#include <llvm/IR/Module.h>

namespace weft {

/// Removes `noalias` from the whole module of a kernel whose work-items communicate, and returns
/// whether they do.
///
/// To LLVM it also means that a barrier cannot change the memory, so a store would be forwarded
/// across one although another work-item wrote in between. Runs before inlining, which would turn
/// it into metadata.
inline bool dropRestrictIfShared(llvm::Module &module, const KernelUses &uses) {
  if (!uses.barriers && !uses.synchronisation) return false;
  for (llvm::Function &function : module)
    if (!function.isIntrinsic())
      for (llvm::Argument &argument : function.args())
        argument.removeAttr(llvm::Attribute::NoAlias);
  return true;
}

} // namespace weft
