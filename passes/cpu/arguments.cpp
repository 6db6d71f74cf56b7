#include "cpu/arguments.h"

#include "common/restrict.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {
namespace {

/// A buffer that wraps the host's memory may be less aligned than its element type.
void stripAlignment(Module &module) {
  for (Function &function : module) {
    for (Argument &argument : function.args())
      if (!argument.hasByValAttr()) argument.removeAttr(Attribute::Alignment);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction); call && !isa<IntrinsicInst>(call))
        for (unsigned i = 0; i < call->arg_size(); ++i)
          if (!call->isByValArgument(i)) call->removeParamAttr(i, Attribute::Alignment);
  }
}

void copyOnEntry(Argument &argument, const ArgumentInfo &info) {
  IRBuilder<> builder(&argument.getParent()->getEntryBlock().front());
  AllocaInst *copy = builder.CreateAlloca(argument.getParamByValType());
  const Align alignment(info.alignment);
  copy->setAlignment(alignment);
  argument.replaceAllUsesWith(copy);
  builder.CreateMemCpy(copy, alignment, &argument, alignment, info.size);

  argument.removeAttr(Attribute::ByVal);
  argument.addAttr(Attribute::NoAlias);
  argument.addAttr(Attribute::ReadOnly);
  if (info.size)
    argument.addAttr(Attribute::getWithDereferenceableBytes(argument.getContext(), info.size));
}

} // namespace

void prepareArguments(Function &kernel, const KernelInfo &info, const Variant &variant) {
  const bool communicates = dropRestrictIfShared(*kernel.getParent(), info.uses);
  stripAlignment(*kernel.getParent());
  for (const auto &[argument, described] : zip_equal(kernel.args(), info.arguments)) {
    if (argument.hasByValAttr())
      copyOnEntry(argument, described);
    else if (described.kind == ArgumentKind::Buffer && variant.distinctBuffers && !communicates)
      argument.addAttr(Attribute::NoAlias);
    else if (argument.getArgNo() < 64 && (variant.unitArguments >> argument.getArgNo() & 1))
      argument.replaceAllUsesWith(ConstantInt::get(argument.getType(), 1));
  }
}

} // namespace weft
