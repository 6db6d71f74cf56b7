#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft {

/// Gives `uses` a copy of `vector` that the code generator cannot see through. It costs no
/// instruction. The vector's size must be a multiple of 32 bits.
inline void fence(llvm::Instruction &vector, llvm::ArrayRef<llvm::Use *> uses) {
  const llvm::DataLayout &layout = vector.getDataLayout();
  llvm::IRBuilder<> builder(vector.getNextNode());
  llvm::Type *type = vector.getType();
  llvm::Type *plain = type->isPtrOrPtrVectorTy() ? layout.getIntPtrType(type) : type;
  // The intrinsic takes only floating-point values.
  llvm::Type *reals =
      llvm::FixedVectorType::get(builder.getFloatTy(), layout.getTypeSizeInBits(type) / 32);
  llvm::Value *copy = builder.CreateBitOrPointerCast(&vector, plain);
  // Poison in a narrow lane would spread to the others that share its float.
  if (plain->getScalarSizeInBits() % 32 != 0) copy = builder.CreateFreeze(copy);
  copy = builder.CreateArithmeticFence(builder.CreateBitCast(copy, reals), reals);
  copy = builder.CreateBitOrPointerCast(builder.CreateBitCast(copy, plain), type);
  for (llvm::Use *use : uses) use->set(copy);
}

} // namespace weft
