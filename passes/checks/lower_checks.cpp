#include "checks/add_checks.h"
#include "checks/check_builder.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft {
namespace {

using checked::Action;
using checked::Mark;
using checked::State;

class Lowering : IRBuilder<> {
public:
  explicit Lowering(CallInst &marker) : IRBuilder(&marker), marker_(marker) {}

  void lowerCall(bool returns) {
    state_ = operand(2);
    if (operand(0) == getFalse()) return;
    enter(SplitBlockAndInsertIfThen(operand(0), &marker_, !returns, rarely()));
    CallInst *call = callHook(operand(1), to_vector_of<Value *>(drop_begin(marker_.args(), 3)));
    if (!returns) call->setDoesNotReturn();
  }

  void lowerTouch() {
    state_ = operand(0);
    Value *address = CreatePtrToInt(operand(3), getInt64Ty());
    const uint64_t cellBytes = cast<ConstantInt>(operand(4))->getZExtValue();
    const auto action = Action(cast<ConstantInt>(operand(5))->getZExtValue());
    const bool writes = action == Action::Write;
    if (operand(6) != getTrue()) {
      Value *offset = CreateSub(address, read(offsetof(State, localStart)));
      enterIf(CreateICmpULT(offset, read(offsetof(State, localBytes))));
    }

    Value *distance = CreateShl(CreateLShr(address, Log2_64(cellBytes)), 3);
    const auto wordIn = [&](size_t array) {
      return CreateIntToPtr(CreateAdd(read(array), distance), getPtrTy());
    };
    Value *cell = wordIn(offsetof(State, marks)), *interval = read(offsetof(State, interval));
    Value *old = CreateLoad(getInt64Ty(), cell);
    Value *fresh = CreateOr(interval, operand(1));
    const auto askDriver = [&] {
      callHook(getInt64(offsetof(State, touch)), {operand(1), operand(2), address, operand(4)});
    };
    if (action == Action::AtomicWrite) {
      // Updates by one instruction do not race, whichever work-items make them.
      enterIf(CreateIsNotNull(CreateAnd(CreateXor(old, fresh), ~Mark::actorMask)), rarely());
      return askDriver();
    }

    const auto isOthers = [&] {
      return CreateIsNotNull(CreateAnd(CreateXor(old, operand(1)), Mark::actorMask));
    };
    Value *isCurrent = CreateICmpUGE(old, interval);
    Instruction *marked = nullptr, *free = nullptr;
    SplitBlockAndInsertIfThenElse(writes ? CreateAnd(isCurrent, isOthers()) : isCurrent,
                                  GetInsertPoint(), &marked, &free, writes ? rarely() : nullptr);
    enter(free);
    CreateStore(fresh, cell);
    if (writes) {
      Value *value = CreateAlignedLoad(getIntNTy(8 * cellBytes), operand(3), Align(1));
      CreateStore(CreateZExt(value, getInt64Ty()), wordIn(offsetof(State, values)));
    }

    enter(marked);
    if (!writes) {
      enterIf(CreateIsNotNull(CreateAnd(old, Mark::written)), rarely());
      enterIf(isOthers(), rarely());
    }
    askDriver();
  }

private:
  Value *operand(unsigned index) const { return marker_.getArgOperand(index); }
  MDNode *rarely() { return MDBuilder(Context).createUnlikelyBranchWeights(); }

  void enter(Instruction *place) {
    SetInsertPoint(place);
    SetCurrentDebugLocation(marker_.getDebugLoc());
  }
  void enterIf(Value *condition, MDNode *weights = nullptr) {
    enter(SplitBlockAndInsertIfThen(condition, GetInsertPoint(), false, weights));
  }

  Value *read(size_t field) {
    return CreateLoad(getInt64Ty(), CreateInBoundsPtrAdd(state_, getInt64(field)));
  }

  CallInst *callHook(Value *hook, ArrayRef<Value *> words) {
    SmallVector<Value *, 8> arguments{state_};
    for (Value *word : words) arguments.push_back(CreateBitOrPointerCast(word, getInt64Ty()));
    const auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
    CallInst *call =
        CreateCall(FunctionType::get(getVoidTy(), types, false),
                   CreateLoad(getPtrTy(), CreateInBoundsPtrAdd(state_, hook)), arguments);
    call->setDoesNotThrow();
    return call;
  }

  CallInst &marker_;
  Value *state_ = nullptr;
};

} // namespace

PreservedAnalyses lowerChecks(Function &function) {
  SmallVector<CallInst *> markers;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call &&
        is_contained({callSymbol, failSymbol, touchSymbol}, call->getCalledOperand()->getName()))
      markers.push_back(call);
  // From the end, so that each instruction of a long block is moved only once.
  for (CallInst *marker : reverse(markers)) {
    const StringRef symbol = marker->getCalledOperand()->getName();
    if (symbol == touchSymbol)
      Lowering(*marker).lowerTouch();
    else
      Lowering(*marker).lowerCall(symbol == callSymbol);
    marker->eraseFromParent();
  }
  return PreservedAnalyses::none();
}

} // namespace weft
