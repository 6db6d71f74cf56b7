#include "vectoriser/plan/packing.h"

#include "analysis/access.h"
#include "common/normal_form.h"
#include "common/primitives.h"
#include "thresholds.h"
#include "vectoriser/widen/instruction.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/Analysis/VectorUtils.h>

#include <cmath>
#include <map>

using namespace llvm;

namespace weft {
namespace {

Type *vectorTypeOf(const Instruction &instruction) {
  Type *type =
      isa<StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
  return type->isVectorTy() && !type->isPtrOrPtrVectorTy() ? type : nullptr;
}

/// Whether every component of the result is computed in the same way.
bool isElementwise(const Instruction &instruction) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return isTriviallyVectorizable(call->getIntrinsicID()) &&
           all_of(call->args(), [&](const Use &argument) {
             return isa<Constant>(argument) ||
                    !isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(),
                                                        argument.getOperandNo(), nullptr);
           });
  if (instruction.isIntDivRem()) return isSafeToSpeculativelyExecute(&instruction);
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, PHINode>(
      instruction);
}

class Webs {
public:
  Webs(const ShapeInfo &shapes, const VectorUnit &unit) : shapes_(shapes), unit_(unit) {
    for (const Schedule::Node &node : shapes.schedule().nodes())
      if (node.block)
        for (Instruction &instruction : *node.block)
          if (canPack(instruction)) members.insert(&instruction);
    for (Instruction *member : members) {
      classes.insert(member);
      for (Value *operand : member->operands())
        if (isMember(operand)) classes.unionSets(member, cast<Instruction>(operand));
    }
  }

  double splitWork(const Instruction &member) const {
    Type *type = vectorTypeOf(member);
    if (isa<LoadInst, StoreInst>(member)) return transposing(type);
    if (isa<PHINode, ShuffleVectorInst>(member)) return 0;
    return unit_.splitRegisters(widestType(member), shapes_.step().factor);
  }

  /// Leaves out the memory access itself, as `splitWork` does.
  double packedWork(const Instruction &member) const {
    const double vectors = unit_.packedRegisters(widestType(member), shapes_.step().factor);
    double work = isa<LoadInst, StoreInst, PHINode, BitCastInst>(member) ? 0 : vectors;
    if (const auto *phi = dyn_cast<PHINode>(&member))
      for (const BasicBlock *from : phi->blocks())
        if (shapes_.schedule().merges(*from, *phi->getParent())) work += vectors;
    if (!all_of(member.users(), [&](const Value *user) { return isMember(user); }))
      work += transposing(member.getType());
    for (const Value *operand : member.operands()) {
      if (isMember(operand) || shapes_[operand].isUniformInRow()) continue;
      if (isa<SelectInst>(member) && !operand->getType()->isVectorTy()) work += vectors;
      if (!operand->getType()->isVectorTy()) continue;
      // What enters a loop's phi, or any of its instructions from outside, is packed only once.
      const auto *source = dyn_cast<Instruction>(operand);
      const double often = source ? frequency(*source) / frequency(member) : 0;
      work += std::min(often, 1.0) *
              (getSplatValue(operand) ? vectors : transposing(operand->getType()));
    }
    return work;
  }

  double frequency(const Instruction &instruction) const {
    return std::pow(thresholds::loopTrips,
                    shapes_.schedule().loops().getLoopDepth(instruction.getParent()));
  }

  SetVector<Instruction *> members;
  EquivalenceClasses<Instruction *> classes;

private:
  bool isMember(const Value *value) const {
    const auto *instruction = dyn_cast<Instruction>(value);
    return instruction && members.contains(const_cast<Instruction *>(instruction));
  }

  bool canPack(Instruction &instruction) const {
    if (!vectorTypeOf(instruction)) return false;
    if (isa<LoadInst, StoreInst>(instruction)) {
      const Access::Pattern pattern = classifyAccess(instruction, shapes_).pattern;
      return pattern != Access::Uniform && pattern != Access::Scalarised &&
             getLoadStoreAddressSpace(&instruction) != AddressSpace::Private;
    }
    if (shapes_[&instruction].bits != 0) return false;
    // A shuffle is free while its sources are split.
    if (isa<ShuffleVectorInst>(instruction))
      return any_of(instruction.operands(), [&](const Value *source) { return isMember(source); });
    return isElementwise(instruction) &&
           !instruction.getOperand(0)->getType()->isPtrOrPtrVectorTy();
  }

  static Type *widestType(const Instruction &member) {
    Type *result = vectorTypeOf(member);
    if (!isa<CastInst, CmpInst>(member)) return result;
    Type *operand = member.getOperand(0)->getType();
    return operand->getPrimitiveSizeInBits() > result->getPrimitiveSizeInBits() ? operand : result;
  }

  double transposing(Type *type) const { return unit_.transposing(type, shapes_.step().factor); }

  const ShapeInfo &shapes_;
  const VectorUnit &unit_;
};

bool computesWithVectors(Function &kernel) {
  const auto has = [&](auto test) {
    return any_of(instructions(kernel), [&](const Instruction &instruction) {
      return vectorTypeOf(instruction) && test(instruction);
    });
  };
  return has([](const Instruction &found) { return isa<LoadInst, StoreInst>(found); }) &&
         has([](const Instruction &found) { return isElementwise(found); });
}

/// A vector has one shape, so coordinates that are put into one would lose their strides.
bool hidesStrides(const Instruction &instruction, const ShapeInfo &shapes) {
  if (!isa<InsertElementInst>(instruction)) return false;
  const Shape element = shapes[instruction.getOperand(1)];
  return element.strided && !element.isUniformInRow();
}

} // namespace

Packing::Packing(const ShapeInfo &shapes, const VectorUnit &unit) {
  const Webs webs(shapes, unit);
  for (const auto *leader : webs.classes) {
    if (!leader->isLeader()) continue;
    double saving = 0;
    for (const Instruction *member : webs.classes.members(*leader))
      saving += webs.frequency(*member) * (webs.splitWork(*member) - webs.packedWork(*member));
    if (saving <= 0) continue;
    saving_ += saving;
    for (const Instruction *member : webs.classes.members(*leader))
      work_[member] = webs.packedWork(*member);
  }
}

std::optional<unsigned> factorForSourceVectors(const Function &function, const VectorUnit &unit) {
  std::map<uint64_t, size_t> countByBits;
  size_t onVectors = 0, onScalars = 0;
  for (const Instruction &instruction : instructions(function)) {
    if (isa<PHINode>(instruction)) continue;
    if (const Type *type = vectorTypeOf(instruction); type && isElementwise(instruction)) {
      ++countByBits[type->getPrimitiveSizeInBits()];
      ++onVectors;
    } else {
      onScalars += isElementwise(instruction) || isa<ExtractElementInst>(instruction);
    }
  }
  if (onVectors <= thresholds::handVectorisedRatio * onScalars) return std::nullopt;
  const uint64_t bits = max_element(countByBits, less_second())->first;
  return bit_floor(std::clamp<unsigned>(unit.bits / bits, 1, unit.lanes()));
}

bool prefersWholeVectors(Function &kernel, const Variant &variant, bool isHuge,
                         FunctionAnalysisManager &analyses) {
  const VectorUnit unit(analyses.getResult<TargetIRAnalysis>(kernel));
  if (variant.localSize == std::array{1u, 1u, 1u} || factorForSourceVectors(kernel, unit))
    return true;
  if (isHuge || !computesWithVectors(kernel)) return false;
  ValueToValueMapTy copies;
  Function &copy = *CloneFunction(&kernel, copies);
  bool prefers = false;
  if (normalise(copy, analyses)) {
    const ShapeInfo &shapes = stepShapes(copy, {.factor = unit.lanes()}, variant, {}, analyses);
    const double saving = Packing(shapes, unit).saving() / unit.lanes();
    prefers = saving > thresholds::packingSavingShare *
                           (Cost(shapes, unit, analyses).vectorWork + saving) &&
              none_of(instructions(copy),
                      [&](const Instruction &found) { return hidesStrides(found, shapes); });
  }
  analyses.clear(copy, copy.getName());
  copy.eraseFromParent();
  return prefers;
}

} // namespace weft
