#pragma once

#include "vectoriser/plan/cost_model.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SetVector.h>

namespace weft {

using Instructions = llvm::SmallVector<llvm::Instruction *, 0>;

/// The independent chains of vector arithmetic in consecutive instructions that write no memory.
///
/// Each instruction is an *input*, such as a load, which any chain can make for itself; part of a
/// chain; part of the *tail*, which combines long chains; or else scalar code. If the instructions
/// are a loop's, phis included, a chain goes round the loop.
class Chains {
public:
  Chains(llvm::ArrayRef<llvm::Instruction *> instructions, const VectorUnit &unit);

  /// The chains' instructions in the fewest batches that each fit the registers. Empty if they all
  /// fit at once, or if there are no such batches.
  std::vector<Instructions> divide() const;

  bool contains(llvm::Value *value) const {
    return chains_.contains(llvm::dyn_cast<llvm::Instruction>(value));
  }
  size_t averageLength() const { return work_.size() / std::max(1U, chains_.getNumClasses()); }

  llvm::SetVector<llvm::Instruction *> inputs, tail;

private:
  void classify(llvm::Instruction &instruction, size_t longChain);
  unsigned registersOf(const llvm::Value &value) const;
  unsigned pressure(llvm::ArrayRef<llvm::Instruction *> list) const;

  const VectorUnit &unit_;
  const llvm::DataLayout &layout_;
  Instructions work_; ///< The instructions of all the chains, in order.
  llvm::EquivalenceClasses<llvm::Instruction *> chains_;
  llvm::DenseMap<llvm::Instruction *, size_t> lengths_;
};

} // namespace weft
