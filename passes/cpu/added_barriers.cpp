#include "cpu/added_barriers.h"

#include "common/primitives.h"
#include "vectoriser/vectorise.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

constexpr std::pair<BarrierKind, StringLiteral> marks[] = {{BarrierKind::Pause, "weft.pause"},
                                                           {BarrierKind::Stop, "weft.stop"}};

} // namespace

bool mayAddBarriers(const Function &kernel, const LoopInfo &loops, uint64_t privateBytes) {
  uint64_t bytes = 0;
  for (const Instruction &instruction : instructions(kernel)) {
    if (const auto *slot = dyn_cast<AllocaInst>(&instruction))
      bytes += *slot->getAllocationSize(kernel.getDataLayout());
    if (calledPrimitive(instruction) == Primitive::PrintfBuffer ||
        (watchesOthers(instruction) && loops.getLoopFor(instruction.getParent())))
      return false;
  }
  return bytes <= privateBytes;
}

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

} // namespace weft
