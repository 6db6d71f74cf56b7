#pragma once

#include "weft/abi/checked.h"

#include <llvm/IR/Instruction.h>

namespace weft {

/// One read or write of memory. A block copy has one of each.
struct MemoryAccess {
  llvm::Instruction *instruction;
  checked::Action action;
  llvm::Value *pointer;
  llvm::Value *bytes; ///< An integer of any width.
  llvm::Align alignment;
  bool startsUpdate = false; ///< It is the read of `x += y`, and races only if the write does.

  bool writes() const {
    return action == checked::Action::Write || action == checked::Action::AtomicWrite;
  }
};

std::vector<MemoryAccess> findAccesses(llvm::Function &kernel);

struct ByteRun {
  uint64_t offset, bytes;
};

/// The bytes that the source means by a load or store of a vector. Clang reaches `v.x` through the
/// whole of `v`, and a vector of three through one of four.
llvm::SmallVector<ByteRun, 2> accessedByteRuns(const llvm::Instruction &loadOrStore);

} // namespace weft
