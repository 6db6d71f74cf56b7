#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft {

/// Emits `i = first; do { body(i); i += stride; } while (i < end);` at the end of the builder's
/// block, and leaves the builder at the end of a new block after the loop.
inline void emitLoop(llvm::IRBuilderBase &builder, llvm::Value *first, llvm::Value *end,
                     uint64_t stride, const llvm::Twine &name,
                     llvm::function_ref<void(llvm::Value *)> body) {
  using namespace llvm;
  const auto *low = dyn_cast<ConstantInt>(first), *high = dyn_cast<ConstantInt>(end);
  if (low && high && low->getZExtValue() + stride >= high->getZExtValue()) return body(first);

  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *header =
      BasicBlock::Create(builder.getContext(), name + ".loop", before->getParent());
  builder.CreateBr(header);
  builder.SetInsertPoint(header);
  PHINode *counter = builder.CreatePHI(first->getType(), 2, name);
  counter->addIncoming(first, before);
  body(counter);

  Value *next =
      builder.CreateAdd(counter, ConstantInt::get(first->getType(), stride), "", true, true);
  counter->addIncoming(next, builder.GetInsertBlock());
  BasicBlock *after = BasicBlock::Create(builder.getContext(), name + ".done", before->getParent());
  builder.CreateCondBr(builder.CreateICmpULT(next, end), header, after);
  builder.SetInsertPoint(after);
}

} // namespace weft
