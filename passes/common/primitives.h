#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace weft {

/// The address spaces of the `spir64` IR that the front end produces.
struct AddressSpace {
  enum : unsigned { Private = 0, Global = 1, Constant = 2, Local = 3, Generic = 4 };
};

/// The LLVM synchronisation scope of `memory_scope_work_group`. The default is the widest.
inline constexpr llvm::StringLiteral workGroupScope = "workgroup";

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
  /// `uint __weft_address_space_of(generic void *)`: the `AddressSpace` that it points into.
  AddressSpaceOf,

  // Sub-groups. `common/sub_groups.h` has their parameters.
  SubGroupWidth, ///< The size of a full sub-group.
  SubGroupId,
  SubGroupLane,
  SubGroupBallot,
  SubGroupShuffle,
  SubGroupReduce,
  SubGroupScan,
  SubGroupBarrier,

  // Only the CPU passes make these. A step is the set of work-items that run at once.
  StepIndex,    ///< The work-item's position in its step.
  StepSize,     ///< The number of positions.
  RowRemainder, ///< The work-items from the step's first to the end of its row.
  // The addresses between which the group's local and private memory lie.
  LocalStart,
  PrivateStart,
  PrivateEnd,
};

/// The primitive that `function` declares, if any.
std::optional<Primitive> asPrimitive(const llvm::Function &function);

/// The primitive that `value` calls, if any.
std::optional<Primitive> calledPrimitive(const llvm::Value &value);

/// Each call of a primitive in `function`, in order.
llvm::SmallVector<std::pair<llvm::CallInst *, Primitive>> primitivesIn(llvm::Function &function);

/// Whether `function` asks for a local or global id of this constant dimension.
bool usesIdIn(const llvm::Function &function, unsigned dimension);

bool takesDimension(Primitive primitive);

/// Declares one of the primitives that return a `size_t`.
llvm::Function &declareQuery(llvm::Module &module, Primitive primitive);

/// Calls one of those. `dimension` is left out if it takes none.
llvm::CallInst *callQuery(llvm::IRBuilderBase &builder, Primitive primitive,
                          unsigned dimension = 0);

/// The result of a call that takes a dimension, from those that `answer` gives for 0, 1 and 2. The
/// dimension may be known only at run time, and may be out of range.
llvm::Value *answerForDimension(llvm::CallInst &call,
                                llvm::function_ref<llvm::Value *(unsigned)> answer);

/// Lets the optimiser move, merge and drop calls to `query`.
void makePure(llvm::Function &query);

/// The dimension that a call asks for, once it is a constant.
unsigned queriedDimension(const llvm::Value &call);

inline bool isBarrier(const llvm::Value &value) {
  return calledPrimitive(value) == Primitive::Barrier;
}

/// Whether the work-items of a sub-group run this primitive together.
inline bool isCollective(std::optional<Primitive> primitive) {
  return primitive >= Primitive::SubGroupBallot && primitive <= Primitive::SubGroupBarrier;
}

/// The name of the primitive's function. Those that take any type have it added after a dot.
llvm::StringRef symbolOf(Primitive primitive);

} // namespace weft
