#pragma once

#include "build_options.h"
#include "debug/debug_info.h"
#include "debug/explanation.h"

namespace weft {

/// What checked mode, `-g` and explanations add to the CPU pipeline, at the points that they need.
/// For an ordinary kernel, each does nothing.
class CpuInstruments {
public:
  CpuInstruments(llvm::Function &kernel, const KernelInfo &info, const Variant &variant,
                 bool explains);

  /// Whether a debugger is to show variables, which optimisation would put out of step.
  bool wantsVariables() const { return level_ == DebugLevel::Variables; }
  /// Whether work-items run one at a time and in order, unless they call a sub-group function.
  bool keepsOrder() const { return checked_ || wantsVariables(); }

  void beforeInlining(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);
  void afterCutting(RegionGraph &graph);
  void afterWrapping(llvm::Function &code, llvm::FunctionAnalysisManager &analyses) const;
  void atEnd(llvm::Function &loops);

  /// Once the regions have been vectorised.
  std::string explanation() const { return explanation_->text(); }

private:
  const KernelInfo &info_;
  bool checked_;
  DebugLevel level_ = DebugLevel::None;
  std::optional<DebugInfo> debugInfo_;
  std::optional<Explanation> explanation_;
};

} // namespace weft
