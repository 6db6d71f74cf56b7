#pragma once

#include "workgroup/scratch.h"

namespace weft {

/// Moves the remaining allocas into scratch variables, so that the stack limits no private array.
///
///     %a = alloca [8 x i32]     ->  @weft.a = external global [32 x i8]
///     %p = gep i32, ptr %a, %i      %p = gep i32, ptr @weft.a, (%i * step.size + step.index)
///
/// An array that lives across a barrier becomes a context array; any other gets a copy for each
/// work-item of a step. If every access to it is visible, the copies are interleaved: element k of
/// neighbouring work-items is then one vector, and a uniform index needs no gather.
void placePrivateMemory(llvm::Function &kernel, const WorkItemLayout &items);

} // namespace weft
