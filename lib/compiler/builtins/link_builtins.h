#pragma once

#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

namespace weft {

/// Where a back end's built-ins differ from the portable ones.
struct BuiltinOverrides {
  bool hasFma = true; ///< There is a fused multiply-add instruction.
  /// It takes the library's build for NVIDIA's cards, with the functions of `kernel-lib/ptx`.
  bool isCard = false;
  /// The instructions that sum four products of bytes, if any, by whether each factor is signed.
  llvm::Intrinsic::ID byteDotProducts[2][2] = {};
};

struct BuiltinOptions {
  BuiltinOverrides overrides;
  size_t maxSubGroups = 1;
  bool relaxedMath = false;     ///< The program accepts the limits of -cl-fast-relaxed-math.
  bool correctRounding = false; ///< It needs that of `sqrt` in single precision.
};

/// Defines every built-in that the `spir64` module calls, printf included.
///
/// The definitions are internal. Those marked `noinline` are rare paths, which stay calls and use
/// no primitive; the pipelines inline all others. What is still only declared afterwards is an
/// LLVM intrinsic, a `Primitive`, an image function, or a function that the program should have
/// defined.
void linkBuiltins(llvm::Module &module, const BuiltinOptions &options);

} // namespace weft
