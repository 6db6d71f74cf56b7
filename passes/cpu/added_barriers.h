#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

/// Barriers that the source does not have. They only change the order in which work is done.
namespace weft {

/// False if lines would be printed out of order, a lock could be held across the barrier, or the
/// private arrays, of which each work-item would then need its own, exceed `privateBytes`.
bool mayAddBarriers(const llvm::Function &kernel, const llvm::LoopInfo &loops,
                    uint64_t privateBytes);

enum class BarrierKind {
  Meeting, ///< As in the source: every work-item that has not returned reaches it.
  Pause,   ///< Reached, in step, by the work-items that are still in a loop. See `loop_order.h`.
  Stop,    ///< Reached by any work-items, at any time. They go on before the next meeting.
};

void addBarrier(llvm::BasicBlock::iterator place, BarrierKind kind = BarrierKind::Meeting);

BarrierKind kindOf(const llvm::Instruction &barrier);

} // namespace weft
