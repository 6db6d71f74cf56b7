#include "workgroup/resumed_loops.h"

#include "common/sub_groups.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Scalar/Reg2Mem.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

using namespace llvm;

namespace weft {

void enterThroughHeaders(Function &region, ArrayRef<ResumedLoop> loops,
                         FunctionAnalysisManager &analyses) {
  const auto repeated = filter_to_vector(loops, [](const ResumedLoop &loop) {
    return loop.header && loop.latch && is_contained(depth_first(loop.header), loop.latch);
  });
  if (repeated.empty()) return;

  // With every value in memory, edges can be added freely.
  RegToMemPass().run(region, analyses);
  BasicBlock &entry = region.getEntryBlock();
  IRBuilder<> builder(&entry.front());
  AllocaInst *resuming = builder.CreateAlloca(builder.getInt1Ty(), nullptr, "resuming");
  BasicBlock *target = entry.splitBasicBlock(entry.getTerminator(), "start");
  builder.SetInsertPoint(&target->front());
  builder.CreateStore(builder.getFalse(), resuming);
  for (BasicBlock *header : map_range(repeated, std::mem_fn(&ResumedLoop::header))) {
    BasicBlock *rest = header->splitBasicBlock(header->begin());
    header->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(header);
    builder.CreateCondBr(builder.CreateLoad(builder.getInt1Ty(), resuming), target, rest);
    pinBranch(*header);
    target = header;
  }
  builder.SetInsertPoint(entry.getTerminator());
  builder.CreateStore(builder.getTrue(), resuming);
  entry.getTerminator()->setSuccessor(0, target);

  analyses.invalidate(region, PreservedAnalyses::none());
  PromotePass().run(region, analyses);
  analyses.invalidate(region, PreservedAnalyses::none());
}

} // namespace weft
