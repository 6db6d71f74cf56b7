#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/PostDominators.h>

#include <map>

namespace weft {

/// Finds, for each piece of memory that a kernel writes, whether two correct runs may leave
/// different values in it.
///
/// A value depends on its operands, a phi or a write on the branches that lead to it, and a read on
/// every write to the same object. The kernel has been inlined but for its maths functions.
class Dependences {
public:
  /// What a value may depend on.
  enum Source : unsigned {
    Id = 1 << 0,       ///< Anything that may differ between work-items.
    OneItem = 1 << 1,  ///< A test of that for equality, which may pick a single work-item.
    Rounding = 1 << 2, ///< These three are as in `Agreement`.
    Relaxation = 1 << 3,
    Threshold = 1 << 4,
    Order = 1 << 5,   ///< That in which work-items run.
    Polling = 1 << 6, ///< An atomic or volatile read.
    Unspecified = 1 << 7,
    FloatBits = 1 << 8, ///< It is made of them, with no arithmetic since.
  };

  /// An argument, a variable, or null for whatever a stored pointer leads to.
  using Object = const llvm::Value *;
  struct Written {
    unsigned sources = 0;
    llvm::SmallSetVector<llvm::Type *, 2> types; ///< Of the values that are stored.
  };

  /// With `acrossDevices`, the two runs need not round alike.
  Dependences(llvm::Function &kernel, bool acrossDevices);

  /// Null if the kernel never writes it, unless through a stored pointer.
  const Written *writesTo(Object object) const;

  bool followsStoredPointers = false, waits = false, steersByRounding = false;

private:
  struct Access {
    llvm::SmallVector<Object, 2> objects;
    bool isStoredLocalPointer = false; ///< It may lead into any local or private variable.
  };

  const Access &accessThrough(const llvm::Value &pointer);
  unsigned sourcesOf(const llvm::Value *value) const { return values_.lookup(value); }
  void add(unsigned &known, unsigned sources);
  unsigned read(const llvm::Value &pointer);
  void write(const llvm::Instruction &instruction, const llvm::Value &pointer, unsigned sources,
             llvm::Type *type);
  unsigned visit(const llvm::Instruction &instruction, unsigned operands);
  unsigned visitCall(const llvm::CallInst &call, unsigned operands);
  unsigned visitAtomic(const llvm::Instruction &atomic, unsigned operands);
  unsigned inexactness(const llvm::Instruction &instruction) const;
  void branchOn(const llvm::BasicBlock &block, unsigned condition);
  void settle(llvm::Function &kernel);
  void findRaces(const llvm::Function &kernel);
  bool mayWaitIn(const llvm::Cycle &cycle);
  bool takesLocks(const llvm::Function &kernel);

  bool acrossDevices_, hasChanged_ = false;
  llvm::PostDominatorTree postDominators_;
  llvm::CycleInfo cycles_;
  llvm::DenseMap<const llvm::Value *, unsigned> values_;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> reaching_; ///< Whether a block runs.
  std::map<const llvm::Value *, Access> accesses_;
  std::map<Object, Written> written_;
  unsigned inAnyObject_ = 0, inAnyVariable_ = 0;
  llvm::SmallPtrSet<const llvm::Cycle *, 4> pollingCycles_; ///< Their ends depend on `Polling`.
};

} // namespace weft
