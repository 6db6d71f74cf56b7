#pragma once

#include "common/primitives.h"

#include <llvm/Analysis/AliasAnalysis.h>

namespace weft {

/// Tells LLVM that private, local and global memory are disjoint.
struct AddressSpaceAlias : llvm::AnalysisInfoMixin<AddressSpaceAlias> {
  struct Result : llvm::AAResultBase {
    llvm::AliasResult alias(const llvm::MemoryLocation &first, const llvm::MemoryLocation &second,
                            llvm::AAQueryInfo &, const llvm::Instruction *) {
      const unsigned a = memoryOf(first), b = memoryOf(second);
      return a == b || a == AddressSpace::Generic || b == AddressSpace::Generic
                 ? llvm::AliasResult::MayAlias
                 : llvm::AliasResult::NoAlias;
    }

    bool invalidate(llvm::Function &, const llvm::PreservedAnalyses &,
                    llvm::FunctionAnalysisManager::Invalidator &) {
      return false;
    }

  private:
    /// One buffer may be passed as both a `global` and a `constant` argument.
    static unsigned memoryOf(const llvm::MemoryLocation &location) {
      const unsigned space = location.Ptr->getType()->getPointerAddressSpace();
      return space == AddressSpace::Constant ? AddressSpace::Global : space;
    }
  };

  Result run(llvm::Function &, llvm::FunctionAnalysisManager &) { return Result(); }

  static inline llvm::AnalysisKey Key;
};

} // namespace weft
