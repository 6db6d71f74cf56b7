#pragma once

#include "images/image_builder.h"
#include "weft/abi/images.h"
#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

/// The passes that turn images into ordinary memory.
namespace weft {

/// Gives a kernel ordinary arguments in place of its images and samplers, so that no pipeline has
/// to know of those: an image becomes a buffer and two numbers, over the same `ImageSlot`.
///
///     define @k(target("spirv.Image") %im)  ->  define @k(ptr addrspace(1) %pixels, i64, i64)
///                                                 %im = call @weft.image(type, format, ...)
///
/// Returns the new kernel's description, or nothing if it has no such arguments. The call holds
/// what `variant` knows of the argument, and `lowerImages` removes it.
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

/// Turns the image built-ins into loads, stores and arithmetic for a known format and sampler.
///
///     %c = read_imagef(%rgba8, clamp, %x)  ->  %word = select (%x < %width), (load i32 ...), 0
///                                              %red = fmul (sitofp (and %word, 255)), 1 / 255
///
/// Takes the images of `bindImages`, in registers, and leaves no image or sampler value. Where the
/// kernel chooses one at run time, a switch leads to a copy of the access for each candidate.
llvm::PreservedAnalyses lowerImages(llvm::Function &kernel, const ImageOptions &options);

} // namespace weft
