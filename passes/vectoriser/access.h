#pragma once

#include "vectoriser/shape_analysis.h"

namespace weft {

/// How the work-items of a row reach memory in one load or store.
struct Access {
  enum Pattern {
    Shared,    ///< All use one address.
    Dense,     ///< Each follows the one before it.
    Reversed,  ///< Each precedes the one before it.
    Spaced,    ///< A few elements apart, so that loading the gaps too is cheaper than gathering.
    Strided,   ///< A constant distance apart.
    Scattered, ///< Anywhere.
    Serial,    ///< An atomic or volatile access, or one of a type that does not fit vectors.
  };

  Pattern pattern = Scattered;
  /// For `Scattered`: `Shared` or `Dense`, if that is likely enough to be tested at run time.
  std::optional<Pattern> guess;
  int64_t stride = 0; ///< In bytes.
  /// The object of under 2 GiB that all addresses lie in, if one is known. 32 bits then suffice
  /// for an offset.
  llvm::Value *smallObject = nullptr;
};

llvm::Value *findSmallObject(llvm::Value *pointer, const Variant &variant);

Access classifyAccess(llvm::Instruction &loadOrStore, const ShapeAnalysis &shapes);

} // namespace weft
