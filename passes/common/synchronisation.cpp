#include "common/synchronisation.h"

#include "common/primitives.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace weft {
namespace {

constexpr std::pair<BarrierKind, StringLiteral> marks[] = {
    {BarrierKind::PerIteration, "weft.iteration"}, {BarrierKind::Divergent, "weft.divergent"}};

constexpr StringLiteral observerMark = "weft-observes", waiterMark = "weft-waits",
                        retrierMark = "weft-retries";

using Instructions = SetVector<const Instruction *>;

bool isConvergentBarrier(const Instruction &instruction) {
  return isBarrier(instruction) && kindOf(instruction) == BarrierKind::Convergent;
}

/// What can run after one of `starts`, or before one, with no convergent barrier in between.
Instructions upToConvergentBarriers(ArrayRef<const Instruction *> starts, bool backwards) {
  Instructions reached;
  const auto reach = [&](const Instruction *point) {
    if (!isConvergentBarrier(*point)) reached.insert(point);
  };
  const auto stepFrom = [&](const Instruction *point) {
    if (const Instruction *next = backwards ? point->getPrevNode() : point->getNextNode())
      reach(next);
    else if (backwards)
      for (const BasicBlock *block : predecessors(point->getParent())) reach(&block->back());
    else
      for (const BasicBlock *block : successors(point->getParent())) reach(&block->front());
  };
  for_each(starts, stepFrom);
  for (size_t i = 0; i < reached.size(); ++i) stepFrom(reached[i]);
  return reached;
}

bool readsWhatOthersWrite(const Instruction *instruction) {
  const auto *load = dyn_cast<LoadInst>(instruction);
  return load ? !is_contained({AddressSpace::Private, AddressSpace::Constant},
                              load->getPointerAddressSpace())
              : instruction->mayReadFromMemory();
}

/// The memory that some instructions write, by address space and object.
class Writes {
public:
  explicit Writes(ArrayRef<const Instruction *> instructions) {
    for (const Instruction *instruction : instructions) {
      const auto *call = dyn_cast<CallInst>(instruction);
      if (instruction->mayWriteToMemory() && !isBarrier(*instruction) &&
          !(call && call->onlyAccessesInaccessibleMemory()))
        places_.insert(placeOf(*instruction));
    }
  }

  bool mayChange(const Instruction &read) const {
    const auto [space, object] = placeOf(read);
    return any_of(places_, [&](const Place &written) {
      return written.first == AddressSpace::Generic || space == AddressSpace::Generic ||
             (written.first == space && (!written.second || !object || written.second == object));
    });
  }

private:
  /// The object is null if it is not known, and the space is generic.
  using Place = std::pair<unsigned, const Value *>;

  static Place placeOf(const Instruction &access) {
    const auto *block = dyn_cast<MemIntrinsic>(&access);
    const auto location =
        block ? MemoryLocation::getForDest(block) : MemoryLocation::getOrNone(&access);
    if (!location) return {AddressSpace::Generic, nullptr};
    const unsigned space = location->Ptr->getType()->getPointerAddressSpace();
    const Value *object = getUnderlyingObject(location->Ptr);
    return {space, space != AddressSpace::Private && isIdentifiedObject(object) ? object : nullptr};
  }

  DenseSet<Place> places_;
};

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
  return BarrierKind::Convergent;
}

void noteWhetherItObserves(Function &subroutine) {
  if (none_of(instructions(subroutine), observesOtherWorkItems)) return;
  subroutine.addFnAttr(observerMark);
  for (auto blocks = scc_begin(&subroutine); !blocks.isAtEnd(); ++blocks)
    for (const BasicBlock *block : *blocks)
      if (any_of(*block, blocks.hasCycle() ? observesOtherWorkItems : mayWaitInside))
        return subroutine.addFnAttr(waiterMark);
}

void markRetrying(Function &subroutine) {
  subroutine.addFnAttr(observerMark);
  subroutine.addFnAttr(retrierMark);
}

bool isRetrying(const Function &subroutine) { return subroutine.hasFnAttribute(retrierMark); }

bool mayWaitInside(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->hasFnAttr(waiterMark);
}

bool observesOtherWorkItems(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallInst>(&instruction); call && call->hasFnAttr(observerMark))
    return true;
  return (instruction.isAtomic() || instruction.isVolatile()) &&
         (!instruction.use_empty() || isa<MemTransferInst>(instruction));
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

SmallPtrSet<const Instruction *, 8> findUnstableReads(const Function &kernel) {
  SmallPtrSet<const Instruction *, 8> reads;
  SmallVector<const Instruction *> watchers, otherBarriers;
  const auto addOverwritten = [&](ArrayRef<const Instruction *> barriers) {
    const Instructions interval = upToConvergentBarriers(barriers, /*backwards=*/true);
    const Writes writes(interval.getArrayRef());
    for (const Instruction *read : interval)
      if (readsWhatOthersWrite(read) && writes.mayChange(*read)) reads.insert(read);
  };
  for (const Instruction &instruction : instructions(kernel)) {
    if (observesOtherWorkItems(instruction))
      watchers.push_back(&instruction);
    else if (isConvergentBarrier(instruction))
      addOverwritten(&instruction);
    else if (isBarrier(instruction))
      otherBarriers.push_back(&instruction);
  }
  addOverwritten(otherBarriers);
  const Instructions synchronised = upToConvergentBarriers(watchers, /*backwards=*/false);
  reads.insert_range(make_filter_range(synchronised, readsWhatOthersWrite));
  return reads;
}

} // namespace weft
