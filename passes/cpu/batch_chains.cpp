#include "cpu/passes.h"

#include "cpu/chains.h"
#include "thresholds.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft {
namespace {

bool mayMove(const Instruction &instruction) {
  if (const auto *load = dyn_cast<LoadInst>(&instruction)) return load->isSimple();
  return !instruction.isTerminator() && !instruction.mayReadOrWriteMemory() &&
         !instruction.mayHaveSideEffects() && !isa<PHINode, AllocaInst>(instruction);
}

/// Runs a loop of one block once for each batch, and leaves the unwanted chains of each run dead.
bool splitLoop(BasicBlock &loop, const VectorUnit &unit) {
  const auto body = make_range(loop.getFirstNonPHIIt(), loop.getTerminator()->getIterator());
  if (!loop.hasNPredecessors(2) || !is_contained(successors(&loop), &loop) ||
      succ_size(&loop) != 2 || loop.phis().empty() ||
      loop.size() < thresholds::shortestBatchedLoop || !all_of(body, mayMove))
    return false;
  const Chains chains(to_vector(make_pointer_range(drop_end(loop))), unit);
  const auto steersByChain = [&](Instruction &user) {
    return !chains.contains(&user) &&
           any_of(user.operands(), [&](Value *operand) { return chains.contains(operand); });
  };
  const std::vector<Instructions> batches = chains.divide();
  if (batches.empty() || any_of(loop, steersByChain)) return false;

  for (const Instructions &batch : drop_end(batches)) {
    BasicBlock *before =
        *find_if(predecessors(&loop), [&](BasicBlock *one) { return one != &loop; });
    ValueToValueMapTy copies;
    BasicBlock *copy = CloneBasicBlock(&loop, copies, ".batch", loop.getParent());
    copies[&loop] = copy;
    remapInstructionsInBlocks(copy, copies);
    copy->moveBefore(&loop);
    BasicBlock *between =
        BasicBlock::Create(loop.getContext(), "batch.done", loop.getParent(), &loop);
    BranchInst::Create(&loop, between);
    Instruction *branch = copy->getTerminator();
    branch->setSuccessor(branch->getSuccessor(0) == copy, between);
    before->getTerminator()->replaceSuccessorWith(&loop, copy);
    loop.replacePhiUsesWith(before, between);
    for (Instruction *result : batch) result->replaceUsesOutsideBlock(copies[result], &loop);
  }
  return true;
}

void useOwnInputs(Instruction &user, const Chains &chains,
                  DenseMap<Value *, Instruction *> &copies) {
  for (Use &operand : user.operands()) {
    auto *input = dyn_cast<Instruction>(operand);
    if (!chains.inputs.contains(input)) continue;
    Instruction *copy = copies.lookup(input);
    if (!copy) {
      copy = copies[input] = input->clone();
      copy->insertBefore(user.getIterator());
      useOwnInputs(*copy, chains, copies);
    }
    operand = copy;
  }
}

bool reorder(ArrayRef<Instruction *> stretch, const VectorUnit &unit) {
  const Chains chains(stretch, unit);
  const std::vector<Instructions> batches = chains.divide();
  if (batches.empty() || chains.averageLength() < thresholds::shortestBatchedChain) return false;

  const BasicBlock::iterator end = std::next(stretch.back()->getIterator());
  for (const Instructions &batch : batches) {
    DenseMap<Value *, Instruction *> copies;
    for (Instruction *instruction : batch) {
      instruction->moveBefore(end);
      useOwnInputs(*instruction, chains, copies);
    }
  }
  for (Instruction *instruction : chains.tail) instruction->moveBefore(end);
  for (Instruction *input : reverse(chains.inputs))
    if (input->use_empty()) input->eraseFromParent();
  // The code generator joins blocks, unless their address is taken.
  for (const Instructions &batch : reverse(drop_end(batches)))
    BlockAddress::get(
        batch.back()->getParent()->splitBasicBlock(batch.back()->getNextNode(), "batch"));
  return true;
}

std::vector<Instructions> findStretches(Function &function) {
  std::vector<Instructions> stretches(1);
  for (BasicBlock &block : function)
    for (Instruction &instruction : block) {
      if (mayMove(instruction))
        stretches.back().push_back(&instruction);
      else if (stretches.back().size() >= thresholds::shortestBatchedStretch)
        stretches.emplace_back();
      else
        stretches.back().clear();
    }
  stretches.pop_back();
  return stretches;
}

} // namespace

PreservedAnalyses batchChains(Function &function, FunctionAnalysisManager &analyses) {
  const VectorUnit unit(analyses.getResult<TargetIRAnalysis>(function));
  bool changed = false;
  for (BasicBlock *block : to_vector(make_pointer_range(function)))
    changed |= splitLoop(*block, unit);
  if (changed) {
    analyses.invalidate(function, PreservedAnalyses::none());
    ADCEPass().run(function, analyses);
  }
  for (const Instructions &stretch : findStretches(function)) changed |= reorder(stretch, unit);
  return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace weft
