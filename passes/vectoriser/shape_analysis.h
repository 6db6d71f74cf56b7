#pragma once

#include "common/schedule.h"
#include "vectoriser/shape.h"
#include "vectoriser/step.h"

namespace weft {

using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock *, 4>;

/// Whether each work-item must run `instruction` itself, even if all give it the same operands.
bool runsOncePerItem(const llvm::Instruction &instruction);

/// The shape of every value in a function in normal form, and the schedule that goes with them.
///
/// It starts from the hope that everything is uniform and gives way until shapes and schedule
/// agree: a varying condition makes a branch diverge, and a divergent branch makes the phis vary
/// where its work-items meet again. That includes the exits of a loop that they leave at different
/// times, so a value that is uniform inside such a loop varies after it.
class ShapeAnalysis {
public:
  /// Across the work-items of `step`. The branches that end `guards` count as uniform.
  ShapeAnalysis(llvm::Function &function, const Step &step, const Variant &variant,
                BlockSet guards = {});

  /// Across a whole work-group. Only the difference between uniform and varying is found.
  explicit ShapeAnalysis(llvm::Function &function);

  Shape operator[](const llvm::Value *value) const { return shapes_.lookup(value); }

  bool diverges(const llvm::BasicBlock &block) const;
  bool isGuard(const llvm::BasicBlock &block) const { return guards_.contains(&block); }

  const Schedule &schedule() const { return schedule_; }
  const Step &step() const { return step_; }
  const Variant &variant() const { return variant_; }

private:
  void solve();
  Shape evaluate(const llvm::Instruction &instruction) const;
  Shape evaluatePhi(const llvm::PHINode &phi) const;
  Shape evaluateId(unsigned dimension, unsigned startMultiple) const;

  Schedule schedule_;
  Step step_;
  Variant variant_;
  BlockSet guards_;
  bool wholeGroup_ = false;
  /// The lanes of a step read memory at one time, but the work-items of a group do not.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> unstableReads_;
  llvm::DenseMap<const llvm::Value *, Shape> shapes_;
};

} // namespace weft
