#pragma once

#include "debug/debug_info.h"
#include "weft/driver/kernel_info.h"
#include "workgroup/regions.h"

#include <llvm/Analysis/CGSCCPassManager.h>
#include <llvm/Analysis/LoopAnalysisManager.h>
#include <llvm/Target/TargetMachine.h>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace weft {

struct CompilationOptions {
  bool optimises = true;
  bool emitsLines = false;     ///< The code gets line tables.
  bool keepsVariables = false; ///< A debugger is to show variables, so nothing is optimised.
  bool explains = false;       ///< The pipeline ends with `Compilation::explanation`.
  std::string tuning;          ///< The processor model whose timings guide scheduling, if any.
  std::vector<std::string> disabledPasses;
};

/// One kernel on its way through a pipeline: all that passes know, beside the IR.
struct Compilation {
  Compilation(llvm::Module &module, KernelInfo info, const Variant &variant,
              llvm::TargetMachine &machine, CompilationOptions options);
  ~Compilation();

  /// The functions that hold the kernel's code now: the kernel, later its regions, and at last the
  /// loops over groups with any pieces. Subroutines follow.
  llvm::SmallVector<llvm::Function *> code() const;
  /// Whether work-items run one at a time and in order, unless they call a sub-group function.
  bool keepsOrder() const { return variant.checked || options.keepsVariables; }
  /// Whether the processor has `+fma` or `+f16c`. Only some x86 processors lack them.
  bool hasFeature(llvm::StringRef feature) const;
  bool isDisabled(llvm::StringRef pass) const { return is_contained(options.disabledPasses, pass); }
  /// For passes that make or erase functions.
  void clearAnalyses();

  llvm::Module &module;
  KernelInfo info;
  const Variant variant;
  llvm::TargetMachine &machine;
  const CompilationOptions options;

  std::unique_ptr<llvm::PassBuilder> passBuilder;
  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager analyses;
  llvm::CGSCCAnalysisManager callGraphAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;

  // What passes leave for later ones.
  llvm::Function *kernel; ///< Or what has taken its place.
  llvm::SmallPtrSet<const llvm::Function *, 2> withWholeVectors;
  WorkItemLayout items; ///< Its variant is the one above, unless `sub-groups` has made it one row.
  RegionGraph graph;
  Region *region = nullptr; ///< The one that a pass of `Unit::Region` is running on.
  bool hasScalarRegion = false;
  llvm::SmallVector<unsigned> restrictedArguments;
  std::optional<DebugInfo> debugInfo;
  const llvm::DILocation *firstLine = nullptr;
  std::string explanation;
};

} // namespace weft
