#include "common/busy_arrays.h"

#include "thresholds.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {
namespace {

uint64_t bytesOf(const AllocaInst &array) {
  return array.getAllocationSize(array.getDataLayout()).value_or(TypeSize::getZero());
}

} // namespace

HiddenArrays::HiddenArrays(Function &function) {
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *array = dyn_cast<AllocaInst>(&instruction);
        array && array->hasNUsesOrMore(thresholds::busyArrayUses) &&
        bytesOf(*array) > thresholds::maxUnrolledArrayBytes)
      arrays_.emplace_back(array, nullptr);

  for (auto &[array, standIn] : arrays_) {
    for (User *user : make_early_inc_range(array->users()))
      if (cast<Instruction>(user)->isLifetimeStartOrEnd())
        cast<Instruction>(user)->eraseFromParent();
    CallInst *call = IRBuilder<>(array).CreateCall(
        function.getParent()->getOrInsertFunction("weft.array", array->getType()));
    call->addRetAttr(Attribute::NoAlias);
    call->addRetAttr(Attribute::getWithAlignment(function.getContext(), array->getAlign()));
    call->addDereferenceableRetAttr(bytesOf(*array));
    call->setOnlyAccessesInaccessibleMemory();
    call->setCannotDuplicate();
    for (const auto kind : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoSync})
      call->addFnAttr(kind);
    array->replaceAllUsesWith(call);
    array->removeFromParent();
    standIn = call;
  }
}

HiddenArrays::~HiddenArrays() {
  for (auto &[array, standIn] : arrays_) {
    auto *call = cast_or_null<CallInst>(standIn);
    if (!call) { // The function has turned out to be unreachable from its start.
      array->deleteValue();
      continue;
    }
    array->insertBefore(call->getFunction()->getEntryBlock().begin());
    call->replaceAllUsesWith(array);
    call->eraseFromParent();
  }
}

} // namespace weft
