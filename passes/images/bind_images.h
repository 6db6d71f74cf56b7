#pragma once

#include "weft/abi/images.h"
#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <llvm/IR/Module.h>

namespace weft {

/// Gives a kernel ordinary arguments in place of its images and samplers, so that no pipeline has
/// to know of those: an image becomes a buffer and two numbers, over the same `ImageSlot`.
///
///     define @k(target("spirv.Image") %im)  ->  define @k(ptr addrspace(1) %pixels, i64, i64)
///                                                 %im = call @weft.image(type, format, ...)
///
/// Returns the new kernel's description, or nothing if it has no such arguments. The call holds
/// what `variant` knows of the argument, and `LowerImagesPass` removes it.
std::optional<KernelInfo> bindImages(llvm::Module &module, const KernelInfo &kernel,
                                     const Variant &variant);

/// An image argument, after `bindImages`. The numbers are 32 bits wide, and as in `ImageSlot`.
struct BoundImage {
  cl_mem_object_type type;
  ImageFormat format;
  llvm::Value *pixels;
  std::array<llvm::Value *, 3> size;
  llvm::Value *rowPitch, *slicePitch;

  /// The image that `value` is, if it is one of those calls.
  static std::optional<BoundImage> from(const llvm::Value &value);
};

/// The state of a sampler argument after `bindImages`, or of a literal.
std::optional<SamplerState> boundSampler(const llvm::Value &value);

} // namespace weft
