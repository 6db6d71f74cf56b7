#include "aggregates.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft::spirv {
namespace {

bool hasOpaquePart(const Type *type) {
  return type->isTargetExtTy() ||
         (type->isAggregateType() && any_of(type->subtypes(), hasOpaquePart));
}

bool isNested(const Type *type) {
  const auto isComposite = [](const Type *part) {
    return part->isAggregateType() || part->isVectorTy();
  };
  return (type->isArrayTy() || (type->isStructTy() && any_of(type->subtypes(), isComposite))) &&
         !hasOpaquePart(type);
}

class Rewriter {
public:
  explicit Rewriter(Instruction &instruction) : instruction_(instruction), builder_(&instruction) {}

  void run() {
    if (auto *store = dyn_cast<StoreInst>(&instruction_)) {
      Value *value = store->getValueOperand();
      AllocaInst *source = spill(value);
      copy(store->getPointerOperand(), store->getAlign(), source, source->getAlign(),
           value->getType());
    } else if (auto *load = dyn_cast<LoadInst>(&instruction_)) {
      replaceWithCopyOf(load->getPointerOperand(), load->getAlign());
    } else {
      AllocaInst *first = spill(instruction_.getOperand(1)),
                 *second = spill(instruction_.getOperand(2));
      replaceWithCopyOf(builder_.CreateSelect(instruction_.getOperand(0), first, second),
                        first->getAlign());
    }
    instruction_.eraseFromParent();
  }

private:
  AllocaInst *makeVariable(Type *type) {
    BasicBlock &entry = instruction_.getFunction()->getEntryBlock();
    return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }

  AllocaInst *spill(Value *value) {
    AllocaInst *variable = makeVariable(value->getType());
    builder_.CreateStore(value, variable);
    return variable;
  }

  void copy(Value *to, Align toAlignment, Value *from, Align fromAlignment, Type *type) {
    builder_.CreateMemCpy(to, toAlignment, from, fromAlignment,
                          instruction_.getDataLayout().getTypeStoreSize(type),
                          instruction_.isVolatile());
  }

  void replaceWithCopyOf(Value *pointer, Align alignment) {
    Type *type = instruction_.getType();
    AllocaInst *variable = makeVariable(type);
    copy(variable, variable->getAlign(), pointer, alignment, type);
    instruction_.replaceAllUsesWith(builder_.CreateLoad(type, variable));
  }

  Instruction &instruction_;
  IRBuilder<> builder_;
};

} // namespace

void moveAggregatesThroughMemory(Function &function) {
  SmallVector<Instruction *> moves;
  for (Instruction &instruction : instructions(function))
    if (isa<LoadInst, StoreInst>(instruction)
            ? isNested(getLoadStoreType(&instruction)) &&
                  !isa<AllocaInst>(getLoadStorePointerOperand(&instruction))
            : isa<PHINode, SelectInst>(instruction) && isNested(instruction.getType()))
      moves.push_back(&instruction);
  for (Instruction *move : moves)
    if (auto *phi = dyn_cast<PHINode>(move))
      DemotePHIToStack(phi);
    else
      Rewriter(*move).run();
}

} // namespace weft::spirv
