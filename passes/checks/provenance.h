#pragma once

#include "checks/check_builder.h"
#include "weft/driver/kernel_info.h"

namespace weft {

/// The object that a pointer was made from and its place in it, as 64-bit values beside it. They
/// follow the pointer through arithmetic, casts, selections and loops, but not through memory.
struct Provenance {
  llvm::Value *object, *offset;
  llvm::Value *readable, *writable; ///< The bytes of the object, or zero.
  llvm::Value *origin;              ///< For `checked::Stray`.
};

/// Follows the pointers of an inlined kernel.
class PointerTracker {
public:
  /// What a pointer may lead to, as bits.
  enum Kind : unsigned {
    Trusted = 1, ///< Memory that only Weft's own code uses, such as printf's buffer.
    Local = 2,
    Other = 4,
    Stray = 8,
  };

  PointerTracker(llvm::Function &kernel, const KernelInfo &info, CheckBuilder &builder);

  unsigned kindsOf(const llvm::Value *pointer) const;
  /// Moves the builder.
  Provenance follow(llvm::Value *pointer);

  /// Tells the driver where each variable is that a stray pointer may have been made from. With no
  /// such pointers, it needs only the local variables, to name them in a race.
  void exposeVariables(bool hasStrays);

private:
  void findKinds();
  Provenance compute(llvm::Value *pointer);
  Provenance merge(llvm::PHINode &phi);
  Provenance ofArgument(const llvm::Argument &argument);
  Provenance ofVariable(llvm::Value &variable);
  Provenance ofStray(llvm::Value *pointer);
  Provenance whole(uint64_t object, uint64_t readable, uint64_t writable);

  llvm::Function &kernel_;
  const KernelInfo &info_;
  CheckBuilder &builder_;
  llvm::SmallVector<llvm::Value *> escaping_; ///< As they were before any test was added.
  llvm::DenseMap<const llvm::Value *, unsigned> kinds_;
  llvm::DenseMap<const llvm::Value *, Provenance> known_;
};

} // namespace weft
