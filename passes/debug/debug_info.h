#pragma once

#include "workgroup/regions.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weft {

/// Carries a kernel's debug information through the CPU passes, for gdb.
///
/// Those passes move variables into scratch memory and copy code into regions. So each variable is
/// described as lying behind a pointer on the stack, which a work-item sets whenever it enters a
/// region, and each region as one inlined call of the kernel.
class DebugInfo {
public:
  /// Expects a kernel from `giveKernelItsLines`, which has a subprogram.
  explicit DebugInfo(const llvm::Function &kernel);

  /// Keeps every variable in memory, and adds `__global_id` and, if `hasGroups`, `__local_id` and
  /// `__group_id`. Expects a kernel from `inlineVerbatim`.
  ///
  /// A scalar's memory is a copy that is never read, so the passes see the same values as ever.
  void keepVariables(llvm::Function &kernel, bool hasGroups);

  /// Lets a breakpoint stop in each region that has its line.
  void separateRegions(const RegionGraph &graph);

  /// Describes the finished work-item loops.
  void attach(llvm::Function &loops);

private:
  struct Variable {
    llvm::DILocalVariable *description;
    llvm::DebugLoc location;
    unsigned pointer; ///< Its number.
    uint64_t offset;
  };

  std::string name_;
  llvm::DISubprogram *kernel_, *loops_ = nullptr;
  std::vector<Variable> variables_;
};

} // namespace weft
