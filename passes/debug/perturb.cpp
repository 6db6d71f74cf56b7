#include "debug/passes.h"

#include "common/sub_groups.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {
namespace {

void fillVariables(Function &function) {
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : instructions(function))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);

  for (AllocaInst *variable : variables) {
    // The start of a variable's life makes its contents undefined again.
    for (User *user : make_early_inc_range(variable->users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user)) marker->eraseFromParent();
    IRBuilder<> builder(variable->getNextNode());
    builder.CreateMemSet(variable, builder.getInt8(0xFF),
                         variable->getAllocationSize(function.getDataLayout())->getFixedValue(),
                         variable->getAlign());
  }
}

/// A vector of three is stored as one of four, whose last element may be anything.
void fillOpenElements(ShuffleVectorInst &shuffle) {
  IRBuilder<> builder(shuffle.getNextNode());
  const int length = cast<FixedVectorType>(shuffle.getOperand(0)->getType())->getNumElements();
  SmallVector<Constant *> isOpen;
  for (const int source : shuffle.getShuffleMask())
    isOpen.push_back(
        builder.getInt1(source < 0 || isa<UndefValue>(shuffle.getOperand(source / length))));
  Value *filled = builder.CreateSelect(ConstantVector::get(isOpen),
                                       Constant::getAllOnesValue(shuffle.getType()), &shuffle);
  shuffle.replaceUsesWithIf(filled, [&](const Use &use) { return use.getUser() != filled; });
}

/// `fmin` and `fmax` may give either of two zeros.
void takeOtherZero(IntrinsicInst &choice) {
  IRBuilder<> builder(choice.getNextNode());
  const auto are = [&](FPClassTest first, FPClassTest second) {
    Value *isFirst = builder.createIsFPClass(choice.getArgOperand(0), first);
    return builder.CreateAnd(isFirst, builder.createIsFPClass(choice.getArgOperand(1), second));
  };
  Value *isOpen = are(fcPosZero, fcNegZero);
  isOpen = builder.CreateOr(isOpen, are(fcNegZero, fcPosZero));
  Value *other = builder.CreateFNeg(&choice);
  Value *taken = builder.CreateSelect(isOpen, other, &choice);
  choice.replaceUsesWithIf(
      taken, [&](const Use &use) { return use.getUser() != other && use.getUser() != taken; });
}

void changeOpenResults(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) fillOpenElements(*shuffle);
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && is_contained({Intrinsic::minnum, Intrinsic::maxnum}, call->getIntrinsicID()))
      takeOtherZero(*call);
  }
}

void reverseIds(Function &function) {
  for (const auto &[call, primitive] : primitivesIn(function)) {
    if (primitive != Primitive::LocalId && primitive != Primitive::GlobalId) continue;
    IRBuilder<> builder(call);
    const auto ask = [&](Primitive query) {
      return builder.CreateCall(&declareQuery(*function.getParent(), query),
                                call->getArgOperand(0));
    };
    Value *local = ask(Primitive::LocalId);
    Value *reversed = builder.CreateAdd(ask(Primitive::LocalSize), builder.CreateNot(local));
    call->replaceAllUsesWith(builder.CreateAdd(builder.CreateSub(ask(primitive), local), reversed));
    call->eraseFromParent();
  }
}

void fillAbsentLanes(Function &function, unsigned width) {
  for (const auto &[call, primitive] : primitivesIn(function)) {
    if (primitive != Primitive::SubGroupShuffle) continue;
    IRBuilder<> builder(call->getNextNode());
    Value *present = callCollective(builder, Primitive::SubGroupBallot, builder.getInt64Ty(),
                                    {call->getArgOperand(0), builder.getInt32(1)});
    Value *lane = builder.CreateZExt(builder.CreateAnd(Collective{*call}.lane(), width - 1),
                                     builder.getInt64Ty());
    Value *isPresent = builder.CreateTrunc(builder.CreateLShr(present, lane), builder.getInt1Ty());
    Value *value = builder.CreateSelect(isPresent, call, builder.getInt32(-1));
    call->replaceUsesWithIf(value, [&](const Use &use) { return use.getUser() != value; });
  }
}

} // namespace

void perturb(Module &module, const KernelInfo &kernel) {
  for (Function &function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(Attribute::NoInline)) continue;
    fillVariables(function);
    changeOpenResults(function);
    if (kernel.uses.subGroups)
      fillAbsentLanes(function, kernel.subGroupSize);
    else if (kernel.uses.groups)
      reverseIds(function);
  }
}

} // namespace weft
