#pragma once

#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <llvm/IR/PassManager.h>

/// The CPU's passes before and after those of `workgroup` and `vectoriser`. Each has a file here.
namespace weft {

/// Makes what the optimiser may assume of a kernel's arguments true for a CPU launch.
///
/// Structs passed by value become pointers into the argument block, which nothing may change.
void prepareArguments(llvm::Function &kernel, const KernelInfo &info, const Variant &variant);

/// Lowers the address space queries behind `to_local`, `to_private`, `to_global` and `get_fence`.
///
/// A cast between address spaces changes no bits, so a pointer of unknown origin is compared with
/// the bounds of the group's local and private memory.
void lowerGenericPointers(llvm::Function &kernel);

/// Tells the optimiser what `Variant` knows of the range.
///
///     %n = call @get_local_size(0)  ->  %n = 16
///     %x = call @get_local_id(0)        %x = call range(i64 0, 16) @get_local_id(0)
///
/// Leaves each work-item function called at most once for each dimension, at the entry, with a
/// constant argument and with the range of its result.
llvm::PreservedAnalyses foldLaunchFacts(llvm::Function &kernel, const Variant &variant);

/// Replaces each access to a short private array at a divergent index by selects over its elements.
///
///     %p = getelementptr i32, ptr %pair, i64 %i  ->  %a0 = select (%i == 0), i32 7, i32 %a0
///     store i32 7, ptr %p                            %a1 = select (%i == 1), i32 7, i32 %a1
///
/// A comparison and a blend for each element cost less than taking a vector apart to gather or
/// scatter, and an array with no other variable index can then live in registers.
void selectFromShortArrays(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

bool hasShortArrays(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

/// Makes atomics on local memory plain accesses, since one thread runs the whole group.
///
///     %old = atomicrmw add ptr %local, i32 1  ->  %old = load i32, ptr %local
///                                                 store i32 (%old + 1), ptr %local
///
/// Atomic arithmetic on halves becomes a loop, in which `lowerHalves` can see it.
llvm::PreservedAnalyses relaxMemory(llvm::Function &function);

/// On a target without mask registers, carries masks between blocks as vectors of 32-bit lanes.
///
///     %m = phi <8 x i1> ...     ->  %m = phi <8 x i32> ...
///     %k = and <8 x i1> %m, %c      %k = and <8 x i32> %m, (sext %c)
///
/// The code generator would otherwise pack each into the narrowest vector that holds it, and unpack
/// it again at every use. The narrow masks are left dead, as InstCombine would undo this.
llvm::PreservedAnalyses widenMasks(llvm::Function &function,
                                   llvm::FunctionAnalysisManager &analyses);

/// Runs the independent chains of a long stretch of vector arithmetic a few at a time.
///
///     loop { a = fma(a, x, y); b = fma(b, x, y);    ->  loop { a = fma(a, x, y); b = ... }
///            c = fma(c, x, y); d = fma(d, x, y); }      loop { c = fma(c, x, y); d = ... }
///
/// Wide code advances all of its chains together: the 16 elements of a `float16`, or a block of
/// sums. If they outnumber the registers, every step of each is a spill. This pass finishes as many
/// as fit before it starts on the next, and loads again what they share. Each batch is a block of
/// its own, which a simplification would join again. A loop that writes no memory is run once for
/// each batch.
llvm::PreservedAnalyses batchChains(llvm::Function &function,
                                    llvm::FunctionAnalysisManager &analyses);

/// Does all arithmetic on `half` in `float`, so that none of it becomes a call for each lane.
///
///     %s = fadd half %a, %b  ->  %w = fadd float (fpext %a), (fpext %b)
///                                %s = fptrunc float %w to half
///
/// A float has twice the digits of a half and two more, so a sum, product, quotient or root that is
/// rounded to float and then to half is still correctly rounded. That does not hold for `fma` or a
/// conversion from `double`, whose first rounding is therefore to odd. On a processor that cannot
/// convert halves, the conversions become integer arithmetic too. Halves remain only where they are
/// moved, selected or classified. A simplification would narrow the rest again.
llvm::PreservedAnalyses lowerHalves(llvm::Function &function, bool convertsHalves);

/// Loads before an atomic minimum, maximum, `and` or `or`, and skips it if it would change nothing.
///
///     %old = atomicrmw umax ptr %p, i32 %v  ->  %seen = load atomic i32, ptr %p
///                                               if (%v > %seen) atomicrmw umax ptr %p, i32 %v
///
/// Most such updates are idle, and a load does not take the cache line from other processors. A
/// write of the same value can be told from none only by what it orders, so a kernel with a fence
/// or with an atomic that is not relaxed is left alone.
llvm::PreservedAnalyses skipIdleUpdates(llvm::Function &function);

/// Makes a subroutine of each loop that only retries a compare-and-swap with the value last seen.
///
///     do seen = *p;                              ->  call @retry(p, v)
///     while (cmpxchg(p, seen, f(seen, v)) != seen);
///
/// Such a loop waits for nobody: it ends within two iterations once no other thread writes `*p`. So
/// its region may be widened, with each lane making the call in turn. In lock-step, the lanes with
/// one address would make each other fail.
void outlineRetryLoops(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

bool hasRetryLoops(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
