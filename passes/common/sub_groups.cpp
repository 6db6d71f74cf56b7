#include "common/sub_groups.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {

Value *combine(IRBuilderBase &builder, Operation operation, Value *a, Value *b) {
  const bool isReal = a->getType()->isFPOrFPVectorTy();
  switch (operation) {
  case Operation::Add: return isReal ? builder.CreateFAdd(a, b) : builder.CreateAdd(a, b);
  case Operation::Multiply: return isReal ? builder.CreateFMul(a, b) : builder.CreateMul(a, b);
  case Operation::SignedMin: return builder.CreateBinaryIntrinsic(Intrinsic::smin, a, b);
  case Operation::SignedMax: return builder.CreateBinaryIntrinsic(Intrinsic::smax, a, b);
  case Operation::Min:
    return builder.CreateBinaryIntrinsic(isReal ? Intrinsic::minnum : Intrinsic::umin, a, b);
  case Operation::Max:
    return builder.CreateBinaryIntrinsic(isReal ? Intrinsic::maxnum : Intrinsic::umax, a, b);
  case Operation::And: return builder.CreateAnd(a, b);
  case Operation::Or: return builder.CreateOr(a, b);
  case Operation::Xor: return builder.CreateXor(a, b);
  }
  llvm_unreachable("unknown operation");
}

Constant *scanStart(Operation operation, Type *type) {
  const bool isReal = type->isFPOrFPVectorTy();
  const unsigned bits = type->getScalarSizeInBits();
  switch (operation) {
  case Operation::Multiply: return isReal ? ConstantFP::get(type, 1) : ConstantInt::get(type, 1);
  case Operation::SignedMin: return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
  case Operation::SignedMax: return ConstantInt::get(type, APInt::getSignedMinValue(bits));
  case Operation::And:
  case Operation::Min:
    return isReal ? ConstantFP::getInfinity(type) : Constant::getAllOnesValue(type);
  case Operation::Max:
    return isReal ? ConstantFP::getInfinity(type, /*Negative=*/true) : Constant::getNullValue(type);
  default: return Constant::getNullValue(type);
  }
}

Constant *identityValue(Operation operation, Type *type) {
  if (!type->isFPOrFPVectorTy() || operation == Operation::Multiply)
    return scanStart(operation, type);
  return operation == Operation::Add ? ConstantFP::getNegativeZero(type)
                                     : ConstantFP::getQNaN(type);
}

CallInst *callCollective(IRBuilderBase &builder, Primitive primitive, Type *result,
                         ArrayRef<Value *> arguments) {
  std::string name = symbolOf(primitive).str();
  if (name.ends_with('.')) raw_string_ostream(name) << *result;
  const auto types = to_vector(map_range(arguments, [](Value *one) { return one->getType(); }));
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(result, types, false));
  cast<Function>(callee.getCallee())->setConvergent();
  return builder.CreateCall(callee, arguments);
}

Value *moveWords(IRBuilderBase &builder, Value *value, function_ref<Value *(Value *)> move) {
  Type *type = value->getType();
  if (const auto *vector = dyn_cast<FixedVectorType>(type)) {
    Value *moved = PoisonValue::get(type);
    for (unsigned i = 0; i < vector->getNumElements(); ++i)
      moved = builder.CreateInsertElement(
          moved, moveWords(builder, builder.CreateExtractElement(value, i), move), i);
    return moved;
  }
  IntegerType *integer = builder.getIntNTy(type->getScalarSizeInBits());
  const auto moveLowWord = [&](Value *bits) {
    return builder.CreateZExtOrTrunc(move(builder.CreateZExtOrTrunc(bits, builder.getInt32Ty())),
                                     integer);
  };
  Value *bits = builder.CreateBitCast(value, integer), *moved = moveLowWord(bits);
  if (integer->getBitWidth() == 64)
    moved =
        builder.CreateOr(moved, builder.CreateShl(moveLowWord(builder.CreateLShr(bits, 32)), 32));
  return builder.CreateBitCast(moved, type);
}

bool hasCollectives(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    return isCollective(calledPrimitive(instruction));
  });
}

void pinCollectiveLoops(Module &module) {
  SetVector<Function *> callers;
  for (Function &function : module)
    if (isCollective(asPrimitive(function))) callers.insert(&function);
  for (size_t i = 0; i < callers.size(); ++i)
    for (User *call : callers[i]->users())
      // A work-group function ends its region with a barrier, so no loop is left around it.
      if (Function *caller = cast<Instruction>(call)->getFunction();
          !callers.contains(caller) && none_of(instructions(*caller), isBarrier))
        callers.insert(caller);

  const auto callsCollective = [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &call) {
      return isa<CallInst>(call) && callers.contains(cast<CallInst>(call).getCalledFunction());
    });
  };
  for (Function *function : make_filter_range(callers, std::not_fn(&Function::isDeclaration))) {
    const LoopInfo loops{DominatorTree(*function)};
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (any_of(loop->blocks(), callsCollective))
        for (BasicBlock *block : loop->blocks())
          if (block == loop->getHeader() || loop->isLoopExiting(block)) pinBranch(*block);
  }
}

void pinBranch(BasicBlock &block) {
  // LLVM does not copy a block with a convergent call.
  IRBuilder<>(block.getTerminator()).CreateIntrinsic(Intrinsic::sideeffect, {})->setConvergent();
}

void unpinBranches(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::sideeffect)
      call->eraseFromParent();
}

} // namespace weft
