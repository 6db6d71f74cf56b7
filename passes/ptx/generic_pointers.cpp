#include "ptx/passes.h"

#include "common/call_graph.h"
#include "common/generic_pointers.h"
#include "common/primitives.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace weft::ptx {
namespace {

Value *isInSpace(IRBuilderBase &builder, Value *pointer, unsigned space) {
  // PTX calls private memory local.
  return builder.CreateIntrinsic(space == AddressSpace::Local ? Intrinsic::nvvm_isspacep_shared
                                                              : Intrinsic::nvvm_isspacep_local,
                                 {pointer});
}

bool needsTest(const AddrSpaceCastInst &cast) {
  if (cast.getSrcAddressSpace() != AddressSpace::Local &&
      cast.getDestAddressSpace() != AddressSpace::Local)
    return false;
  SmallVector<const Value *, 2> origins;
  getUnderlyingObjects(&cast, origins, nullptr, /*MaxLookup=*/0);
  return !all_of(origins, [&](const Value *origin) {
    return isa<GlobalVariable>(origin) ||
           (isa<Argument>(origin) && !isSubroutine(*cast.getFunction()));
  });
}

void addNullTest(AddrSpaceCastInst &cast) {
  IRBuilder<> builder(&cast);
  Value *isNull = builder.CreateIsNull(cast.getPointerOperand());
  cast.replaceAllUsesWith(builder.CreateSelect(isNull, Constant::getNullValue(cast.getType()),
                                               builder.Insert(cast.clone())));
  cast.eraseFromParent();
}

void hideGenericNulls(Function &kernel) {
  IRBuilder<> builder(&kernel.getEntryBlock(),
                      kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Constant *null = ConstantPointerNull::get(builder.getPtrTy());
  CallInst *hidden = builder.CreateCall(
      InlineAsm::get(FunctionType::get(null->getType(), false), "mov.u64 $0, 0;", "=l", false));
  hidden->setDoesNotAccessMemory();
  hidden->setDoesNotThrow();
  hidden->addFnAttr(Attribute::WillReturn);
  for (Instruction &instruction : instructions(kernel))
    if (isa<PHINode, SelectInst, StoreInst, ReturnInst>(instruction) ||
        calledSubroutine(instruction))
      instruction.replaceUsesOfWith(null, hidden);
}

} // namespace

void lowerGenericPointers(Function &kernel, const KernelInfo &info) {
  answerSpaceQueries(*kernel.getParent(), isInSpace);
  if (!info.uses.localNull) return;
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (auto *cast = dyn_cast<AddrSpaceCastInst>(&instruction); cast && needsTest(*cast))
      addNullTest(*cast);
  hideGenericNulls(kernel);
}

} // namespace weft::ptx
