#include "common/integer_arguments.h"

#include "common/kernel_metadata.h"
#include "common/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft {
namespace {

using Values = SetVector<const Value *>;

/// Adds what `values` flow into: variables, parameters, results, and instructions that `passOn`.
void spread(Values &values, function_ref<bool(const User &)> passOn) {
  for (size_t i = 0; i < values.size(); ++i)
    for (const Use &use : values[i]->uses()) {
      const User *user = use.getUser();
      if (const auto *store = dyn_cast<StoreInst>(user)) {
        if (isa<AllocaInst>(store->getPointerOperand())) values.insert(store->getPointerOperand());
      } else if (const auto *call = dyn_cast<CallInst>(user); call && call->isArgOperand(&use)) {
        const Function *callee = call->getCalledFunction();
        if (callee && use.getOperandNo() < callee->arg_size() && !callee->isDeclaration())
          values.insert(callee->getArg(use.getOperandNo()));
      } else if (const auto *end = dyn_cast<ReturnInst>(user)) {
        values.insert(end->getFunction());
      } else if (isa<CallInst, LoadInst, CastInst>(user) || passOn(*user)) {
        values.insert(user);
      }
    }
}

bool multiplies(const Value *factor, const Values &others) {
  return any_of(factor->uses(), [&](const Use &use) {
    const auto *product = dyn_cast<BinaryOperator>(use.getUser());
    return product && product->getOpcode() == Instruction::Mul &&
           others.contains(product->getOperand(1 - use.getOperandNo()));
  });
}

bool isArithmetic(const User &user) { return isa<BinaryOperator, PHINode, SelectInst>(user); }

bool isArithmeticWithConstant(const User &user) {
  return isa<BinaryOperator>(user) && any_of(user.operands(), IsaPred<ConstantInt>);
}

bool steers(const Value *value, const DenseSet<const Function *> &looping) {
  return any_of(value->users(), [&](const User *user) {
    const auto *use = dyn_cast<Instruction>(user);
    return use && (use->getOpcode() == Instruction::Mul || use->isIntDivRem() || use->isShift() ||
                   (isa<ICmpInst, SwitchInst>(use) && looping.contains(use->getFunction())));
  });
}

} // namespace

bool mayLoop(const Function &function) {
  SmallPtrSet<const BasicBlock *, 32> earlier;
  return any_of(function, [&](const BasicBlock &block) {
    earlier.insert(&block);
    return any_of(successors(&block), [&](const BasicBlock *to) { return earlier.contains(to); });
  });
}

IntegerArguments::IntegerArguments(const Module &module) {
  DenseSet<const Function *> looping;
  looping.insert_range(make_pointer_range(make_filter_range(module, mayLoop)));
  Values ids;
  for (const Function &function : module)
    if (const auto primitive = asPrimitive(function);
        primitive == Primitive::GlobalId || primitive == Primitive::LocalId)
      ids.insert(&function);
  spread(ids, isArithmetic);

  for (const Function &kernel : make_filter_range(module, isKernel))
    for (const Argument &argument : kernel.args()) {
      if (!argument.getType()->isIntegerTy()) continue;
      Values copies;
      copies.insert(&argument);
      spread(copies, [](const User &) { return false; });
      if (any_of(copies, [&](const Value *copy) { return multiplies(copy, ids); }))
        increments.insert(&argument);
      spread(copies, isArithmeticWithConstant);
      if (none_of(copies, [&](const Value *copy) { return steers(copy, looping); })) continue;
      spread(copies, [&](const User &user) { return isArithmetic(user) && !ids.contains(&user); });
      if (none_of(copies, IsaPred<SIToFPInst, UIToFPInst>)) steering.insert(&argument);
    }
}

} // namespace weft
