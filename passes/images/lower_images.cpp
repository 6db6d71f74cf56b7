#include "images/passes.h"

#include "common/image_functions.h"
#include "images/bytes.h"
#include "images/sampling.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft {
namespace {

bool isSource(const Value &value) { return BoundImage::from(value) || boundSampler(value); }

/// The values that a phi or a select chooses between.
User::op_range alternativesOf(Instruction &choice) {
  return drop_begin(choice.operands(), isa<SelectInst>(choice));
}

/// Follows the images and samplers that a kernel chooses at run time, by giving each a number.
class Choices {
public:
  /// The arguments and literals that `handle` can be.
  static SmallVector<Value *> sourcesOf(Value *handle) {
    SetVector<Value *> reached;
    reached.insert(handle);
    for (size_t i = 0; i < reached.size(); ++i)
      if (isa<PHINode, SelectInst>(reached[i]))
        reached.insert_range(alternativesOf(*cast<Instruction>(reached[i])));
    return filter_to_vector<6>(reached, [](Value *value) { return isSource(*value); });
  }

  /// A constant for a source, and for a choice, the same choice between numbers.
  Value *numberOf(Value *handle) {
    SmallVector<Instruction *> unfinished;
    const auto find = [&](Value *value) {
      Value *&number = numbers_[value];
      if (number) return number;
      Type *type = Type::getInt32Ty(value->getContext());
      if (!isa<PHINode, SelectInst>(value)) return number = ConstantInt::get(type, numbers_.size());
      Instruction *copy = cast<Instruction>(value)->clone();
      copy->mutateType(type);
      copy->insertBefore(cast<Instruction>(value)->getIterator());
      unfinished.push_back(copy);
      return number = copy;
    };
    Value *number = find(handle);
    while (!unfinished.empty())
      for (Use &alternative : alternativesOf(*unfinished.pop_back_val()))
        alternative = find(alternative);
    return number;
  }

  /// Replaces `call` with a switch, and returns its copies: one for each source of the operand.
  SmallVector<CallInst *> split(CallInst &call, unsigned operand, ArrayRef<Value *> sources) {
    Value *number = numberOf(call.getArgOperand(operand));
    BasicBlock *before = call.getParent(), *after = SplitBlock(before, &call);
    before->getTerminator()->eraseFromParent();
    PHINode *result = nullptr;
    if (!call.getType()->isVoidTy()) {
      result = PHINode::Create(call.getType(), sources.size(), "", after->begin());
      call.replaceAllUsesWith(result);
    }

    SmallVector<CallInst *> copies;
    SwitchInst *branch = nullptr;
    for (Value *source : sources) {
      auto *block = BasicBlock::Create(call.getContext(), "image.case", after->getParent(), after);
      if (branch)
        branch->addCase(cast<ConstantInt>(numberOf(source)), block);
      else
        branch = IRBuilder<>(before).CreateSwitch(number, block);
      IRBuilder<> builder(block);
      copies.push_back(builder.Insert(cast<CallInst>(call.clone())));
      copies.back()->setArgOperand(operand, source);
      builder.CreateBr(after);
      if (result) result->addIncoming(copies.back(), block);
    }
    call.eraseFromParent();
    return copies;
  }

private:
  DenseMap<Value *, Value *> numbers_;
};

std::optional<ImageFunction> calledImageFunction(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() ? ImageFunction::named(callee->getName()) : std::nullopt;
}

Value *emitBody(ImageBuilder &builder, CallInst &call, ImageFunction function,
                const BoundImage &image, const SamplerState &sampler) {
  const auto number = [&](Value *value) {
    return builder.CreateZExtOrTrunc(value, call.getType());
  };
  switch (function.job) {
  case ImageFunction::Read:
    if (function.movesBytes)
      return emitBytesRead(builder, image, call.getArgOperand(1), call.getType());
    return emitImageRead(builder, image, sampler, call.getArgOperand(call.arg_size() - 1),
                         call.getType());
  case ImageFunction::Write:
    if (function.movesBytes)
      emitBytesWrite(builder, image, call.getArgOperand(1), call.getArgOperand(2));
    else
      emitImageWrite(builder, image, call.getArgOperand(1), call.getArgOperand(2),
                     function.isSigned);
    return nullptr;
  case ImageFunction::Width: return number(image.size[0]);
  case ImageFunction::Height: return number(image.size[1]);
  case ImageFunction::Depth:
  case ImageFunction::ArraySize: return number(image.size[2]);
  case ImageFunction::Order: return number(builder.getInt32(image.format.order->name));
  case ImageFunction::DataType: return number(builder.getInt32(image.format.type->name));
  case ImageFunction::Dimensions: break;
  }
  Value *size = Constant::getNullValue(call.getType());
  for (unsigned axis = 0; axis < dimensionsOf(image.type); ++axis)
    size = builder.CreateInsertElement(size, image.size[axis], axis);
  return size;
}

void lower(CallInst &call, ImageFunction function, Choices &choices, const ImageOptions &options) {
  // An uninitialised sampler has no source.
  std::optional<BoundImage> image;
  SamplerState sampler;
  const bool hasSampler = function.job == ImageFunction::Read && call.arg_size() == 3;
  for (unsigned operand = 0; operand <= unsigned{hasSampler}; ++operand) {
    const SmallVector<Value *> sources = Choices::sourcesOf(call.getArgOperand(operand));
    if (sources.size() > 1) {
      for (CallInst *copy : choices.split(call, operand, sources))
        lower(*copy, function, choices, options);
      return;
    }
    if (sources.empty()) continue;
    if (operand == 0) image = BoundImage::from(*sources[0]);
    sampler = boundSampler(*sources[0]).value_or(sampler);
  }

  ImageBuilder builder(&call, options);
  Value *result = image ? emitBody(builder, call, function, *image, sampler) : nullptr;
  if (!call.use_empty())
    call.replaceAllUsesWith(result ? result : Constant::getNullValue(call.getType()));
  call.eraseFromParent();
}

/// Erases the sources, and the choices between them.
void eraseHandles(SetVector<Instruction *> &handles) {
  for (size_t i = 0; i < handles.size(); ++i)
    for (User *user : handles[i]->users())
      if (isa<PHINode, SelectInst>(user)) handles.insert(cast<Instruction>(user));
  for (Instruction *handle : handles) {
    handle->replaceAllUsesWith(PoisonValue::get(handle->getType()));
    handle->eraseFromParent();
  }
}

} // namespace

PreservedAnalyses lowerImages(Function &kernel, const ImageOptions &options) {
  SmallVector<std::pair<CallInst *, ImageFunction>> calls;
  SetVector<Instruction *> handles;
  for (Instruction &instruction : instructions(kernel)) {
    if (const auto function = calledImageFunction(instruction))
      calls.emplace_back(cast<CallInst>(&instruction), *function);
    else if (isSource(instruction))
      handles.insert(&instruction);
  }
  if (calls.empty() && handles.empty()) return PreservedAnalyses::all();

  // From the last, so that splitting a block moves few instructions.
  Choices choices;
  for (const auto &[call, function] : reverse(calls)) lower(*call, function, choices, options);
  eraseHandles(handles);
  return PreservedAnalyses::none();
}

} // namespace weft
