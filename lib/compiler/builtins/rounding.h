#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace weft::builtins {

enum class Rounding { NearestEven, TowardZero, Up, Down };

/// Takes a suffix such as `_rte` off the front of `text`.
std::optional<Rounding> consumeRounding(llvm::StringRef &text);

// Hardware converts to the nearest value. The other modes convert that back, see which way it
// went, and step to its neighbour if that was the wrong way.

/// Converts between floating-point types, scalar or vector.
llvm::Value *floatToFloat(llvm::IRBuilder<> &builder, llvm::Value *value, llvm::Type *type,
                          Rounding rounding);

llvm::Value *integerToFloat(llvm::IRBuilder<> &builder, llvm::Value *value, bool isSigned,
                            llvm::Type *type, Rounding rounding);

/// The nearest whole number in the given direction, still in floating point.
llvm::Value *roundToWhole(llvm::IRBuilder<> &builder, llvm::Value *value, Rounding rounding);

} // namespace weft::builtins
