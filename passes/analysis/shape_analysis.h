#pragma once

#include "analysis/schedule.h"
#include "analysis/shape.h"
#include "analysis/step.h"

#include <llvm/IR/PassManager.h>

#include <list>

namespace weft {

using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock *, 4>;

/// The types of the scalars that a value consists of: a vector's or a struct's elements, or itself.
llvm::SmallVector<llvm::Type *, 4> componentTypes(llvm::Type *type);

/// Whether each work-item must run `instruction` itself, even if all give it the same operands.
bool runsOncePerItem(const llvm::Instruction &instruction);

/// The shape of every value in a function in normal form, and the schedule that goes with them.
///
/// It starts with every value uniform, and iterates to a fixed point: a varying condition makes a
/// branch diverge, and a divergent branch makes the phis vary where its work-items reconverge. That
/// includes the exits of a loop that they leave at different times, so a value that is uniform
/// inside such a loop varies after it.
class ShapeInfo {
public:
  /// Across the work-items of `step`. The branches that end `guards` count as uniform.
  ShapeInfo(llvm::Function &function, const Step &step, const Variant &variant,
            BlockSet guards = {});

  /// For a subroutine, whose arguments have the given shapes.
  ShapeInfo(llvm::Function &subroutine, const Step &step, const Variant &variant,
            llvm::ArrayRef<Shape> arguments);

  /// Across a whole work-group. Only the difference between uniform and varying is found.
  explicit ShapeInfo(llvm::Function &function);

  Shape operator[](const llvm::Value *value) const { return shapes_.lookup(value); }

  bool diverges(const llvm::BasicBlock &block) const;
  bool isGuard(const llvm::BasicBlock &block) const { return guards_.contains(&block); }

  const BlockSet &guards() const { return guards_; }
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

/// Keeps the shapes that have been asked for, until a pass changes the function.
struct ShapeAnalysis : llvm::AnalysisInfoMixin<ShapeAnalysis> {
  struct Result {
    std::unique_ptr<ShapeInfo> ofGroup;
    std::list<ShapeInfo> ofSteps;
  };
  static Result run(llvm::Function &, llvm::FunctionAnalysisManager &) { return {}; }
  static inline llvm::AnalysisKey Key;
};

const ShapeInfo &groupShapes(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
const ShapeInfo &stepShapes(llvm::Function &function, const Step &step, const Variant &variant,
                            const BlockSet &guards, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
