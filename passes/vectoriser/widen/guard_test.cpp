#include "vectoriser/widen/guard_test.h"

#include "vectoriser/plan/guards.h"

using namespace llvm;

namespace weft {
namespace {

using namespace PatternMatch;

GuardOutcome testLanes(WideBuilder &builder, Value *condition) {
  Mask lanes;
  for (unsigned part = 0; part < builder.rowsOf(condition) * builder.step.interleave; ++part)
    lanes.push_back(builder.CreateFreeze(builder.vector(condition, part)));
  return {builder.allOf(lanes), builder.CreateNot(builder.anyOf(lanes))};
}

/// If a row's values do not wrap, its two ends decide a comparison with a uniform bound.
GuardOutcome testEnds(WideBuilder &builder, CmpInst::Predicate predicate, Value *moving,
                      Value *bound, unsigned row) {
  const int64_t span = builder.shapes[moving].stride * (builder.step.width() - 1);
  Value *low = builder.CreateFreeze(builder.scalar(moving, row));
  Value *high = builder.CreateAdd(low, ConstantInt::getSigned(low->getType(), span));
  if (span < 0) std::swap(low, high);
  bound = builder.CreateFreeze(builder.scalar(bound, row));
  Value *ordered = builder.CreateICmp(
      CmpInst::isSigned(predicate) ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, low, high);

  const auto holdsForAll = [&](CmpInst::Predicate test) -> Value * {
    if (test == CmpInst::ICMP_EQ) return builder.getFalse();
    Value *holds =
        test == CmpInst::ICMP_NE
            ? builder.CreateOr(builder.CreateICmpULT(bound, low),
                               builder.CreateICmpUGT(bound, high))
            : builder.CreateICmp(test, ICmpInst::isLT(test) || ICmpInst::isLE(test) ? high : low,
                                 bound);
    return builder.CreateAnd(ordered, holds);
  };
  return {holdsForAll(predicate), holdsForAll(CmpInst::getInversePredicate(predicate))};
}

std::optional<GuardOutcome> testRow(WideBuilder &builder, Value *condition, unsigned row) {
  if (builder.shapes[condition].isUniformInRow()) {
    Value *value = builder.CreateFreeze(builder.scalar(condition, row));
    return GuardOutcome{value, builder.CreateNot(value)};
  }
  const auto *compare = dyn_cast<ICmpInst>(condition);
  if (!compare) return std::nullopt;
  for (const unsigned side : {0, 1}) {
    Value *moving = compare->getOperand(side), *bound = compare->getOperand(1 - side);
    const Shape shape = builder.shapes[moving];
    if (shape.isExact() && isInt<16>(shape.stride) &&
        moving->getType()->getScalarSizeInBits() >= 32 && builder.shapes[bound].isUniformInRow())
      return testEnds(builder, side ? compare->getSwappedPredicate() : compare->getPredicate(),
                      moving, bound, row);
  }
  return std::nullopt;
}

GuardOutcome test(WideBuilder &builder, Value *condition, unsigned depth) {
  Value *left = nullptr, *right = nullptr;
  if (depth < maxGuardDepth && match(condition, m_Not(m_Value(left)))) {
    const GuardOutcome inner = test(builder, left, depth + 1);
    return {inner.allFalse, inner.allTrue};
  }
  if (depth < maxGuardDepth && match(condition, m_LogicalOp(m_Value(left), m_Value(right)))) {
    const GuardOutcome a = test(builder, left, depth + 1), b = test(builder, right, depth + 1);
    const bool both = match(condition, m_LogicalAnd());
    return {builder.CreateBinOp(both ? Instruction::And : Instruction::Or, a.allTrue, b.allTrue),
            builder.CreateBinOp(both ? Instruction::Or : Instruction::And, a.allFalse, b.allFalse)};
  }

  GuardOutcome outcome{builder.getTrue(), builder.getTrue()};
  for (unsigned row = 0; row < builder.rowsOf(condition); ++row) {
    const auto inRow = testRow(builder, condition, row);
    if (!inRow) return testLanes(builder, condition);
    outcome = {builder.CreateAnd(inRow->allTrue, outcome.allTrue),
               builder.CreateAnd(inRow->allFalse, outcome.allFalse)};
  }
  return outcome;
}

} // namespace

GuardOutcome emitGuardTest(WideBuilder &builder, Value *condition) {
  return test(builder, condition, 0);
}

} // namespace weft
