#include "cpu/passes.h"

#include "common/primitives.h"
#include "common/synchronisation.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/CodeGen/AtomicExpandUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {
namespace {

void exchangeHalves(IRBuilderBase &builder, Value *pointer, Value *expected, Value *desired,
                    Align alignment, AtomicOrdering ordering, SyncScope::ID scope,
                    Value *&succeeded, Value *&seen, Instruction *) {
  Type *bits = builder.getInt16Ty();
  Value *outcome = builder.CreateAtomicCmpXchg(pointer, builder.CreateBitCast(expected, bits),
                                               builder.CreateBitCast(desired, bits), alignment,
                                               ordering, AtomicOrdering::Monotonic, scope);
  succeeded = builder.CreateExtractValue(outcome, 1);
  seen = builder.CreateBitCast(builder.CreateExtractValue(outcome, 0), builder.getHalfTy());
}

} // namespace

PreservedAnalyses relaxMemory(Function &function) {
  SmallVector<AtomicRMWInst *> halfUpdates;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    const auto location = MemoryLocation::getOrNone(&instruction);
    auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    if (location && location->Ptr->getType()->getPointerAddressSpace() == AddressSpace::Local)
      makePlain(instruction);
    else if (update && update->isFloatingPointOperation() && update->getType()->isHalfTy())
      halfUpdates.push_back(update);
  }
  for (AtomicRMWInst *update : halfUpdates) expandAtomicRMWToCmpXchg(update, exchangeHalves);
  return PreservedAnalyses::none();
}

} // namespace weft
