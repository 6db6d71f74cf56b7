#include "ptx/atomics.h"

#include "common/primitives.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::ptx {
namespace {

SyncScope::ID scopeFor(const Instruction &atomic) {
  LLVMContext &context = atomic.getContext();
  const auto location = MemoryLocation::getOrNone(&atomic);
  const bool staysInGroup =
      getAtomicSyncScopeID(&atomic) == context.getOrInsertSyncScopeID(workGroupScope) ||
      (location && location->Ptr->getType()->getPointerAddressSpace() == AddressSpace::Local);
  return context.getOrInsertSyncScopeID(staysInGroup ? "block" : "device");
}

/// The mapping of C++ atomics that NVIDIA publishes with PTX's memory model.
void fenceAround(AtomicRMWInst &update) {
  using enum AtomicOrdering;
  const AtomicOrdering ordering = update.getOrdering();
  IRBuilder<> builder(&update);
  if (isReleaseOrStronger(ordering))
    builder.CreateFence(ordering == SequentiallyConsistent ? ordering : Release,
                        update.getSyncScopeID());
  builder.SetInsertPoint(update.getNextNode());
  if (isAcquireOrStronger(ordering)) builder.CreateFence(Acquire, update.getSyncScopeID());
  update.setOrdering(Monotonic);
}

} // namespace

PreservedAnalyses ScopeAtomicsPass::run(Function &function, FunctionAnalysisManager &) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.isAtomic()) continue;
    setAtomicSyncScopeID(&instruction, scopeFor(instruction));
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) fenceAround(*update);
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft::ptx
