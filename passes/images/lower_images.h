#pragma once

#include "images/image_builder.h"

#include <llvm/IR/PassManager.h>

namespace weft {

/// Turns the image built-ins into loads, stores and arithmetic for a known format and sampler.
///
///     %c = read_imagef(%rgba8, clamp, %x)  ->  %word = select (%x < %width), (load i32 ...), 0
///                                              %red = fmul (sitofp (and %word, 255)), 1 / 255
///
/// Takes the images of `bindImages`, in registers, and leaves no image or sampler value. Where the
/// kernel chooses one at run time, a switch leads to a copy of the access for each candidate.
struct LowerImagesPass : llvm::PassInfoMixin<LowerImagesPass> {
  explicit LowerImagesPass(const ImageOptions &options) : options_(options) {}
  llvm::PreservedAnalyses run(llvm::Function &kernel, llvm::FunctionAnalysisManager &);

private:
  ImageOptions options_;
};

} // namespace weft
