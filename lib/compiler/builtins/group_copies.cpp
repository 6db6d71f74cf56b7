// async_work_group_copy, async_work_group_strided_copy, wait_group_events and prefetch.
//
// A copy is not deferred: the work-items share it out and do it at once, and `wait_group_events`
// is a barrier.

#include "builtins/overload.h"
#include "common/primitives.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::builtins {
namespace {

Value *callLibrary(const Overload &overload, StringRef name) {
  Function *callee = overload.library.import(*overload.library.find({name}, 0));
  return emitCall(overload.builder, *callee);
}

/// Emits `for (i = local linear id; i < count; i += group size) to[i] = from[i]`, with `stride`
/// applied on the global side.
void emitCopy(const Overload &overload, Type *type, Value *stride) {
  IRBuilder<> &builder = overload.builder;
  Value *to = overload.argument(0), *from = overload.argument(1), *count = overload.argument(2);
  Value *first = callLibrary(overload, "get_local_linear_id");
  Value *step = callLibrary(overload, "__local_linear_size");

  BasicBlock *entry = builder.GetInsertBlock();
  BasicBlock *loop = BasicBlock::Create(builder.getContext(), "copy", &overload.function);
  BasicBlock *done = BasicBlock::Create(builder.getContext(), "copied", &overload.function);
  builder.CreateCondBr(builder.CreateICmpULT(first, count), loop, done);

  builder.SetInsertPoint(loop);
  PHINode *index = builder.CreatePHI(first->getType(), 2);
  const auto addressIn = [&](Value *base) {
    const bool isLocal = base->getType()->getPointerAddressSpace() == AddressSpace::Local;
    return builder.CreateGEP(type, base, isLocal ? index : builder.CreateMul(index, stride));
  };
  Value *element = builder.CreateLoad(type, addressIn(from));
  builder.CreateStore(element, addressIn(to));
  Value *next = builder.CreateAdd(index, step);
  index->addIncoming(first, entry);
  index->addIncoming(next, loop);
  builder.CreateCondBr(builder.CreateICmpULT(next, count), loop, done);
  builder.SetInsertPoint(done);
}

bool isEvent(const Value &value) {
  const auto *type = dyn_cast<TargetExtType>(value.getType());
  return type && type->getName() == "spirv.Event";
}

} // namespace

void dropEvents(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      const bool storesEvent = isa<StoreInst>(instruction) && isEvent(*instruction.getOperand(0));
      if (!storesEvent && !isEvent(instruction)) continue;
      if (!storesEvent)
        instruction.replaceAllUsesWith(Constant::getNullValue(instruction.getType()));
      if (!isa<CallInst>(instruction)) instruction.eraseFromParent();
    }
}

bool defineGroupCopy(const Overload &overload) {
  const auto &[name, element, width] = overload.signature;
  // A hint, and no use to a processor that prefetches by itself.
  if (name == "prefetch" && overload.has("vpi")) return overload.returns();
  if (name == "wait_group_events" && overload.has("vip")) {
    callLibrary(overload, "__wait_for_copies");
    return overload.returns();
  }

  const bool isStrided = name == "async_work_group_strided_copy" && overload.has("eppiie");
  const bool isPlain = name == "async_work_group_copy" && overload.has("eppie");
  if (!element || (!isStrided && !isPlain)) return false;

  // Vectors of three are copied as vectors of four.
  Type *type = toVectorTy(element->inIr(overload.builder.getContext()), width == 3 ? 4 : width);
  emitCopy(overload, type, isStrided ? overload.argument(3) : overload.builder.getInt64(1));
  return overload.returns(overload.argument(overload.function.arg_size() - 1));
}

} // namespace weft::builtins
