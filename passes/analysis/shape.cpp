#include "analysis/shape.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace weft {
namespace {

/// Strides wrap as the values do.
int64_t wrappingProduct(int64_t a, int64_t b) { return uint64_t(a) * uint64_t(b); }

Shape sum(const Shape &a, const Shape &b) {
  if (!a.strided || !b.strided) return Shape::varying();
  return {.stride = int64_t(uint64_t(a.stride) + uint64_t(b.stride)),
          .bits = std::min(a.bits, b.bits),
          .alignment = std::min(a.alignment, b.alignment)};
}

Shape scaled(Shape shape, int64_t factor) {
  const unsigned zeros = countr_zero(uint64_t(factor));
  shape.stride = wrappingProduct(shape.stride, factor);
  shape.alignment = std::min(shape.alignment + zeros, Shape::allBits);
  if (shape.bits) shape.bits = std::min(shape.bits + zeros, Shape::allBits);
  return shape;
}

Shape guessed(const Shape &shape) {
  return shape.strided ? Shape::guess(shape.stride) : Shape::varying();
}

/// The rules for integer and pointer instructions with an operand that is not uniform.
class StrideRules {
public:
  StrideRules(const Instruction &instruction, function_ref<Shape(const Value *)> shapeOf,
              unsigned lanes, unsigned width)
      : instruction_(instruction), shapeOf_(shapeOf), lanes_(lanes), width_(width) {}

  Shape apply() const {
    switch (instruction_.getOpcode()) {
    case Instruction::Add: return sum(operand(0), operand(1));
    case Instruction::Sub: return sum(operand(0), scaled(operand(1), -1));
    case Instruction::Mul: return product();
    case Instruction::Shl: return shiftLeft();
    case Instruction::LShr:
    case Instruction::AShr: return shiftRight();
    case Instruction::And: return mask();
    case Instruction::Or:
    case Instruction::Xor: return toggle();
    case Instruction::UDiv:
    case Instruction::SDiv: return hasLongPeriod() ? Shape::guess(0) : Shape::varying();
    case Instruction::URem:
    case Instruction::SRem: return hasLongPeriod() ? guessed(operand(0)) : Shape::varying();
    case Instruction::ZExt:
    case Instruction::SExt: return extended(instruction_.getOperand(0));
    case Instruction::Trunc:
    case Instruction::Freeze:
    case Instruction::PtrToInt:
    case Instruction::AddrSpaceCast: return operand(0);
    case Instruction::FPToSI: return throughFloats(instruction_.getOperand(0));
    case Instruction::GetElementPtr: return address();
    case Instruction::Select:
      return operand(0).isUniformInRow() ? meet(operand(1), operand(2))
                                         : blend(operand(1), operand(2));
    default:
      return isa<MinMaxIntrinsic>(instruction_) ? blend(operand(0), operand(1)) : Shape::varying();
    }
  }

private:
  Shape shapeOf(const Value *value) const {
    Shape shape = shapeOf_(value);
    if (shape.isUniformInRow() && value->getType()->isIntegerTy())
      shape.alignment =
          computeKnownBits(value, instruction_.getDataLayout()).countMinTrailingZeros();
    return shape;
  }

  Shape operand(unsigned index) const { return shapeOf(instruction_.getOperand(index)); }

  std::optional<int64_t> constant() const {
    const auto *right = dyn_cast<ConstantInt>(instruction_.getOperand(1));
    return right ? right->getValue().trySExtValue() : std::nullopt;
  }

  /// The operand that is not uniform, and the one that is, of a commutative instruction.
  std::pair<Shape, Shape> varyingFirst() const {
    const Shape left = operand(0), right = operand(1);
    return left.isUniformInRow() ? std::pair(right, left) : std::pair(left, right);
  }

  /// If the work-items of a row differ only in their lowest n bits, and never carry out of them: n.
  std::optional<unsigned> confinement(const Shape &shape) const {
    if (!shape.isExact() || shape.stride <= 0 || !isInt<32>(shape.stride)) return std::nullopt;
    const unsigned low = bit_width(uint64_t(shape.stride) * (width_ - 1));
    return low <= shape.alignment ? std::optional(low) : std::nullopt;
  }

  /// Whether a pattern that repeats every `period` values seldom breaks inside a vector.
  bool outlastsVector(const Shape &shape, uint64_t period) const {
    return shape.strided && isInt<32>(shape.stride) &&
           period >= uint64_t(std::abs(shape.stride)) * lanes_;
  }

  bool hasLongPeriod() const {
    return operand(1).isUniformInRow() && outlastsVector(operand(0), constant().value_or(-1));
  }

  Shape product() const {
    if (const auto factor = constant()) return scaled(operand(0), *factor);
    const Shape left = operand(0), right = operand(1);
    return left.strided && right.strided && !left.stride && !right.stride ? Shape::guess(0)
                                                                          : Shape::varying();
  }

  std::optional<unsigned> shiftDistance() const {
    const auto distance = constant();
    if (!distance || uint64_t(*distance) >= instruction_.getType()->getIntegerBitWidth())
      return std::nullopt;
    return *distance;
  }

  Shape shiftLeft() const {
    const auto distance = shiftDistance();
    return distance ? scaled(operand(0), int64_t(uint64_t{1} << *distance)) : Shape::varying();
  }

  Shape shiftRight() const {
    Shape shape = operand(0);
    const auto distance = shiftDistance();
    if (!distance || !shape.strided) return Shape::varying();
    const unsigned width = instruction_.getType()->getIntegerBitWidth();
    const auto low = confinement(shape);
    if (low && *low <= *distance) return {};
    if (unsigned(countr_zero(uint64_t(shape.stride))) < *distance)
      return outlastsVector(shape, uint64_t{1} << *distance) ? Shape::guess(0) : Shape::varying();

    const auto shifted = [&](unsigned count) { return count - std::min(count, *distance); };
    shape.stride >>= *distance;
    shape.alignment = shifted(std::min(shape.alignment, width));
    if (!low || *low >= width) shape.bits = shifted(std::min(shape.bits, width));
    return shape;
  }

  Shape mask() const {
    auto [shape, other] = varyingFirst();
    if (!shape.strided || !other.isUniformInRow()) return Shape::varying();
    const auto low = confinement(shape);
    if (low && other.alignment >= *low) return {};
    const auto kept = constant();
    if (!kept) return guessed(shape);

    // The bits below the stride's lowest are the same in all lanes, so clearing them is harmless.
    const unsigned run =
        countr_one(*kept | maskTrailingOnes<uint64_t>(countr_zero(uint64_t(shape.stride))));
    if (low && run >= *low) return shape;
    if (run < 64 && !outlastsVector(shape, uint64_t{1} << run))
      return outlastsVector(shape, uint64_t{1} << std::min(other.alignment, 63u))
                 ? Shape::guess(0)
                 : Shape::varying();
    shape.bits = std::min(shape.bits, run);
    return shape;
  }

  Shape toggle() const {
    auto [shape, other] = varyingFirst();
    if (!shape.strided || !other.isUniformInRow()) return Shape::varying();
    if (instruction_.getOpcode() == Instruction::Xor && constant() == -1)
      return sum(scaled(shape, -1), {});
    if (const auto low = confinement(shape); low && other.alignment >= *low) {
      shape.alignment = std::min(shape.alignment, other.alignment);
      return shape;
    }
    const bool permutesLanes =
        constant() && !outlastsVector(shape, uint64_t{1} << std::min(other.alignment, 63u));
    return permutesLanes ? Shape::varying() : guessed(shape);
  }

  Shape extended(const Value *narrow) const {
    Shape shape = shapeOf(narrow);
    const unsigned width = narrow->getType()->getIntegerBitWidth();
    const auto low = confinement(shape);
    if (!shape.isUniformInRow() && (!low || *low >= width))
      shape.bits = std::min(shape.bits, width);
    return shape;
  }

  /// An index that was only moved, rounded or clamped while it was a float probably keeps its
  /// stride. The coordinates of images are often so.
  Shape throughFloats(const Value *real) const {
    using namespace PatternMatch;
    for (unsigned depth = 0; depth < 8; ++depth) {
      const Value *left = nullptr, *right = nullptr;
      if (match(real, m_CombineOr(m_SIToFP(m_Value(left)), m_UIToFP(m_Value(left)))))
        return guessed(shapeOf_(left));
      if (match(real, m_Intrinsic<Intrinsic::floor>(m_Value(left)))) {
        real = left;
        continue;
      }
      if (!match(real, m_FAdd(m_Value(left), m_Value(right))) &&
          !match(real, m_Select(m_Value(), m_Value(left), m_Value(right))))
        break;
      if (shapeOf_(left).isUniformInRow()) std::swap(left, right);
      if (!shapeOf_(right).isUniformInRow()) break;
      real = left;
    }
    return Shape::varying();
  }

  Shape address() const {
    SmallMapVector<Value *, APInt, 4> indices;
    APInt offset(64, 0);
    if (!cast<GEPOperator>(instruction_)
             .collectOffset(instruction_.getDataLayout(), 64, indices, offset))
      return Shape::varying();
    Shape shape = operand(0);
    for (const auto &[index, scale] : indices) {
      const bool narrow = index->getType()->getIntegerBitWidth() < 64;
      shape = sum(shape, scaled(narrow ? extended(index) : shapeOf_(index), scale.getSExtValue()));
    }
    shape.alignment = 0;
    return shape;
  }

  const Instruction &instruction_;
  function_ref<Shape(const Value *)> shapeOf_;
  unsigned lanes_, width_;
};

/// The width of a type that can have a stride, or 0.
unsigned strideWidth(const Type &type) {
  if (type.isPointerTy()) return 64;
  const unsigned width = type.isIntegerTy() ? type.getIntegerBitWidth() : 0;
  return width >= 8 && width <= 64 ? width : 0;
}

} // namespace

raw_ostream &operator<<(raw_ostream &stream, const Shape &shape) {
  if (!shape.strided)
    stream << "varying";
  else if (shape.isUniformInRow())
    stream << "uniform";
  else
    stream << (shape.bits ? "stride " : "guess ") << shape.stride;
  if (shape.bits && !shape.isExact()) stream << " in " << shape.bits << " bits";
  return stream << (shape.byRow ? ", by row" : "");
}

Shape meet(const Shape &a, const Shape &b) {
  Shape shape = Shape::varying();
  if (a.strided && b.strided && a.stride == b.stride)
    shape = {.stride = a.stride,
             .bits = std::min(a.bits, b.bits),
             .alignment = std::min(a.alignment, b.alignment)};
  else if (a.strided && b.strided && (!a.stride || !b.stride))
    shape = Shape::guess(a.stride + b.stride);
  shape.byRow = a.byRow || b.byRow;
  return shape;
}

Shape blend(const Shape &a, const Shape &b) {
  // A select between two uniform values varies as its condition does.
  const Shape either = meet(a, b);
  Shape shape = either.stride ? Shape::guess(either.stride) : Shape::varying();
  shape.byRow = either.byRow;
  return shape;
}

Shape deriveShape(const Instruction &instruction, function_ref<Shape(const Value *)> shapeOf,
                  unsigned lanes, unsigned width) {
  bool uniform = true, byRow = false;
  for (const Value *operand : instruction.operands()) {
    const Shape shape = shapeOf(operand);
    uniform &= shape.isUniformInRow();
    byRow |= shape.byRow;
  }

  Shape shape;
  if (!uniform) {
    const unsigned typeWidth = strideWidth(*instruction.getType());
    shape = typeWidth ? StrideRules(instruction, shapeOf, lanes, width).apply() : Shape::varying();
    if (shape.strided) {
      shape.stride = SignExtend64(shape.stride, typeWidth);
      if (shape.bits >= typeWidth) shape.bits = Shape::allBits;
    }
    if (!shape.stride || !shape.bits) shape.alignment = 0;
  }
  shape.byRow = byRow;
  return shape;
}

} // namespace weft
