#include "vectoriser/widen/instruction.h"

#include "common/sub_groups.h"
#include "thresholds.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace weft {
namespace {

/// Works on one long vector with a lane for each work-item, which the code generator splits again.
class CollectiveWidener {
public:
  CollectiveWidener(WideBuilder &builder, CallInst &call)
      : builder_(builder), call_(call), collective_{call}, width_(builder.step.width()) {}

  void emit() {
    switch (collective_.primitive()) {
    case Primitive::SubGroupBallot: return builder_.defineScalar(&call_, 0, ballot());
    case Primitive::SubGroupShuffle: return shuffle();
    case Primitive::SubGroupReduce: return reduce();
    case Primitive::SubGroupScan: return defineLanes(scan());
    default: return; // In lock-step, all have reached a barrier when one has.
    }
  }

private:
  Value *lanesOf(Value *value) {
    Components parts;
    for (unsigned part = 0; part < builder_.step.interleave; ++part)
      parts.push_back(builder_.vector(value, part));
    return builder_.join(parts);
  }

  Value *splat(Value *scalar) { return builder_.CreateVectorSplat(width_, scalar); }

  /// The operand in the active lanes, and `others` in the rest.
  Value *activeValues(Constant *others) {
    Value *values = lanesOf(collective_.value());
    return builder_.mask.empty()
               ? values
               : builder_.CreateSelect(builder_.join(builder_.mask), values, splat(others));
  }

  Value *neutral() { return splat(identityValue(collective_.operation(), call_.getType())); }

  Value *operands() {
    return activeValues(identityValue(collective_.operation(), call_.getType()));
  }

  void defineLanes(Value *lanes) {
    for (unsigned part = 0; part < builder_.step.interleave; ++part)
      builder_.defineVectors(
          &call_, part,
          {builder_.CreateShuffleVector(
              lanes, createSequentialMask(builder_.columnOf(part), builder_.step.factor, 0))});
  }

  Value *bitsOf(Value *truths) {
    return builder_.CreateBitCast(truths, builder_.getIntNTy(width_));
  }

  Value *ballot() {
    Value *votes = builder_.CreateIsNotNull(activeValues(builder_.getInt32(0)));
    return builder_.CreateZExt(bitsOf(builder_.CreateFreeze(votes)), call_.getType());
  }

  /// Scalarised in IR. LLVM makes it a fixed shuffle if the indices are constant, or else a
  /// permute.
  Value *permute(Value *source, Value *indices) {
    Value *result = PoisonValue::get(source->getType());
    for (unsigned lane = 0; lane < builder_.step.factor; ++lane)
      result = builder_.CreateInsertElement(
          result,
          builder_.CreateExtractElement(source, builder_.CreateExtractElement(indices, lane)),
          lane);
    return result;
  }

  void shuffle() {
    if (builder_.hasScalar(&call_)) {
      Value *lane = builder_.CreateAnd(builder_.scalar(collective_.lane(), 0), width_ - 1);
      Value *value = builder_.CreateExtractElement(lanesOf(collective_.value()), lane);
      return builder_.defineScalar(&call_, 0, builder_.CreateFreeze(value));
    }
    // Each part could come from any other, which is too much code for many parts.
    const unsigned lanes = builder_.step.factor, parts = builder_.step.interleave;
    if (parts > thresholds::maxShuffledParts) return shuffleThroughMemory();
    for (unsigned part = 0; part < parts; ++part) {
      Value *wanted = builder_.vector(collective_.lane(), part), *result = nullptr;
      Value *within = builder_.CreateAnd(wanted, lanes - 1);
      for (unsigned from = 0; from < parts; ++from) {
        Value *moved = permute(builder_.vector(collective_.value(), from), within);
        Value *isHere =
            builder_.CreateICmpEQ(builder_.CreateAnd(wanted, width_ - lanes),
                                  ConstantInt::get(wanted->getType(), from * uint64_t{lanes}));
        result = from ? builder_.CreateSelect(isHere, moved, result) : moved;
      }
      builder_.defineVectors(&call_, part, {builder_.CreateFreeze(result)});
    }
  }

  void shuffleThroughMemory() {
    Value *values = lanesOf(collective_.value()), *result = PoisonValue::get(values->getType());
    Value *wanted =
        builder_.CreateAnd(builder_.CreateFreeze(lanesOf(collective_.lane())), width_ - 1);
    Value *memory = builder_.temporary(values->getType());
    builder_.CreateStore(builder_.CreateFreeze(values), memory);
    for (unsigned lane = 0; lane < width_; ++lane) {
      Value *address = builder_.CreateInBoundsGEP(call_.getType(), memory,
                                                  builder_.CreateExtractElement(wanted, lane));
      result =
          builder_.CreateInsertElement(result, builder_.CreateLoad(call_.getType(), address), lane);
    }
    defineLanes(result);
  }

  Value *apply(Value *a, Value *b) { return combine(builder_, collective_.operation(), a, b); }

  void reduce() {
    Value *values = operands();
    if (builder_.hasScalar(&call_)) {
      for (unsigned half = width_ / 2; half; half /= 2) {
        Value *low = builder_.CreateShuffleVector(values, createSequentialMask(0, half, 0));
        values =
            apply(low, builder_.CreateShuffleVector(values, createSequentialMask(half, half, 0)));
      }
      return builder_.defineScalar(&call_, 0, builder_.CreateExtractElement(values, uint64_t{0}));
    }
    Value *clusterSize = builder_.scalar(collective_.clusterSize(), 0);
    for (unsigned distance = 1; distance < width_; distance *= 2) {
      const auto partners =
          to_vector(map_range(seq(width_), [&](unsigned lane) { return int(lane ^ distance); }));
      Value *isInside = builder_.CreateICmpUGT(clusterSize, builder_.getInt32(distance));
      values = builder_.CreateSelect(
          isInside, apply(values, builder_.CreateShuffleVector(values, partners)), values);
    }
    defineLanes(values);
  }

  Value *shiftUp(Value *values, unsigned distance) {
    return builder_.CreateShuffleVector(neutral(), values,
                                        createSequentialMask(width_ - distance, width_, 0));
  }

  Value *scan() {
    Value *values = operands();
    if (!collective_.isInclusive()) values = shiftUp(values, 1);
    for (unsigned distance = 1; distance < width_; distance *= 2)
      values = apply(shiftUp(values, distance), values);
    if (collective_.isInclusive() || call_.getType()->isIntegerTy()) return values;

    Value *active =
        builder_.mask.empty() ? builder_.getIntN(width_, 1) : bitsOf(builder_.join(builder_.mask));
    Value *first = builder_.CreateBitCast(builder_.CreateAnd(active, builder_.CreateNeg(active)),
                                          FixedVectorType::get(builder_.getInt1Ty(), width_));
    return builder_.CreateSelect(first, splat(scanStart(collective_.operation(), call_.getType())),
                                 values);
  }

  WideBuilder &builder_;
  CallInst &call_;
  const Collective collective_;
  const unsigned width_;
};

} // namespace

void widenCollective(WideBuilder &builder, CallInst &call) {
  CollectiveWidener(builder, call).emit();
}

} // namespace weft
