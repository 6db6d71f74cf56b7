#pragma once

#include "compilation.h"
#include "verify/invariants.h"

namespace weft {

/// What a pass runs on.
enum class Unit {
  Module,   ///< Once, given the kernel. It may make and erase functions, so no analysis survives.
  Function, ///< Each function that the module defines.
  Kernel,   ///< The kernel, without its subroutines.
  Code,     ///< Each of `Compilation::code`.
  Region,   ///< The main function of each region, with `Compilation::region` set.
};

/// A row of the one table of passes, from which the pipelines and `weft-opt` take them by name.
struct RegisteredPass {
  llvm::StringRef name, description;
  Unit unit = Unit::Code;
  bool isOptional = false; ///< The kernel is right without it, so it gives no invariant.
  /// A function is put into `NormalForm` for a pass that needs it, and skipped if it has none.
  Invariant needs{}, gives{}, ends{};
  /// Whether there is anything to do. Null if there always is. It changes nothing.
  bool (*applies)(llvm::Function &, Compilation &) = nullptr;
  /// A pass that only decides writes to the `Compilation`, and preserves all.
  llvm::PreservedAnalyses (*run)(llvm::Function &, Compilation &) = nullptr;
};

llvm::ArrayRef<RegisteredPass> allPasses();
/// Null if there is none.
const RegisteredPass *findPass(llvm::StringRef name);
/// Throws if there is none.
const RegisteredPass &getPass(llvm::StringRef name);

} // namespace weft
