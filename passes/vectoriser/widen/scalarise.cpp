#include "vectoriser/widen/instruction.h"

using namespace llvm;

namespace weft {
namespace {

/// An array on the stack with one element for each work-item, which a loop can index.
class LaneArray {
public:
  LaneArray(WideBuilder &builder, Type *element, unsigned parts, unsigned number)
      : builder_(builder), element_(element), stored_(element) {
    // In memory, vectors of i1 or i24 are not laid out as arrays.
    if (element->isIntegerTy())
      stored_ = builder.getIntNTy(std::max(8u, bit_ceil(element->getIntegerBitWidth())));
    memory_ = builder.temporary(ArrayType::get(builder.widen(stored_), parts), number);
  }

  void setPart(unsigned part, Value *vector) const {
    builder_.CreateStore(builder_.CreateZExt(vector, builder_.widen(stored_)), partAddress(part));
  }
  Value *part(unsigned part) const {
    return builder_.CreateTrunc(builder_.CreateLoad(builder_.widen(stored_), partAddress(part)),
                                builder_.widen(element_));
  }
  void setLane(Value *lane, Value *value) const {
    builder_.CreateStore(builder_.CreateZExt(value, stored_), laneAddress(lane));
  }
  Value *lane(Value *lane) const {
    return builder_.CreateTrunc(builder_.CreateLoad(stored_, laneAddress(lane)), element_);
  }

private:
  Value *partAddress(unsigned part) const {
    return builder_.CreateConstInBoundsGEP1_32(builder_.widen(stored_), memory_, part);
  }
  Value *laneAddress(Value *lane) const {
    return builder_.CreateInBoundsGEP(stored_, memory_, lane);
  }

  WideBuilder &builder_;
  Type *element_, *stored_;
  Value *memory_;
};

using LaneArrays = std::vector<LaneArray>;

LaneArrays createArrays(WideBuilder &builder, Type *type, unsigned parts, unsigned &made) {
  LaneArrays arrays;
  for (Type *element : componentTypes(type)) arrays.emplace_back(builder, element, parts, made++);
  return arrays;
}

Value *activeBits(WideBuilder &builder, unsigned first, unsigned end, bool forAllRows) {
  const unsigned lanes = builder.step.factor;
  if (builder.mask.empty())
    return builder.getInt64(maskTrailingOnes<uint64_t>((end - first) * lanes));
  SmallVector<Value *> words;
  for (unsigned part = first; part < end; ++part) {
    Value *bits = builder.CreateBitCast(builder.maskOf(part, forAllRows), builder.getIntNTy(lanes));
    words.push_back(
        builder.CreateShl(builder.CreateZExt(bits, builder.getInt64Ty()), (part - first) * lanes));
  }
  return builder.CreateOr(words);
}

} // namespace

void scalarise(WideBuilder &builder, Instruction &instruction, unsigned first, unsigned end,
               bool forAllRows) {
  const unsigned parts = end - first;
  unsigned arrayCount = 0;
  SmallVector<LaneArrays> operands(instruction.getNumOperands());
  for (const Use &operand : instruction.operands()) {
    if (builder.shapes[operand].isUniform()) continue;
    LaneArrays &arrays = operands[operand.getOperandNo()];
    arrays = createArrays(builder, operand->getType(), parts, arrayCount);
    for (unsigned part = first; part < end; ++part)
      for (const auto &[array, vector] : zip_equal(arrays, builder.vectors(operand, part)))
        array.setPart(part - first, vector);
  }
  const LaneArrays results = instruction.use_empty()
                                 ? LaneArrays()
                                 : createArrays(builder, instruction.getType(), parts, arrayCount);

  Value *active = activeBits(builder, first, end, forAllRows);
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *after = builder.createBlock("lanes.done"), *loop = builder.createBlock("lane");
  builder.CreateCondBr(builder.CreateIsNull(active), after, loop);
  builder.SetInsertPoint(loop);
  PHINode *left = builder.CreatePHI(active->getType(), 2, "left");
  Value *lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue());

  Instruction *copy = instruction.clone();
  for (const auto &[operand, arrays] : zip_equal(copy->operands(), operands)) {
    Components components;
    for (const LaneArray &array : arrays) components.push_back(array.lane(lane));
    operand = arrays.empty() ? builder.scalar(operand, 0)
                             : builder.assemble(operand->getType(), components);
  }
  builder.Insert(copy);
  for (const auto &[index, array] : enumerate(results))
    array.setLane(lane, builder.component(copy, index));

  Value *rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
  left->addIncoming(active, before);
  left->addIncoming(rest, loop);
  builder.CreateCondBr(builder.CreateIsNull(rest), after, loop);
  builder.SetInsertPoint(after);

  for (unsigned part = first; part < end && !results.empty(); ++part)
    builder.defineVectors(&instruction, part, to_vector<4>(map_range(results, [&](auto &array) {
      return array.part(part - first);
    })));
}

} // namespace weft
