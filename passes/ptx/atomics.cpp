#include "ptx/passes.h"

#include "common/generic_pointers.h"
#include "common/primitives.h"
#include "common/synchronisation.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/CodeGen/AtomicExpandUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft::ptx {
namespace {

bool isIn(unsigned space, const Instruction &atomic) {
  const auto location = MemoryLocation::getOrNone(&atomic);
  return location && knownSpace(*location->Ptr) == space;
}

SyncScope::ID scopeFor(const Instruction &atomic) {
  LLVMContext &context = atomic.getContext();
  const bool staysInGroup =
      getAtomicSyncScopeID(&atomic) == context.getOrInsertSyncScopeID(workGroupScope) ||
      isIn(AddressSpace::Local, atomic);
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

/// In global memory, `atom.add.f32` takes subnormal numbers for zero. That cannot change the sum if
/// the operand is at least 2^-100, so only smaller operands take a slower path.
void keepSubnormals(AtomicRMWInst &sum) {
  IRBuilder<> builder(&sum);
  Value *pointer = sum.getPointerOperand(), *operand = sum.getValOperand();
  Value *isTiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, operand),
                                        ConstantFP::get(operand->getType(), 0x1p-100));
  Instruction *usual = nullptr, *tiny = nullptr, *zero = nullptr;
  SplitBlockAndInsertIfThenElse(isTiny, sum.getIterator(), &tiny, &usual);
  builder.SetInsertPoint(&sum);
  PHINode *old = builder.CreatePHI(sum.getType(), 2);
  sum.replaceAllUsesWith(old);
  sum.moveBefore(usual->getIterator());
  old->addIncoming(&sum, usual->getParent());

  builder.SetInsertPoint(tiny);
  Value *bits = builder.CreateBitCast(operand, builder.getInt32Ty());
  Instruction *other = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateIsNull(builder.CreateShl(bits, 1)),
                                tiny->getIterator(), &zero, &other);
  builder.SetInsertPoint(tiny);
  PHINode *oldIfTiny = builder.CreatePHI(sum.getType(), 2);
  old->addIncoming(oldIfTiny, tiny->getParent());

  // Zero is common, and changes only -0. It needs no loop, which other threads could hold up.
  builder.SetInsertPoint(zero);
  Value *outcome =
      builder.CreateAtomicCmpXchg(pointer, builder.getInt32(1U << 31), bits, sum.getAlign(),
                                  sum.getOrdering(), sum.getOrdering(), sum.getSyncScopeID());
  oldIfTiny->addIncoming(
      builder.CreateBitCast(builder.CreateExtractValue(outcome, 0), sum.getType()),
      zero->getParent());

  // PTX has no atomic subtraction, so this becomes a loop of comparisons and exchanges.
  builder.SetInsertPoint(other);
  oldIfTiny->addIncoming(builder.CreateAtomicRMW(AtomicRMWInst::FSub, pointer,
                                                 builder.CreateFNeg(operand), sum.getAlign(),
                                                 sum.getOrdering(), sum.getSyncScopeID()),
                         other->getParent());
}

/// PTX can exchange 16 bits, but LLVM would exchange the 32 around them, which may leave the array.
void exchangeHalves(IRBuilderBase &builder, Value *pointer, Value *expected, Value *desired, Align,
                    AtomicOrdering, SyncScope::ID, Value *&succeeded, Value *&seen, Instruction *) {
  Type *bits = builder.getInt16Ty(), *generic = builder.getPtrTy();
  InlineAsm *exchange =
      InlineAsm::get(FunctionType::get(bits, {generic, bits, bits}, false),
                     "atom.relaxed.gpu.cas.b16 $0, [$1], $2, $3;", "=h,l,h,h,~{memory}", true);
  expected = builder.CreateBitCast(expected, bits);
  Value *old = builder.CreateCall(exchange, {builder.CreateAddrSpaceCast(pointer, generic),
                                             expected, builder.CreateBitCast(desired, bits)});
  succeeded = builder.CreateICmpEQ(old, expected);
  seen = builder.CreateBitCast(old, builder.getHalfTy());
}

/// Replaces a relaxed update of a floating-point number, if LLVM's own code would not do.
void lowerUpdate(AtomicRMWInst &update) {
  const bool isSum = update.getOperation() == AtomicRMWInst::FAdd;
  if (isSum && update.getType()->isFloatTy() && !isIn(AddressSpace::Local, update))
    keepSubnormals(update);
  else if (!isSum && update.getType()->isHalfTy())
    expandAtomicRMWToCmpXchg(&update, exchangeHalves);
}

} // namespace

PreservedAnalyses scopeAtomics(Function &function) {
  SmallVector<AtomicRMWInst *> updates;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.isAtomic()) continue;
    if (isIn(AddressSpace::Private, instruction)) {
      makePlain(instruction);
      continue;
    }
    setAtomicSyncScopeID(&instruction, scopeFor(instruction));
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) updates.push_back(update);
  }
  for (AtomicRMWInst *update : updates) {
    fenceAround(*update);
    lowerUpdate(*update);
  }
  return PreservedAnalyses::none();
}

} // namespace weft::ptx
