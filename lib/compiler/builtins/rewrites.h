#pragma once

#include "builtins/library.h"

#include <llvm/IR/Module.h>

/// Rewrites of a program before its built-ins get their bodies.
namespace weft::builtins {

/// Defines `to_global`, `to_local`, `to_private` and `get_fence`, where the program declares them,
/// in terms of `Primitive::AddressSpaceOf`.
void defineAddressSpaceFunctions(llvm::Module &module);

/// Clang makes LLVM's own operations of `__builtin_fmod`, `__builtin_sin`, `__builtin_lround` and
/// their kin, for which a code generator would call the C library. This has built-ins do them.
void avoidCLibrary(llvm::Module &module, bool hasFma);

/// Whether `avoidCLibrary` takes this intrinsic.
bool hasBuiltinForm(llvm::Intrinsic::ID intrinsic);

/// If `function` is `pow` or `pown`, turns its calls with a literal exponent from 1 to 8 into
/// multiplications. Their seven roundings at most stay within the 16 ulp allowed, and they give the
/// same zeros, infinities and NaNs. Halves, which are allowed 4 ulp, are multiplied as floats.
void expandSmallPowers(llvm::Function &function, const Signature &signature);

/// If `function` is `sin` or `cos`, has its calls share one pure function that returns both
/// results. Calls on the same argument then merge before they are inlined. Afterwards they could
/// not, since each would have a branch of its own for large angles.
void pairSinesWithCosines(llvm::Function &function, const Signature &signature, Library &library);

/// Has `kernel-lib/wide.cl` do what no device has instructions for: the arithmetic of `long
/// double`, which afterwards is only moved, and conversions between floating point and integers of
/// over 64 bits.
void lowerWideNumbers(llvm::Module &module);

/// Whether `lowerWideNumbers` takes this intrinsic on a `long double`.
bool hasQuadForm(llvm::Intrinsic::ID intrinsic);

} // namespace weft::builtins
