#include "vectoriser/widen/instruction.h"

#include "common/primitives.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {
namespace {

class InstructionWidener {
public:
  InstructionWidener(WideBuilder &builder, Instruction &instruction)
      : builder_(builder), instruction_(instruction),
        forAllRows_(!builder.shapes[&instruction].byRow) {}

  void emit() {
    if (builder_.hasScalar(&instruction_))
      for (unsigned row = 0; row < builder_.rowsOf(&instruction_); ++row)
        builder_.defineScalar(&instruction_, row, emitScalar(row));
    const unsigned parts = builder_.partsOf(&instruction_);
    if (parts && !hasVectorForm(instruction_, builder_.shapes))
      return scalarise(builder_, instruction_, 0, parts, forAllRows_);
    for (unsigned part = 0; part < parts; ++part)
      builder_.defineVectors(&instruction_, part, emitVectors(part));
  }

private:
  Value *emitScalar(unsigned row) {
    Instruction *copy = instruction_.clone();
    if (const auto primitive = calledPrimitive(instruction_)) {
      const unsigned distance =
          primitive == Primitive::StepIndex ? row * builder_.step.width() : row;
      builder_.Insert(copy);
      return row ? builder_.CreateNUWAdd(copy, builder_.getInt64(distance)) : copy;
    }
    for (Use &operand : copy->operands()) operand = builder_.scalar(operand, row);
    if (!forAllRows_ && !builder_.mask.empty() && instruction_.isIntDivRem() &&
        !isSafeToSpeculativelyExecute(&instruction_))
      copy->setOperand(1, builder_.CreateSelect(builder_.anyInRow(row), copy->getOperand(1),
                                                ConstantInt::get(copy->getType(), 1)));
    return builder_.insertCopy(copy, /*standsForOthers=*/mayBePoisonAlone());
  }

  /// Whether a row's first work-item may have poison where another has a value that it uses, as
  /// when `l - d` has been hoisted out of `if (l >= d)`. Not if poison would be undefined
  /// behaviour.
  bool mayBePoisonAlone() const {
    const auto varies = [&](Value *operand) { return !builder_.shapes[operand].isUniformInRow(); };
    return instruction_.hasPoisonGeneratingAnnotations() &&
           any_of(instruction_.operands(), varies) && !programUndefinedIfPoison(&instruction_);
  }

  Components operand(unsigned index, unsigned part) {
    return builder_.vectors(instruction_.getOperand(index), part);
  }

  unsigned constantOperand(unsigned index) const {
    return cast<ConstantInt>(instruction_.getOperand(index))->getZExtValue();
  }

  Components emitVectors(unsigned part) {
    const auto types = componentTypes(instruction_.getType());
    switch (instruction_.getOpcode()) {
    case Instruction::ExtractElement: return {operand(0, part)[constantOperand(1)]};
    case Instruction::ExtractValue:
      return {operand(0, part)[cast<ExtractValueInst>(instruction_).getIndices().front()]};
    case Instruction::InsertElement: return withComponent(part, constantOperand(2));
    case Instruction::InsertValue:
      return withComponent(part, cast<InsertValueInst>(instruction_).getIndices().front());
    case Instruction::ShuffleVector: return shuffle(part);
    case Instruction::BitCast:
      return reinterpret(builder_, operand(0, part), types.front(), types.size());
    default: break;
    }

    Components vectors;
    if (isa<WithOverflowInst>(instruction_)) {
      Value *both =
          builder_.CreateBinaryIntrinsic(cast<IntrinsicInst>(instruction_).getIntrinsicID(),
                                         operand(0, part).front(), operand(1, part).front());
      return {builder_.component(both, 0), builder_.component(both, 1)};
    }
    for (const auto &[index, type] : enumerate(types))
      vectors.push_back(emitComponent(part, index, builder_.widen(type)));
    return vectors;
  }

  Components withComponent(unsigned part, unsigned index) {
    Components vectors = operand(0, part);
    vectors[index] = operand(1, part).front();
    return vectors;
  }

  Components shuffle(unsigned part) {
    Components sources = operand(0, part), vectors;
    sources.append(operand(1, part));
    for (const int source : cast<ShuffleVectorInst>(instruction_).getShuffleMask())
      vectors.push_back(source < 0 ? PoisonValue::get(sources.front()->getType())
                                   : sources[source]);
    return vectors;
  }

  /// Whether operand `index` may or must stay a scalar beside vector operands.
  bool staysScalar(unsigned index) const {
    if (const auto *call = dyn_cast<IntrinsicInst>(&instruction_))
      return isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), index, nullptr);
    const Value *value = instruction_.getOperand(index);
    return builder_.shapes[value].isUniformInRow() && !value->getType()->isVectorTy() &&
           (isa<GetElementPtrInst>(instruction_) || (isa<SelectInst>(instruction_) && index == 0));
  }

  Value *emitComponent(unsigned part, unsigned component, Type *type) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction_);
    SmallVector<Value *, 4> operands;
    for (unsigned i = 0; i < (call ? call->arg_size() : instruction_.getNumOperands()); ++i) {
      if (staysScalar(i)) {
        operands.push_back(builder_.scalar(instruction_.getOperand(i), builder_.rowOf(part)));
        continue;
      }
      const Components vectors = operand(i, part);
      operands.push_back(vectors[vectors.size() == 1 ? 0 : component]);
    }

    if (call)
      return builder_.CreateIntrinsic(type, call->getIntrinsicID(), operands,
                                      isa<FPMathOperator>(call) ? call : nullptr);
    if (instruction_.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction_))
      return widenDivision(builder_, instruction_, part, operands[0], operands[1]);
    Instruction *copy = instruction_.clone();
    copy->mutateType(type);
    for (const auto &[index, value] : enumerate(operands)) copy->setOperand(index, value);
    return builder_.insertCopy(copy);
  }

  WideBuilder &builder_;
  Instruction &instruction_;
  const bool forAllRows_;
};

bool hasConstantIndex(const Instruction &instruction, unsigned operand) {
  const auto *index = dyn_cast<ConstantInt>(instruction.getOperand(operand));
  return index &&
         index->getValue().ult(componentTypes(instruction.getOperand(0)->getType()).size());
}

} // namespace

bool hasVectorForm(const Instruction &instruction, const ShapeInfo &shapes) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    if (isa<WithOverflowInst>(call)) return true;
    const Intrinsic::ID id = call->getIntrinsicID();
    return isTriviallyVectorizable(id) && !call->getType()->isStructTy() &&
           all_of(call->args(), [&](const Use &argument) {
             return !isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr) ||
                    shapes[argument].isUniformInRow();
           });
  }
  if (isa<ExtractElementInst>(instruction)) return hasConstantIndex(instruction, 1);
  if (isa<InsertElementInst>(instruction)) return hasConstantIndex(instruction, 2);
  if (isa<GetElementPtrInst>(instruction)) return !instruction.getType()->isVectorTy();
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst,
             ShuffleVectorInst, ExtractValueInst, InsertValueInst>(instruction);
}

void widenInstruction(WideBuilder &builder, Instruction &instruction) {
  builder.SetCurrentDebugLocation(instruction.getDebugLoc());
  if (auto *load = dyn_cast<LoadInst>(&instruction)) return widenLoad(builder, *load);
  if (auto *store = dyn_cast<StoreInst>(&instruction)) return widenStore(builder, *store);
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) return widenAtomic(builder, *update);
  if (isCollective(calledPrimitive(instruction)))
    return widenCollective(builder, cast<CallInst>(instruction));
  if (builder.packing.isPacked(&instruction)) return widenPacked(builder, instruction);
  if (isa<FenceInst>(instruction))
    builder.Insert(instruction.clone());
  else if (runsOncePerItem(instruction))
    scalarise(builder, instruction, 0, builder.step.parts(), false);
  else
    InstructionWidener(builder, instruction).emit();
}

} // namespace weft
