#include "cpu/passes.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Scalar/ADCE.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {
namespace {

class MaskWidener {
public:
  /// The mask with all ones or all zeros in each lane.
  Value *widen(Value *mask) {
    if (Value *known = wide_.lookup(mask)) return known;
    Type *type = mask->getType()->getWithNewBitWidth(32);
    if (auto *argument = dyn_cast<Argument>(mask))
      return wide_[mask] =
                 IRBuilder<>(&argument->getParent()->front().front()).CreateSExt(mask, type);
    auto *instruction = dyn_cast<Instruction>(mask);
    if (!instruction) return IRBuilder<>(mask->getContext()).CreateSExt(mask, type);

    IRBuilder<> builder(instruction);
    if (auto *phi = dyn_cast<PHINode>(mask)) {
      PHINode *merged = builder.CreatePHI(type, phi->getNumIncomingValues(), phi->getName());
      wide_[mask] = merged;
      for (const auto &[value, from] : zip(phi->incoming_values(), phi->blocks()))
        merged->addIncoming(widen(value), from);
      return merged;
    }
    builder.SetInsertPoint(instruction->getNextNode());
    Value *result = combine(builder, *instruction, type);
    // A cycle through a phi may have come back to this very mask.
    return wide_.try_emplace(mask, result).first->second;
  }

private:
  Value *combine(IRBuilderBase &builder, Instruction &mask, Type *type) {
    Value *left = nullptr, *right = nullptr;
    const auto frozen = [&](Value *value) {
      return isa<Constant>(value) && !isa<UndefValue>(value) ? widen(value)
                                                             : builder.CreateFreeze(widen(value));
    };
    if (isa<SelectInst>(mask) && match(&mask, m_LogicalAnd(m_Value(left), m_Value(right))))
      return builder.CreateAnd(widen(left), frozen(right));
    if (isa<SelectInst>(mask) && match(&mask, m_LogicalOr(m_Value(left), m_Value(right))))
      return builder.CreateOr(widen(left), frozen(right));
    if (auto *choice = dyn_cast<SelectInst>(&mask)) {
      Value *lanes = widen(choice->getCondition());
      return builder.CreateOr(
          builder.CreateAnd(lanes, frozen(choice->getTrueValue())),
          builder.CreateAnd(builder.CreateNot(lanes), frozen(choice->getFalseValue())));
    }
    if (match(&mask, m_SpecificICmp(ICmpInst::ICMP_SLT, m_Value(left), m_Zero())) &&
        left->getType() == type && ComputeNumSignBits(left, mask.getDataLayout()) == 32)
      return left;
    if (isa<FreezeInst>(mask)) return frozen(mask.getOperand(0));
    if (mask.isBitwiseLogicOp())
      return builder.CreateBinOp(Instruction::BinaryOps(mask.getOpcode()),
                                 widen(mask.getOperand(0)), widen(mask.getOperand(1)));
    return builder.CreateSExt(&mask, type);
  }

  DenseMap<Value *, Value *> wide_;
};

/// Gives a select of vectors a mask, made where its scalar condition is defined.
void spreadCondition(SelectInst &choice) {
  auto *condition = dyn_cast<Instruction>(choice.getCondition());
  IRBuilder<> builder(&choice);
  if (condition) builder.SetInsertPoint(*condition->getInsertionPointAfterDef());
  Value *lanes =
      builder.CreateVectorSplat(cast<VectorType>(choice.getType())->getElementCount(),
                                builder.CreateSExt(choice.getCondition(), builder.getInt32Ty()));
  choice.setCondition(IRBuilder<>(&choice).CreateIsNeg(lanes));
  choice.setMetadata(LLVMContext::MD_prof, nullptr);
}

/// Whether the instruction makes a mask from masks.
bool combinesMasks(const Instruction &instruction) {
  const Type *type = instruction.getType();
  return type->isVectorTy() && type->isIntOrIntVectorTy(1) &&
         (instruction.isBitwiseLogicOp() || isa<PHINode, SelectInst, FreezeInst>(instruction));
}

} // namespace

PreservedAnalyses widenMasks(Function &function, FunctionAnalysisManager &analyses) {
  const TargetTransformInfo &target = analyses.getResult<TargetIRAnalysis>(function);
  // With a scalar condition, the code generator would make a branch of each.
  for (Instruction &instruction : instructions(function))
    if (auto *choice = dyn_cast<SelectInst>(&instruction);
        choice && choice->getType()->isVectorTy() &&
        !choice->getCondition()->getType()->isVectorTy())
      spreadCondition(*choice);

  SmallVector<Use *> uses;
  for (Instruction &instruction : instructions(function)) {
    Type *type = instruction.getType();
    if (!type->isVectorTy() || !type->isIntOrIntVectorTy(1) || target.isTypeLegal(type)) continue;
    if (!combinesMasks(instruction) && !instruction.isUsedOutsideOfBlock(instruction.getParent()))
      continue;
    for (Use &use : instruction.uses()) {
      // What combines masks is itself widened, at the use of its result.
      if (!combinesMasks(*cast<Instruction>(use.getUser()))) uses.push_back(&use);
    }
  }

  MaskWidener widener;
  for (Use *use : uses) {
    Value *wide = widener.widen(*use);
    use->set(IRBuilder<>(cast<Instruction>(use->getUser())).CreateIsNeg(wide));
  }
  analyses.invalidate(function, PreservedAnalyses::allInSet<CFGAnalyses>());
  ADCEPass().run(function, analyses);
  return PreservedAnalyses::none();
}

} // namespace weft
