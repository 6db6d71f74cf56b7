#pragma once

#include "common/primitives.h"

#include <llvm/IR/IRBuilder.h>

/// The collective primitives, from which every sub-group and work-group function is made.
///
///     i64  SubGroupBallot (i32 everybody, i32 predicate)
///     i32  SubGroupShuffle(i32 everybody, i32 value, i32 lane)
///     T    SubGroupReduce (i32 everybody, T value, i32 operation, i32 clusterSize)
///     T    SubGroupScan   (i32 everybody, T value, i32 operation, i32 inclusive)
///     void SubGroupBarrier(i32 everybody)
///
/// Only the work-items that reach a call take part in it. `everybody` promises that all do.
/// A shuffle counts lanes modulo the width. Once the built-ins are inlined, `everybody`,
/// `operation` and `inclusive` are constants.
namespace weft {

enum class Operation { Add, Multiply, SignedMin, SignedMax, Min, Max, And, Or, Xor };

/// A cluster size that takes in the whole of any sub-group.
inline constexpr unsigned wholeSubGroup = 64;

llvm::Value *combine(llvm::IRBuilderBase &builder, Operation operation, llvm::Value *a,
                     llvm::Value *b);

/// The identity of the operation, which also keeps the sign of zero.
llvm::Constant *identityValue(Operation operation, llvm::Type *type);
/// What an exclusive scan gives its first work-item.
llvm::Constant *scanStart(Operation operation, llvm::Type *type);

llvm::CallInst *callCollective(llvm::IRBuilderBase &builder, Primitive primitive,
                               llvm::Type *result, llvm::ArrayRef<llvm::Value *> arguments);

/// Moves a value of any scalar or vector type by applying `move` to each of its 32-bit words.
llvm::Value *moveWords(llvm::IRBuilderBase &builder, llvm::Value *value,
                       llvm::function_ref<llvm::Value *(llvm::Value *)> move);

/// A call of a collective primitive, with its arguments by name.
struct Collective {
  const llvm::CallBase &call;

  Primitive primitive() const { return *calledPrimitive(call); }
  bool isConvergent() const { return constant(0); }
  llvm::Value *value() const { return call.getArgOperand(1); }
  llvm::Value *lane() const { return call.getArgOperand(2); }
  Operation operation() const { return Operation(constant(2)); }
  llvm::Value *clusterSize() const { return call.getArgOperand(3); }
  bool isInclusive() const { return constant(3); }

  /// Whether a reduction is known to have one cluster, in sub-groups of `width`.
  bool hasOneCluster(unsigned width) const {
    return llvm::isa<llvm::ConstantInt>(clusterSize()) && constant(3) >= width;
  }

private:
  unsigned constant(unsigned index) const {
    return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
  }
};

inline bool concernsSubGroups(Primitive primitive) {
  return primitive >= Primitive::SubGroupWidth && primitive <= Primitive::SubGroupBarrier;
}

bool hasCollectives(const llvm::Function &function);

/// Keeps LLVM from threading jumps through the headers and exits of loops that call a sub-group
/// function. That would move calls out of a loop, or make two loops of it, and so change who takes
/// part in them.
void pinCollectiveLoops(llvm::Module &module);
void pinBranch(llvm::BasicBlock &block);
void unpinBranches(llvm::Function &function);

} // namespace weft
