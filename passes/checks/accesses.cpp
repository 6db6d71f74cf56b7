#include "checks/accesses.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {
namespace {

using checked::Action;

bool isLane(const Value *index, unsigned lane) {
  return isa<ConstantInt>(index) && cast<ConstantInt>(index)->equalsInt(lane);
}

unsigned lanesOf(const Value *vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

/// Whether a store gives a lane anything but what it has just read from there. One that is chosen
/// at run time counts as untouched, which can hide a race but never invents one.
bool changesLane(const StoreInst &store, unsigned lane) {
  const Value *vector = store.getValueOperand();
  for (unsigned from = lane;;) {
    if (const auto *insert = dyn_cast<InsertElementInst>(vector)) {
      if (isLane(insert->getOperand(2), from)) return true;
      vector = insert->getOperand(0);
    } else if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(vector)) {
      const int source = shuffle->getMaskValue(from);
      if (source < 0) return false;
      const unsigned width = lanesOf(shuffle->getOperand(0));
      vector = shuffle->getOperand(source / width);
      from = source % width;
    } else {
      const auto *load = dyn_cast<LoadInst>(vector);
      const auto *constant = dyn_cast<Constant>(vector);
      if (constant) return !isa_and_present<UndefValue>(constant->getAggregateElement(from));
      return !load || from != lane || load->getPointerOperand() != store.getPointerOperand();
    }
  }
}

/// Whether lane `at` of `vector`, which `load` read as its `lane`, is used for more than to be put
/// back.
bool usesLane(const LoadInst &load, unsigned lane, const Value *vector, unsigned at, int &budget) {
  if (--budget < 0) return true;
  return any_of(vector->uses(), [&](const Use &use) {
    const User *user = use.getUser();
    if (isa<ExtractElementInst>(user)) return isLane(user->getOperand(1), at);
    if (isa<InsertElementInst>(user))
      return !isLane(user->getOperand(2), at) && usesLane(load, lane, user, at, budget);
    if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(user))
      return any_of(seq(lanesOf(shuffle)), [&](unsigned to) {
        return shuffle->getMaskValue(to) == int(use.getOperandNo() * lanesOf(vector) + at) &&
               usesLane(load, lane, shuffle, to, budget);
      });
    const auto *store = dyn_cast<StoreInst>(user);
    return !store || at != lane || store->getPointerOperand() != load.getPointerOperand();
  });
}

bool startsUpdate(const Instruction &load) {
  const Instruction *step = load.getNextNode();
  if (!isa<LoadInst>(load) || !isa<BinaryOperator>(step) || load.getType()->isVectorTy())
    return false;
  const auto *store = dyn_cast<StoreInst>(step->getNextNode());
  return store && store->getPointerOperand() == load.getOperand(0) && load.hasOneUse() &&
         step->getOperand(0) == &load && step->hasOneUse() && store->getValueOperand() == step;
}

} // namespace

std::vector<MemoryAccess> findAccesses(Function &kernel) {
  std::vector<MemoryAccess> accesses;
  for (Instruction &instruction : instructions(kernel)) {
    const auto add = [&](Action action, Value *pointer, Type *type, Align alignment) {
      Value *bytes = ConstantInt::get(Type::getInt64Ty(kernel.getContext()),
                                      kernel.getDataLayout().getTypeStoreSize(type));
      accesses.push_back(
          {&instruction, action, pointer, bytes, alignment, startsUpdate(instruction)});
    };
    if (isa<LoadInst, StoreInst>(instruction)) {
      const Action plainRead = instruction.isVolatile() ? Action::VolatileRead : Action::Read;
      const Action read = instruction.isAtomic() ? Action::AtomicRead : plainRead;
      const Action write = instruction.isAtomic() ? Action::AtomicWrite : Action::Write;
      // Images and samplers have no bytes, and their variables are gone before code is made.
      if (Type *type = getLoadStoreType(&instruction); !type->isTargetExtTy())
        add(isa<LoadInst>(instruction) ? read : write, getLoadStorePointerOperand(&instruction),
            type, getLoadStoreAlignment(&instruction));
    } else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
      add(Action::AtomicWrite, update->getPointerOperand(), update->getType(), update->getAlign());
    } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      add(Action::AtomicWrite, swap->getPointerOperand(), swap->getNewValOperand()->getType(),
          swap->getAlign());
    } else if (auto *block = dyn_cast<MemIntrinsic>(&instruction)) {
      if (auto *copy = dyn_cast<MemTransferInst>(block))
        accesses.push_back({copy, Action::Read, copy->getRawSource(), copy->getLength(),
                            copy->getSourceAlign().valueOrOne()});
      accesses.push_back({block, Action::Write, block->getRawDest(), block->getLength(),
                          block->getDestAlign().valueOrOne()});
    }
  }
  return accesses;
}

SmallVector<ByteRun, 2> accessedByteRuns(const Instruction &loadOrStore) {
  const auto *type = cast<FixedVectorType>(getLoadStoreType(&loadOrStore));
  const uint64_t size = loadOrStore.getDataLayout().getTypeStoreSize(type->getElementType());
  SmallVector<ByteRun, 2> runs;
  for (const unsigned lane : seq(type->getNumElements())) {
    const auto *load = dyn_cast<LoadInst>(&loadOrStore);
    if (int budget = 64; load ? !usesLane(*load, lane, load, lane, budget)
                              : !changesLane(cast<StoreInst>(loadOrStore), lane))
      continue;
    if (runs.empty() || runs.back().offset + runs.back().bytes != lane * size)
      runs.push_back({lane * size, 0});
    runs.back().bytes += size;
  }
  return runs;
}

} // namespace weft
