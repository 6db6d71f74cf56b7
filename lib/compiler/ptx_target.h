#pragma once

#include "weft/target.h"

#include <llvm/Target/TargetMachine.h>

namespace weft {

/// An NVIDIA architecture as LLVM's code generator knows it.
struct PtxTarget {
  unsigned architecture; ///< 90 for `sm_90`.
  unsigned version;      ///< 78 for PTX 7.8.

  /// Throws if the target's architecture is misspelt or too old.
  static PtxTarget from(const Target &target);

  std::string name() const { return "sm_" + std::to_string(architecture); }

  /// A machine serves one thread at a time.
  std::unique_ptr<llvm::TargetMachine> createMachine(bool optimise) const;
};

} // namespace weft
