#include "cpu/relax_memory.h"

#include "common/primitives.h"

#include <llvm/CodeGen/AtomicExpandUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace weft {
namespace {

bool isLocal(const Value *pointer) {
  return pointer->getType()->getPointerAddressSpace() == AddressSpace::Local;
}

template <class Access> void relax(Access &access) {
  if (!isLocal(access.getPointerOperand())) return;
  access.setAtomic(AtomicOrdering::NotAtomic);
  access.setVolatile(false);
}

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

PreservedAnalyses RelaxMemoryPass::run(Function &function, FunctionAnalysisManager &) {
  SmallVector<AtomicRMWInst *> halfUpdates;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
      relax(*load);
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      relax(*store);
    } else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
      if (isLocal(update->getPointerOperand()))
        lowerAtomicRMWInst(update);
      else if (update->isFloatingPointOperation() && update->getType()->isHalfTy())
        halfUpdates.push_back(update);
    } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      if (isLocal(exchange->getPointerOperand())) lowerAtomicCmpXchgInst(exchange);
    }
  }
  for (AtomicRMWInst *update : halfUpdates) expandAtomicRMWToCmpXchg(update, exchangeHalves);
  return PreservedAnalyses::none();
}

} // namespace weft
