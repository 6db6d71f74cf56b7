#include "workgroup/added_barriers.h"

#include "common/primitives.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {

bool dependsOnOrder(const Function &kernel, const LoopInfo &loops) {
  return any_of(instructions(kernel), [&](const Instruction &instruction) {
    return calledPrimitive(instruction) == Primitive::PrintfBuffer || mayWaitInside(instruction) ||
           (observesOtherWorkItems(instruction) && loops.getLoopFor(instruction.getParent()));
  });
}

bool mayAddBarriers(const Function &kernel, const LoopInfo &loops, uint64_t privateBytes) {
  uint64_t bytes = 0;
  for (const Instruction &instruction : instructions(kernel))
    if (const auto *slot = dyn_cast<AllocaInst>(&instruction))
      bytes += *slot->getAllocationSize(kernel.getDataLayout());
  return bytes <= privateBytes && !dependsOnOrder(kernel, loops);
}

} // namespace weft
