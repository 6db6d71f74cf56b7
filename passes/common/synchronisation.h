#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

/// The ways in which work-items wait for each other: barriers, and loops around atomic reads.
namespace weft {

enum class BarrierKind {
  Convergent,   ///< As in the source: every work-item that has not returned reaches it.
  PerIteration, ///< Reached together by all that are still in a loop (`workgroup/passes.h`).
  Divergent, ///< Reached by any work-items, at any time. They go on before the next convergent one.
};

void addBarrier(llvm::BasicBlock::iterator place, BarrierKind kind = BarrierKind::Convergent);
BarrierKind kindOf(const llvm::Instruction &barrier);

/// Whether the instruction can see what other work-items do while it runs.
bool observesOtherWorkItems(const llvm::Instruction &instruction);
/// Whether it calls a subroutine that does so in a loop, and so may wait for another work-item.
bool mayWaitInside(const llvm::Instruction &instruction);
/// Lets those two answer for the calls of `subroutine`, once they can for the calls in it.
void noteWhetherItObserves(llvm::Function &subroutine);

/// The same for one whose loop ends as soon as no other work-item interferes. Lanes call it in
/// turn.
void markRetrying(llvm::Function &subroutine);
bool isRetrying(const llvm::Function &subroutine);

/// Replaces an atomic or volatile access by a plain one, for memory that one thread has to itself.
void makePlain(llvm::Instruction &access);

/// The reads that may give the work-items of a group different values from one address.
///
/// That takes a write between two of them, with no convergent barrier in between. If it is another
/// group's, the later work-item has learnt of it, as by taking a lock, so the read follows an
/// atomic or volatile one. If it is the group's own, it need not even be a race in the source: LLVM
/// lets every work-item do a load that only the writer uses.
///
/// Leaves out those whose only cause is a write that no barrier follows.
llvm::SmallPtrSet<const llvm::Instruction *, 8> findUnstableReads(const llvm::Function &kernel);

} // namespace weft
