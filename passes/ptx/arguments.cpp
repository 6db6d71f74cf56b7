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

bool isOnlyRead(const Argument &argument) {
  SetVector<const Value *> pointers;
  pointers.insert(&argument);
  for (size_t i = 0; i < pointers.size(); ++i)
    for (const Use &use : pointers[i]->uses()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(use.getUser()))
        pointers.insert(use.getUser());
      else if (!onlyReads(use))
        return false;
    }
  return true;
}

bool overlapsAt(size_t offset, const std::pair<size_t, size_t> &pair) {
  return pair.first == offset || pair.second == offset;
}

} // namespace

SmallVector<unsigned> restrictNoAlias(Function &kernel, const KernelInfo &info,
                                      const Variant &variant) {
  SmallVector<unsigned> restricted;
  const auto isDistinct = [&](const ArgumentInfo &buffer) {
    return variant.distinctBuffers &&
           none_of(variant.overlaps, std::bind_front(overlapsAt, buffer.offset));
  };
  for (const auto &[argument, described] : zip_equal(kernel.args(), info.arguments))
    if (argument.hasByValAttr() || (described.kind == ArgumentKind::Buffer &&
                                    (isDistinct(described) || argument.hasNoAliasAttr()))) {
      argument.addAttr(Attribute::NoAlias);
      restricted.push_back(argument.getArgNo());
    }

  if (info.uses.barriers || info.uses.synchronisation) keepFactsOfSharedMemory(*kernel.getParent());
  return restricted;
}

void markReadOnly(Function &kernel, ArrayRef<unsigned> restricted, const KernelInfo &info,
                  const Variant &variant) {
  SmallDenseSet<size_t, 8> written; // By offset.
  for (const auto &[argument, described] : zip_equal(kernel.args(), info.arguments))
    if (described.size && argument.getType()->isPointerTy() && !isOnlyRead(argument))
      written.insert(described.offset);
  for (const auto &[argument, described] : zip_equal(kernel.args(), info.arguments)) {
    const auto isWrittenThrough = [&,
                                   own = described.offset](const std::pair<size_t, size_t> &pair) {
      return overlapsAt(own, pair) &&
             (written.contains(pair.first) || written.contains(pair.second));
    };
    const bool isAlone = is_contained(restricted, argument.getArgNo()) ||
                         (described.kind == ArgumentKind::Buffer && variant.distinctBuffers &&
                          none_of(variant.overlaps, isWrittenThrough));
    if (isAlone && isOnlyRead(argument)) markUnchanging(argument);
  }
}

} // namespace weft::ptx
