#pragma once

#include "analysis/shape_analysis.h"

namespace weft {

/// How the work-items of a row reach memory in one load or store.
struct Access {
  enum Pattern {
    Uniform,     ///< All use one address.
    Consecutive, ///< Each follows the one before it.
    Reversed,    ///< Each precedes the one before it.
    Interleaved, ///< A few elements apart, so that loading the gaps too is cheaper than gathering.
    Strided,     ///< A constant distance apart.
    Scattered,   ///< Anywhere.
    Scalarised,  ///< An atomic or volatile access, or one of a type that does not fit vectors.
  };

  Pattern pattern = Scattered;
  /// For `Scattered`: `Uniform` or `Consecutive`, if that is likely enough to be tested at run
  /// time.
  std::optional<Pattern> guess;
  int64_t stride = 0; ///< In bytes.
  /// The object of under 2 GiB that all addresses lie in, if one is known. 32 bits then suffice
  /// for an offset.
  llvm::Value *smallObject = nullptr;
};

llvm::Value *findSmallObject(llvm::Value *pointer, const Variant &variant);

Access classifyAccess(llvm::Instruction &loadOrStore, const ShapeInfo &shapes);

} // namespace weft
