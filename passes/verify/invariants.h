#pragma once

#include <llvm/ADT/BitmaskEnum.h>
#include <llvm/IR/PassManager.h>

namespace weft {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// What holds of a kernel's code between two passes. A pass declares those that it needs, gives and
/// ends, and the table in `invariants.cpp` says what each means.
enum class Invariant : unsigned {
  None = 0,
  // These hold at the start of a pipeline, until a pass ends them.
  NotInlined = 1 << 0,
  NotSimplified = 1 << 1,
  Simplifiable = 1 << 2,
  PrivateOnStack = 1 << 3,
  // These hold once a pass has given them.
  Inlined = 1 << 4,
  SpacesResolved = 1 << 5,
  ImagesLowered = 1 << 6,
  ConstantDimensions = 1 << 7,
  NoAllocas = 1 << 8,
  Regions = 1 << 9,
  Planned = 1 << 10,
  NoCollectives = 1 << 11,
  NoPrimitives = 1 << 12,
  ScalarDivisions = 1 << 13,
  /// Of one function. It is established on demand, and lasts until a pass changes the function.
  NormalForm = 1 << 14,
  LLVM_MARK_AS_BITMASK_ENUM(NormalForm)
};

inline constexpr Invariant initialInvariants = Invariant::NotInlined | Invariant::NotSimplified |
                                               Invariant::Simplifiable | Invariant::PrivateOnStack;

/// What the first of `invariants` means, as words that follow "expected".
llvm::StringRef describe(Invariant invariants);

/// The first way in which `function` breaks one of `invariants`, or contradicts an analysis that is
/// cached for it. Empty if there is none.
std::string findViolation(llvm::Function &function, Invariant invariants,
                          llvm::FunctionAnalysisManager &analyses);

} // namespace weft
