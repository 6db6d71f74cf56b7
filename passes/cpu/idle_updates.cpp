#include "cpu/passes.h"

#include "common/primitives.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace weft {
namespace {

bool ordersMemory(const Instruction &instruction) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return isStrongerThanMonotonic(update->getOrdering());
  if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return isStrongerThanMonotonic(exchange->getMergedOrdering());
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return isStrongerThanMonotonic(load->getOrdering());
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    return isStrongerThanMonotonic(store->getOrdering());
  return isa<FenceInst>(instruction);
}

bool isFreeOfOrdering(const Module &module) {
  return none_of(module,
                 [](const Function &code) { return any_of(instructions(code), ordersMemory); });
}

bool isOftenIdle(const Instruction *instruction) {
  using enum AtomicRMWInst::BinOp;
  const auto *update = dyn_cast<AtomicRMWInst>(instruction);
  return update && update->getPointerAddressSpace() != AddressSpace::Local &&
         is_contained({Min, Max, UMin, UMax, And, Or}, update->getOperation());
}

void loadFirst(AtomicRMWInst &update) {
  IRBuilder<> builder(&update);
  Value *operand = builder.CreateFreeze(update.getValOperand());
  LoadInst *seen = builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(),
                                             update.getAlign(), /*isVolatile=*/true);
  seen->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
  Value *changes = builder.CreateICmpNE(
      buildAtomicRMWValue(update.getOperation(), builder, seen, operand), seen);
  Instruction *end = SplitBlockAndInsertIfThen(changes, &update, /*Unreachable=*/false);
  PHINode *old = IRBuilder<>(&update).CreatePHI(update.getType(), 2);
  update.replaceAllUsesWith(old);
  update.moveBefore(end->getIterator());
  old->addIncoming(seen, seen->getParent());
  old->addIncoming(&update, update.getParent());
}

} // namespace

PreservedAnalyses skipIdleUpdates(Function &function) {
  const auto updates =
      to_vector(make_filter_range(make_pointer_range(instructions(function)), isOftenIdle));
  if (updates.empty() || !isFreeOfOrdering(*function.getParent())) return PreservedAnalyses::all();
  for (Instruction *update : updates) loadFirst(*cast<AtomicRMWInst>(update));
  return PreservedAnalyses::none();
}

} // namespace weft
