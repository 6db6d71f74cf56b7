#pragma once

#include "analysis/step.h"
#include "common/primitives.h"

#include <llvm/IR/IRBuilder.h>

/// The memory that the CPU passes set aside, and the ids that index it.
///
/// Until the work-item loops are built, each piece is a global variable with a scope. That keeps
/// a region an ordinary function of one work-item.
namespace weft {

enum class Scope {
  Uniform,  ///< One value that the whole group shares. A region reads it as it was at its start.
  WorkItem, ///< A *context array*: an element for each work-item of the group.
  Step,     ///< One element for each work-item of a step.
};

llvm::GlobalVariable &createScratch(llvm::Module &module, Scope scope, llvm::Type *element,
                                    llvm::Align alignment, const llvm::Twine &name);

std::optional<Scope> scopeOf(const llvm::Value &value);

/// A call to a primitive that returns a `size_t`, or its value if `variant` fixes it.
llvm::Value *query(llvm::IRBuilderBase &builder, const Variant &variant, Primitive primitive,
                   unsigned dimension = 0);

/// How the elements of context arrays are numbered: in the order in which work-items are visited.
struct WorkItemLayout {
  Variant variant;
  DimensionOrder order{0, 1, 2};
  unsigned subGroupWidth = 0;    ///< Zero if the kernel does not use sub-groups.
  bool isHuge = false;           ///< See `huge_kernels.h`.
  bool stridesOverRange = false; ///< See `interchangeGridStrideLoops`.
  uint32_t doubts = 0;           ///< The `choices` that the passes were unsure of.
  bool isFlat = false;           ///< A group is visited as one row, which `variant` describes.

  llvm::Value *index(llvm::IRBuilderBase &builder) const;
  llvm::Value *capacity(llvm::IRBuilderBase &builder) const;
};

/// The number of elements of a context array in a group of `items` work-items.
llvm::Value *itemCapacity(llvm::IRBuilderBase &builder, llvm::Value *items);

} // namespace weft
