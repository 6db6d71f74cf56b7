#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft {

/// Everything that is done with the address of a private array.
struct ArrayUses {
  explicit ArrayUses(llvm::AllocaInst &slot);

  llvm::SetVector<llvm::Instruction *> pointers; ///< The alloca and the addresses made from it.
  llvm::SetVector<llvm::Instruction *> accesses; ///< Loads and stores.
  llvm::SetVector<llvm::MemIntrinsic *> blocks;  ///< memcpy and memset of a constant size.
  llvm::SmallVector<llvm::IntrinsicInst *> lifetimes;
  /// Whether that is all, but for comparisons, and those pointers never point elsewhere.
  bool allVisible = true;

  /// A known divisor of the offset of a load or store. The access's own alignment is only a claim
  /// of the program's.
  llvm::Align alignmentOf(const llvm::Instruction &access) const;

private:
  void note(const llvm::Use &use);
  void proveAlignments(llvm::Align ofStart);

  llvm::DenseMap<const llvm::Value *, llvm::Align> alignments_;
};

/// Emits the distance in bytes of pointers from the starts of arrays whose uses are all visible.
class ArrayOffsets {
public:
  llvm::Value *of(llvm::Value *pointer);

private:
  llvm::DenseMap<llvm::Value *, llvm::Value *> offsets_;
};

} // namespace weft
