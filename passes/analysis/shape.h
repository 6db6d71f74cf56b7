#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instruction.h>

namespace weft {

/// How a value differs between the work-items of a step.
///
/// Along a row, a strided value is `first + i * stride` for the i-th work-item, active or not, in
/// its lowest `bits` bits. That one number covers three cases:
///
///  - all bits: the value is *exact*, and *uniform* if its stride is 0;
///  - some bits, as after widening an index that may have wrapped. 32 are enough to place an
///    address inside an object of under 2 GiB;
///  - none: the stride is a *guess*, such as for a clamped index, and must be tested at run time.
struct Shape {
  static constexpr unsigned allBits = 64;

  bool strided = true;
  bool byRow = false; ///< Differs from one row to the next.
  int64_t stride = 0;
  unsigned bits = allBits;
  unsigned alignment = 0; ///< Trailing zero bits of `first`, tracked where the stride is not 0.

  static Shape varying() { return {.strided = false, .bits = 0}; }
  static Shape guess(int64_t stride) { return {.stride = stride, .bits = 0}; }
  /// Different for every work-item, whatever its operands are.
  static Shape independent() { return {.strided = false, .byRow = true, .bits = 0}; }

  bool isExact() const { return bits == allBits; }
  bool isUniformInRow() const { return isExact() && stride == 0; }
  bool isUniform() const { return isUniformInRow() && !byRow; }

  bool operator==(const Shape &) const = default;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &stream, const Shape &shape);

/// The shape of a value that, for the whole step at once, is one or the other.
Shape meet(const Shape &a, const Shape &b);

/// The shape of a value that some work-items take from one and some from the other.
Shape blend(const Shape &a, const Shape &b);

/// The shape of an instruction without side effects, other than a phi, from those of its operands.
/// A row has `width` work-items, and `lanes` of them share a vector.
Shape deriveShape(const llvm::Instruction &instruction,
                  llvm::function_ref<Shape(const llvm::Value *)> shapeOf, unsigned lanes,
                  unsigned width);

} // namespace weft
