#pragma once

#include <llvm/IR/Instructions.h>

namespace weft {

/// While it lives, each large private array with very many accesses is the result of a call.
///
///     %table = alloca [1024 x i32]  ->  %table = call noalias align 4 ptr @weft.array()
///
/// InstCombine goes through all the uses of an `alloca` whenever one of them changes. The call
/// promises only what holds for the array: that it is aligned, and that nothing else points into
/// it.
class HiddenArrays {
public:
  explicit HiddenArrays(llvm::Function &function);
  HiddenArrays(const HiddenArrays &) = delete;
  ~HiddenArrays();

  bool empty() const { return arrays_.empty(); }

private:
  llvm::SmallVector<std::pair<llvm::AllocaInst *, llvm::WeakVH>, 0> arrays_;
};

} // namespace weft
