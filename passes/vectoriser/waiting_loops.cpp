#include "vectoriser/passes.h"

#include "analysis/waiting.h"
#include "common/normal_form.h"
#include "common/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/Reg2Mem.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

using namespace llvm;

namespace weft {
namespace {

using Blocks = SmallSetVector<BasicBlock *, 8>;

bool callsCollective(const BasicBlock *block) {
  return any_of(*block,
                [](const Instruction &call) { return isCollective(calledPrimitive(call)); });
}

/// The blocks from a loop's header on that come before any point at which the sub-group must be
/// together: a sub-group function, the end of an iteration of the loop around, or the return.
Blocks findStretch(BasicBlock &header, const LoopInfo &loops) {
  const Loop *around = loops.getLoopFor(&header)->getParentLoop();
  const auto spread = [&](Blocks &blocks) {
    for (size_t i = 0; i < blocks.size(); ++i)
      for (BasicBlock *next : successors(blocks[i]))
        if (!around || (around->contains(next) && next != around->getHeader())) blocks.insert(next);
  };
  Blocks stretch, later;
  stretch.insert(&header);
  spread(stretch);
  for (BasicBlock *block : stretch)
    if (callsCollective(block) || succ_empty(block)) later.insert(block);
  spread(later);
  stretch.set_subtract(later);
  return stretch;
}

/// Makes one loop of `stretch`, and returns its header. Every edge into the stretch, out of it, or
/// back to one of the `waiting` headers notes its target and goes through that header or the latch.
BasicBlock *enclose(const Blocks &stretch, const Blocks &waiting, const LoopInfo &loops) {
  Function &region = *stretch.front()->getParent();
  LLVMContext &context = region.getContext();
  IRBuilder<> builder(&region.getEntryBlock().front());
  AllocaInst *target = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "target");
  const auto sources = to_vector(make_pointer_range(region));
  BasicBlock *header = BasicBlock::Create(context, "resume", &region);
  BasicBlock *latch = BasicBlock::Create(context, "yield", &region);
  const auto addSwitch = [&](BasicBlock *block, BasicBlock *otherwise) {
    builder.SetInsertPoint(block);
    return builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), target), otherwise);
  };
  SwitchInst *inward = addSwitch(header, stretch.front()), *outward = addSwitch(latch, header);

  DenseMap<BasicBlock *, ConstantInt *> numbers{{stretch.front(), builder.getInt32(0)}};
  for (BasicBlock *from : sources)
    for (const unsigned index : seq(succ_size(from))) {
      BasicBlock *to = from->getTerminator()->getSuccessor(index);
      const bool spins =
          stretch.contains(to) && waiting.contains(to) && loops.getLoopFor(to)->contains(from);
      if (stretch.contains(from) == stretch.contains(to) && !spins) continue;
      const auto [number, isNew] = numbers.try_emplace(to, builder.getInt32(numbers.size()));
      if (isNew) (stretch.contains(to) ? inward : outward)->addCase(number->second, to);
      builder.SetInsertPoint(BasicBlock::Create(context, "edge", &region));
      builder.CreateStore(number->second, target);
      builder.CreateBr(stretch.contains(from) ? latch : header);
      from->getTerminator()->setSuccessor(index, builder.GetInsertBlock());
    }
  return header;
}

/// Gives each endless loop an exit that is never taken, without which it has no normal form. The
/// optimiser makes such loops too, of those whose exits lead to undefined behaviour.
void giveLoopsExits(Function &region) {
  const LoopInfo loops{DominatorTree(region)};
  SmallVector<BasicBlock *> headers;
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (loop->hasNoExitBlocks()) headers.push_back(loop->getHeader());
  for (BasicBlock *header : headers) {
    IRBuilder<> builder(header->getTerminator());
    Value *never = builder.CreateIsNull(callQuery(builder, Primitive::StepSize));
    ReplaceInstWithInst(SplitBlockAndInsertIfThen(never, header->getTerminator(), true),
                        ReturnInst::Create(region.getContext()));
  }
}

void yieldInWaitingLoops(Function &region, FunctionAnalysisManager &analyses) {
  Blocks waiting;
  for (const Loop *loop : findWaitingLoops(analyses.getResult<LoopAnalysis>(region), Variant()))
    if (none_of(loop->blocks(), callsCollective)) waiting.insert(loop->getHeader());
  if (waiting.empty()) return;

  for (Instruction *point : to_vector(make_pointer_range(instructions(region))))
    if (isCollective(calledPrimitive(*point)) || isa<ReturnInst>(point))
      point->getParent()->splitBasicBlock(point);
  // With every value in memory, edges can be moved freely.
  analyses.invalidate(region, PreservedAnalyses::none());
  RegToMemPass().run(region, analyses);
  for (BasicBlock *header : to_vector(waiting)) {
    if (!waiting.contains(header)) continue;
    const LoopInfo loops{DominatorTree(region)};
    const Blocks stretch = findStretch(*header, loops);
    BasicBlock *enclosing = enclose(stretch, waiting, loops);
    waiting.set_subtract(stretch);
    waiting.insert(enclosing);
  }
  analyses.invalidate(region, PreservedAnalyses::none());
  PromotePass().run(region, analyses);
}

} // namespace

void prepareForLockStep(Function &region, FunctionAnalysisManager &analyses) {
  // The first attempt makes loops of all cycles.
  if (!normalise(region, analyses)) giveLoopsExits(region);
  if (normalise(region, analyses)) yieldInWaitingLoops(region, analyses);
}

} // namespace weft
