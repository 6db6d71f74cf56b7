#include "workgroup/added_barriers.h"

#include "analysis/waiting.h"
#include "common/primitives.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {

bool dependsOnOrder(const Function &kernel, const LoopInfo &loops, const Variant &variant) {
  const auto printsOrWaits = [](const Instruction &instruction) {
    return calledPrimitive(instruction) == Primitive::PrintfBuffer || mayWaitInside(instruction);
  };
  return any_of(instructions(kernel), printsOrWaits) || !findWaitingLoops(loops, variant).empty();
}

bool mayAddBarriers(const Function &kernel, const LoopInfo &loops, uint64_t privateBytes,
                    const Variant &variant) {
  uint64_t bytes = 0;
  for (const Instruction &instruction : instructions(kernel))
    if (const auto *slot = dyn_cast<AllocaInst>(&instruction))
      bytes += *slot->getAllocationSize(kernel.getDataLayout());
  return bytes <= privateBytes && !dependsOnOrder(kernel, loops, variant);
}

} // namespace weft
