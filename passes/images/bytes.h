#pragma once

#include "images/image_builder.h"
#include "images/passes.h"

/// The block reads and writes of cl_intel_subgroups, which see a 2D image as rows of bytes. Both
/// split the builder's block. Beyond an edge, a read repeats the edge's pixel and a write is
/// dropped.
namespace weft {

llvm::Value *emitBytesRead(ImageBuilder &builder, const BoundImage &image, llvm::Value *coordinates,
                           llvm::Type *word);

void emitBytesWrite(ImageBuilder &builder, const BoundImage &image, llvm::Value *coordinates,
                    llvm::Value *word);

} // namespace weft
