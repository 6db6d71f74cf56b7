#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Module.h>

namespace weft {

/// The integer arguments of kernels whose values are worth specialising code on. It reads
/// unoptimised code, and ignores the order of statements and calls, so it may name too many.
struct IntegerArguments {
  explicit IntegerArguments(const llvm::Module &module);

  /// They multiply a work-item's id, as in `x[id * increment]`. Libraries write every vector that
  /// way, and nearly always pass 1.
  llvm::DenseSet<const llvm::Argument *> increments;
  /// They multiply, divide or shift, or are compared in a function that has a loop. Those that
  /// become floating-point numbers are left out: where OpenCL leaves a result open, LLVM may fold
  /// such constants to another than the processor gives.
  llvm::DenseSet<const llvm::Argument *> steering;
};

/// Whether unoptimised code has a jump backwards.
bool mayLoop(const llvm::Function &function);

} // namespace weft
