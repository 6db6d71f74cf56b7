#include "cpu_instruments.h"

#include "checks/add_checks.h"
#include "checks/verbatim.h"
#include "common/source_places.h"
#include "debug_options.h"
#include "front_end.h"

#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace weft {

CpuInstruments::CpuInstruments(Function &kernel, const KernelInfo &info, const Variant &variant,
                               bool explains)
    : info_(info), checked_(variant.checked) {
  const llvm::Module &module = *kernel.getParent();
  if (kernel.getSubprogram()) {
    giveKernelItsLines(kernel);
    level_ = debugLevelOf(module);
  }
  if (explains) {
    const char *reason = checked_           ? "it is checked"
                         : wantsVariables() ? "the program was built with -g and no optimisation"
                         : !wantsOptimisation(module) ? "the program was built with -cl-opt-disable"
                                                      : nullptr;
    explanation_.emplace(kernel, info, variant, reason);
  } else if (level_ != DebugLevel::None) {
    debugInfo_.emplace(kernel);
  }
}

void CpuInstruments::beforeInlining(Function &kernel, FunctionAnalysisManager &analyses) {
  const bool keepsVariables = debugInfo_ && wantsVariables();
  if (checked_ || keepsVariables) inlineVerbatim(kernel, analyses);
  if (keepsVariables) debugInfo_->keepVariables(kernel, info_.uses.groups);
  if (checked_ && !explanation_) addChecks(kernel, info_, analyses);

  llvm::Module &module = *kernel.getParent();
  if (!module.getNamedMetadata("llvm.dbg.cu")) return;
  if (!debugInfo_ && !explanation_) StripDebugInfo(module);
  // From here on, only lines are carried along.
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) instruction.dropDbgRecords();
}

void CpuInstruments::afterCutting(RegionGraph &graph) {
  if (debugInfo_) debugInfo_->separateRegions(graph);
  if (explanation_) explanation_->watch(graph);
}

void CpuInstruments::afterWrapping(Function &code, FunctionAnalysisManager &analyses) const {
  if (checked_) analyses.invalidate(code, LowerChecksPass().run(code, analyses));
}

void CpuInstruments::atEnd(Function &loops) {
  if (debugInfo_) debugInfo_->attach(loops);
}

} // namespace weft
