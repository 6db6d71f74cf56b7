#pragma once

#include "cpu/scratch.h"

namespace weft {

/// Moves the kernel's remaining allocas into scratch variables, so that no private array is
/// limited by the stack.
///
/// An array that lives across a barrier gets a copy for each work-item of the group, and any other
/// one for each work-item of a step. If every access to it is visible, the copies are interleaved:
/// element k of neighbouring work-items is then one vector, and a uniform index needs no gather.
void placePrivateMemory(llvm::Function &kernel, const ItemNumbering &items);

} // namespace weft
