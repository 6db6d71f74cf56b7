#pragma once

#include "weft/driver/kernel_info.h"

#include <llvm/IR/Function.h>

#include <optional>

/// Images and samplers as the front end leaves them: values of the types `spirv.Image` and
/// `spirv.Sampler`, and calls to functions that stay undefined until `lowerImages`.
namespace weft {

struct ImageFunction {
  enum Job { Read, Write, Width, Height, Depth, ArraySize, Dimensions, Order, DataType };

  Job job;
  /// Whether it takes integers as signed. If it does not say, the image's format does.
  std::optional<bool> isSigned = false;
  /// It moves one integer at a byte coordinate of a 2D image, whatever the format.
  bool movesBytes = false;

  /// By its mangled name alone.
  static std::optional<ImageFunction> named(llvm::StringRef symbol);
};

inline bool isImageOrSampler(const llvm::Type *type) {
  return type->isTargetExtTy() && type->getTargetExtName() != "spirv.Event";
}

/// What Clang calls to make a sampler from a literal.
inline constexpr llvm::StringLiteral samplerLiteralSymbol = "__translate_sampler_initializer";

/// Whether `function` declares an image built-in, with the types that one has.
bool isImageBuiltin(const llvm::Function &function);

/// Declares the function with `ImageFunction::movesBytes` that reads or writes a `word`.
llvm::Function &declareImageBytes(llvm::Module &module, llvm::Type *image, llvm::Type *word,
                                  bool writes);

/// If `type` is that of an image or a sampler, fills in the argument's kind and slot.
bool describeImageArgument(const llvm::Type &type, ArgumentInfo &info);

/// The number of coordinates that place a pixel in one layer of an image.
unsigned dimensionsOf(cl_mem_object_type type);

inline bool isArray(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

} // namespace weft
