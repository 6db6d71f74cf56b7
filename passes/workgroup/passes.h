#pragma once

#include "analysis/step.h"
#include "weft/driver/kernel_info.h"
#include "workgroup/regions.h"
#include "workgroup/scratch.h"

#include <llvm/IR/PassManager.h>

/// The passes around `regions.h` that turn one work-item into a group. Each has a file here.
namespace weft {

/// Arranges for each sub-group of `width` work-items to be a step along dimension 0.
///
///     %s = call @__weft_sub_group_id()  ->  %s = lshr %place, 4     ; a group of 5 x 6, width 16
///     %y = call @get_local_id(1)            %y = udiv %place, 5
///
/// If sub-groups might span rows, the group is run as one long row: `items` becomes flat, and the
/// kernel works out its ids from its place in that row. Of the sub-group primitives, only the
/// collective ones and `SubGroupLane` remain.
void lineUpSubGroups(llvm::Function &kernel, unsigned width, WorkItemLayout &items);

/// Replaces `SubGroupLane` in a region, by a constant for each lane if the region has collectives.
/// Its step must then be the sub-group, so nothing may remove them before the step is chosen.
void lowerSubGroupLanes(llvm::Function &region, const WorkItemLayout &items);

/// The orders of dimensions, other than 0, 1, 2, whose rows would be long enough for vectors.
llvm::SmallVector<DimensionOrder> otherDimensionOrders(const llvm::Function &kernel,
                                                       const Variant &variant);

/// The order that puts the most regular memory accesses along a row. For `a[x * n + y]`, the lanes
/// run along y.
DimensionOrder chooseDimensionOrder(llvm::Function &kernel, const Variant &variant,
                                    llvm::FunctionAnalysisManager &analyses);

/// Turns a 64-bit counter of which only the low half is read into a 32-bit one.
///
///     %i = phi i64 [%id, ...], [%next, ...]        %low = phi i32 [trunc %id, ...], [%sum, ...]
///     %next = add (sext (trunc %i)), %size     ->  %sum = add i32 %low, trunc %size
///
/// LLVM makes the first form of an `int` to which a `size_t` is added. In the second, a barrier in
/// the loop need only keep how far the whole group has gone, so accesses stay contiguous.
llvm::PreservedAnalyses narrowCounters(llvm::Function &kernel,
                                       llvm::FunctionAnalysisManager &analyses);

/// Moves each grid-stride loop outside the work-item loops.
///
///     for (i = id; i < n; i += size)      barrier();
///       f(i);                         ->  for (i = id; i < n; i += size) { perIteration(); f(i); }
///                                         barrier();
///
/// A work-item that strides by the size of the range touches another page in every iteration, while
/// its group as a whole walks through memory in order. The per-iteration barrier makes the
/// work-items take turns, and those that have left the loop wait at the barrier after it. The one
/// before it leaves the first region no successors but those two.
///
/// A loop with some other long stride is moved too, and one that walks down the columns of a matrix
/// is not. Both are in doubt (`choices::loopOrder`). It notes in `items` what it did and doubted.
void interchangeGridStrideLoops(llvm::Function &kernel, WorkItemLayout &items,
                                llvm::FunctionAnalysisManager &analyses);

bool hasGridStrideLoops(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

/// Moves the remaining allocas into scratch variables, so that the stack limits no private array.
///
///     %a = alloca [8 x i32]     ->  @weft.a = external global [32 x i8]
///     %p = gep i32, ptr %a, %i      %p = gep i32, ptr @weft.a, (%i * step.size + step.index)
///
/// An array that lives across a barrier becomes a context array; any other gets a copy for each
/// work-item of a step. If every access to it is visible, the copies are interleaved: element k of
/// neighbouring work-items is then one vector, and a uniform index needs no gather.
void placePrivateMemory(llvm::Function &kernel, const WorkItemLayout &items);

/// Moves the allocas of subroutines into frames, in a scratch variable. No call is recursive, so
/// every frame has a fixed place.
///
///     define @f() { %a = alloca [8 x i32]  ->  define @f(ptr %frame) { %a = gep ptr %frame, 0
///     call @f()                                call @f(ptr gep @weft.frames, step.index)
void placeCallFrames(llvm::Function &kernel, const WorkItemLayout &items);

/// Wraps each region in loops over the work-items, and all of them in a loop over the groups.
///
///     define @k.region0()      for (group = first; group < end; ++group) {
///     define @k.region1()  ->    for (z) for (y) for (x += step) region0;
///                                for (z) for (y) for (x += step) region1; }
///
/// Consumes the regions and `kernel`, the declaration that `formRegions` left, and defines the
/// symbols of `weft/abi/cpu.h`. No `local` variable remains. Returns the function that holds the
/// loops.
llvm::Function &buildGroupLoops(llvm::Function &kernel, const RegionGraph &graph,
                                const KernelInfo &info, const Variant &variant);

} // namespace weft
