#pragma once

#include "images/image_builder.h"
#include "images/passes.h"

/// The bodies of `read_image*` and `write_image*`, for one image and one sampler.
///
/// No coordinate, not even a NaN, leads outside the image. Where OpenCL leaves the result
/// undefined, a read gives the nearest pixel and a write does nothing.
namespace weft {

/// Straight code, which returns a colour of `type`.
llvm::Value *emitImageRead(ImageBuilder &builder, const BoundImage &image, SamplerState sampler,
                           llvm::Value *coordinates, llvm::Type *type);

/// Splits the builder's block, and leaves the builder in the branch that stores.
void emitImageWrite(ImageBuilder &builder, const BoundImage &image, llvm::Value *coordinates,
                    llvm::Value *colour, std::optional<bool> isSigned);

} // namespace weft
