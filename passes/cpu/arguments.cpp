#include "cpu/passes.h"

#include "common/facts.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft {
namespace {

void copyOnEntry(Argument &argument, const ArgumentInfo &info) {
  IRBuilder<> builder(&argument.getParent()->getEntryBlock().front());
  AllocaInst *copy = builder.CreateAlloca(argument.getParamByValType());
  const Align alignment(info.alignment);
  copy->setAlignment(alignment);
  argument.replaceAllUsesWith(copy);
  builder.CreateMemCpy(copy, alignment, &argument, alignment, info.size);

  argument.removeAttr(Attribute::ByVal);
  markUnchanging(argument);
  if (info.size)
    argument.addAttr(Attribute::getWithDereferenceableBytes(argument.getContext(), info.size));
}

} // namespace

void prepareArguments(Function &kernel, const KernelInfo &info, const Variant &variant) {
  const bool communicates = info.uses.barriers || info.uses.synchronisation;
  if (communicates) keepFactsOfSharedMemory(*kernel.getParent());
  for (const auto &[argument, described] : zip_equal(kernel.args(), info.arguments)) {
    if (argument.hasByValAttr())
      copyOnEntry(argument, described);
    else if (described.kind == ArgumentKind::Buffer && variant.distinctBuffers && !communicates)
      argument.addAttr(Attribute::NoAlias);
    for (const auto &[offset, bits] : variant.argumentValues)
      if (described.isInteger && described.offset == offset)
        argument.replaceAllUsesWith(
            ConstantInt::get(argument.getType(), bits, /*IsSigned=*/false, /*ImplicitTrunc=*/true));
  }
}

} // namespace weft
