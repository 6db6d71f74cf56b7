#pragma once

#include <llvm/IR/InstrTypes.h>

#include <optional>

namespace weft {

/// The address spaces of the `spir64` IR that the front end produces.
enum AddressSpace : unsigned { Private = 0, Global = 1, Constant = 2, Local = 3, Generic = 4 };

/// The functions that stay undefined once the built-ins are linked. Each target lowers them.
enum class Primitive {
  WorkDimensions,
  GlobalSize,
  GlobalId,
  GlobalOffset,
  LocalSize,
  EnqueuedLocalSize,
  LocalId,
  GroupCount,
  GroupId,
  Barrier,      ///< `void __weft_barrier(void)`: orders local and global memory in the group.
  PrintfBuffer, ///< `global void *__weft_printf_buffer(void)`
};

/// The primitive that `function` declares, if any.
std::optional<Primitive> asPrimitive(const llvm::Function &function);

/// The primitive that `value` calls, if any.
std::optional<Primitive> calledPrimitive(const llvm::Value &value);

inline bool isBarrier(const llvm::Value &value) {
  return calledPrimitive(value) == Primitive::Barrier;
}

} // namespace weft
