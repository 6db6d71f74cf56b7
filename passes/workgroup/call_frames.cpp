#include "workgroup/passes.h"

#include "common/call_graph.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

struct Frame {
  uint64_t bytes = 0;
  Align alignment;
};

/// Gives the subroutine's variables their places in a frame, whose address it takes last.
Frame placeInFrame(Function &subroutine, ArrayRef<AllocaInst *> slots) {
  Argument *start = subroutine.getArg(subroutine.arg_size() - 1);
  start->setName("frame");
  start->addAttr(Attribute::NoAlias);
  Frame frame;
  for (AllocaInst *slot : slots) {
    for (User *user : to_vector(slot->users()))
      if (auto *marker = cast<Instruction>(user); marker->isLifetimeStartOrEnd())
        marker->eraseFromParent();
    const uint64_t offset = alignTo(frame.bytes, slot->getAlign());
    frame = {offset + *slot->getAllocationSize(slot->getDataLayout()),
             std::max(frame.alignment, slot->getAlign())};
    IRBuilder<> builder(slot);
    slot->replaceAllUsesWith(builder.CreateInBoundsPtrAdd(start, builder.getInt64(offset)));
    slot->eraseFromParent();
  }
  return frame;
}

AllocaInst *createSlot(Function &function, const Frame &frame) {
  IRBuilder<> builder(&function.front().front());
  AllocaInst *slot = builder.CreateAlloca(
      ArrayType::get(builder.getInt8Ty(), alignTo(frame.bytes, frame.alignment)), nullptr,
      "frames");
  slot->setAlignment(frame.alignment);
  return slot;
}

} // namespace

void placeCallFrames(Function &kernel, const WorkItemLayout &items) {
  DenseMap<const Function *, Frame> frames;
  PointerType *pointer = PointerType::get(kernel.getContext(), AddressSpace::Private);
  for (Function *function : calleesFirst(&kernel)) {
    if (function != &kernel && !isSubroutine(*function)) continue;
    // One call is over before the next begins, so they all share the largest frame.
    Frame shared;
    SmallVector<CallInst *> calls;
    SmallVector<AllocaInst *> slots;
    for (Instruction &instruction : instructions(*function)) {
      if (auto *slot = dyn_cast<AllocaInst>(&instruction)) slots.push_back(slot);
      const auto callee = frames.find(calledSubroutine(instruction));
      if (callee == frames.end()) continue;
      calls.push_back(cast<CallInst>(&instruction));
      shared = {std::max(shared.bytes, callee->second.bytes),
                std::max(shared.alignment, callee->second.alignment)};
    }
    const auto passFrame = [](CallInst *call, Value *frame) {
      call->setArgOperand(call->arg_size() - 1, frame);
    };

    if (function == &kernel) {
      if (calls.empty()) return;
      Type *type = ArrayType::get(Type::getInt8Ty(kernel.getContext()),
                                  alignTo(shared.bytes, shared.alignment));
      Value &memory =
          createScratch(*kernel.getParent(), Scope::Step, type, shared.alignment, "frames");
      for (CallInst *call : calls) {
        IRBuilder<> builder(call);
        passFrame(call, builder.CreateGEP(type, &memory,
                                          query(builder, items.variant, Primitive::StepIndex)));
      }
      return;
    }
    if (!calls.empty()) slots.push_back(createSlot(*function, shared));
    for (CallInst *call : calls) passFrame(call, slots.back());
    if (slots.empty()) continue;
    Function &longer = addParameters(*function, pointer, [&](CallInst &) {
      return SmallVector<Value *>{PoisonValue::get(pointer)};
    });
    frames[&longer] = placeInFrame(longer, slots);
  }
}

} // namespace weft
