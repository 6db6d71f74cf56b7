#pragma once

#include "vectoriser/plan/cost_model.h"

namespace weft {

/// Which of the source's short vectors stay *packed* in the wide code, one work-item's elements
/// after another's, instead of being split into one vector for each component.
///
/// Split vectors suit code that treats the components differently, but must be transposed at each
/// load and store. Code that treats them all alike does not care which is where. The instructions
/// that hand such vectors to each other form a *web*, and each web takes the cheaper layout.
class Packing {
public:
  Packing() = default; ///< Every vector is split.
  Packing(const ShapeInfo &shapes, const VectorUnit &unit);

  /// Whether `value` is an instruction that makes a packed vector, or stores one.
  bool isPacked(const llvm::Value *value) const { return work_.contains(value); }

  size_t size() const { return work_.size(); }

  /// For one part of a packed instruction, with any change of layout for its operands or users.
  double workOf(const llvm::Instruction &instruction) const { return work_.at(&instruction); }

  /// What packing saves for one part, with each loop taken to run a few times.
  double saving() const { return saving_; }

private:
  llvm::DenseMap<const llvm::Value *, double> work_;
  double saving_ = 0;
};

/// If nearly all of the arithmetic is on the source's own vectors, the work-items whose vectors
/// fill one register.
std::optional<unsigned> factorForSourceVectors(const llvm::Function &function,
                                               const VectorUnit &unit);

/// Whether the vectors of an inlined kernel should reach the vectoriser whole: if packing saves
/// much, if they are nearly all there is, or if a group has no second work-item to fill the lanes.
/// Otherwise they are better split at once, so that each component is optimised by itself.
bool prefersWholeVectors(llvm::Function &kernel, const Variant &variant, bool isHuge,
                         llvm::FunctionAnalysisManager &analyses);

} // namespace weft
