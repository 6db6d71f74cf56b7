#include "workarounds/workarounds.h"

#include <llvm/Analysis/CycleAnalysis.h>

using namespace llvm;

namespace weft {

PreservedAnalyses SplitEntryEdgesPass::run(Function &function, FunctionAnalysisManager &analyses) {
  if (!irreducibleEntries.isNeeded()) return PreservedAnalyses::all();
  SmallVector<BasicBlock *> entries;
  for (const Cycle *outermost : analyses.getResult<CycleAnalysis>(function).toplevel_cycles())
    for (const Cycle *cycle : depth_first(outermost))
      if (!cycle->isReducible()) append_range(entries, cycle->entries());
  for (BasicBlock *entry : entries)
    for (BasicBlock *from : to_vector(predecessors(entry))) SplitCriticalEdge(from, entry);
  return entries.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}

} // namespace weft
