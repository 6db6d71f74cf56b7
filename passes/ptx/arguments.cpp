#include "ptx/passes.h"

#include "common/facts.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft::ptx {
namespace {

bool onlyReads(const Use &use) {
  if (const auto *load = dyn_cast<LoadInst>(use.getUser())) return load->isSimple();
  if (const auto *copy = dyn_cast<MemTransferInst>(use.getUser()))
    return &use == &copy->getRawSourceUse() && !copy->isVolatile();
  return isa<ICmpInst>(use.getUser());
}

} // namespace

SmallVector<unsigned> restrictNoAlias(Function &kernel, const KernelInfo &info,
                                      const Variant &variant) {
  SmallVector<unsigned> restricted;
  for (const auto &[argument, described] : zip_equal(kernel.args(), info.arguments))
    if (argument.hasByValAttr() || (described.kind == ArgumentKind::Buffer &&
                                    (variant.distinctBuffers || argument.hasNoAliasAttr()))) {
      argument.addAttr(Attribute::NoAlias);
      restricted.push_back(argument.getArgNo());
    }

  if (info.uses.barriers || info.uses.synchronisation) keepFactsOfSharedMemory(*kernel.getParent());
  return restricted;
}

void markIfOnlyRead(Argument &argument) {
  SetVector<const Value *> pointers;
  pointers.insert(&argument);
  for (size_t i = 0; i < pointers.size(); ++i)
    for (const Use &use : pointers[i]->uses()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(use.getUser()))
        pointers.insert(use.getUser());
      else if (!onlyReads(use))
        return;
    }
  markUnchanging(argument);
}

} // namespace weft::ptx
