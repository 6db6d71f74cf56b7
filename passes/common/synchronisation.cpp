#include "common/synchronisation.h"

#include "common/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace weft {
namespace {

constexpr std::pair<BarrierKind, StringLiteral> marks[] = {{BarrierKind::Pause, "weft.pause"},
                                                           {BarrierKind::Stop, "weft.stop"}};

bool readsWhatOthersWrite(const Instruction &instruction) {
  const auto *load = dyn_cast<LoadInst>(&instruction);
  return load ? !is_contained({AddressSpace::Private, AddressSpace::Constant},
                              load->getPointerAddressSpace())
              : instruction.mayReadFromMemory();
}

} // namespace

void addBarrier(BasicBlock::iterator place, BarrierKind kind) {
  IRBuilder<> builder(place->getParent(), place);
  CallInst *barrier = builder.CreateCall(
      place->getModule()->getOrInsertFunction(symbolOf(Primitive::Barrier), builder.getVoidTy()));
  for (const auto &[marked, mark] : marks)
    if (marked == kind) barrier->setMetadata(mark, MDNode::get(builder.getContext(), {}));
}

BarrierKind kindOf(const Instruction &barrier) {
  for (const auto &[kind, mark] : marks)
    if (barrier.hasMetadata(mark)) return kind;
  return BarrierKind::Meeting;
}

bool watchesOthers(const Instruction &instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
}

void makePlain(Instruction &access) {
  const auto relax = [](auto &loadOrStore) {
    loadOrStore.setAtomic(AtomicOrdering::NotAtomic);
    loadOrStore.setVolatile(false);
  };
  if (auto *load = dyn_cast<LoadInst>(&access))
    relax(*load);
  else if (auto *store = dyn_cast<StoreInst>(&access))
    relax(*store);
  else if (auto *update = dyn_cast<AtomicRMWInst>(&access))
    lowerAtomicRMWInst(update);
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access))
    lowerAtomicCmpXchgInst(exchange);
}

SmallPtrSet<const Instruction *, 8> findSynchronisedReads(const Function &kernel) {
  SetVector<const Instruction *> reached;
  reached.insert_range(make_pointer_range(make_filter_range(instructions(kernel), watchesOthers)));
  SmallPtrSet<const Instruction *, 8> reads;
  for (size_t i = 0; i < reached.size(); ++i) {
    const Instruction &point = *reached[i];
    if (isBarrier(point) && kindOf(point) == BarrierKind::Meeting) continue;
    if (readsWhatOthersWrite(point)) reads.insert(&point);
    if (!point.isTerminator())
      reached.insert(point.getNextNode());
    else
      for (const BasicBlock *next : successors(point.getParent())) reached.insert(&next->front());
  }
  return reads;
}

} // namespace weft
