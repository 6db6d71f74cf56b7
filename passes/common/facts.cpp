#include "common/facts.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {
namespace {

/// Hints and permissions, which claim nothing. Weft's own marks, named `weft.*`, stay too.
constexpr unsigned neutralMetadata[] = {LLVMContext::MD_prof, LLVMContext::MD_unpredictable,
                                        LLVMContext::MD_fpmath, LLVMContext::MD_loop};
constexpr unsigned valueMetadata[] = {LLVMContext::MD_range, LLVMContext::MD_nonnull,
                                      LLVMContext::MD_noundef};

/// These say how a value is passed, or what the function itself does with it.
constexpr Attribute::AttrKind neutralAttributes[] = {
    Attribute::ByVal,    Attribute::StructRet,   Attribute::ZExt,     Attribute::SExt,
    Attribute::ImmArg,   Attribute::ElementType, Attribute::Captures, Attribute::ReadOnly,
    Attribute::ReadNone, Attribute::WriteOnly};
constexpr Attribute::AttrKind valueAttributes[] = {Attribute::Range, Attribute::NonNull,
                                                   Attribute::NoUndef, Attribute::Alignment};

void filterMetadata(Instruction &instruction, Change change) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> attached;
  instruction.getAllMetadataOtherThanDebugLoc(attached);
  for (const unsigned kind : make_first_range(attached)) {
    if (is_contained(neutralMetadata, kind) ||
        (change == Change::Reordered && is_contained(valueMetadata, kind)))
      continue;
    SmallVector<StringRef, 64> names;
    instruction.getContext().getMDKindNames(names);
    if (!names[kind].starts_with("weft.")) instruction.setMetadata(kind, nullptr);
  }
}

/// The attributes of the function itself describe what it does, wherever it is called.
AttributeList filterAttributes(LLVMContext &context, AttributeList list, Change change) {
  for (const unsigned index : list.indexes()) {
    if (index == AttributeList::FunctionIndex) continue;
    const AttributeSet attributes = list.getAttributes(index);
    const auto stays = [&](Attribute::AttrKind kind) {
      return is_contained(neutralAttributes, kind) ||
             (change == Change::Reordered && is_contained(valueAttributes, kind)) ||
             (kind == Attribute::Alignment && attributes.hasAttribute(Attribute::ByVal));
    };
    for (const Attribute &attribute : attributes)
      if (!attribute.isStringAttribute() && !stays(attribute.getKindAsEnum()))
        list = list.removeAttributeAtIndex(context, index, attribute.getKindAsEnum());
  }
  return list;
}

/// That of a struct passed by value is the alignment of its copy, which the compiler makes.
AttributeList withoutAlignment(LLVMContext &context, AttributeList list) {
  for (const unsigned index : list.indexes())
    if (!list.hasAttributeAtIndex(index, Attribute::ByVal))
      list = list.removeAttributeAtIndex(context, index, Attribute::Alignment);
  return list;
}

} // namespace

void keepValidFacts(Instruction &instruction, Change change) {
  filterMetadata(instruction, change);
  if (auto *call = dyn_cast<CallBase>(&instruction))
    call->setAttributes(filterAttributes(call->getContext(), call->getAttributes(), change));
  // Floating-point values have no stride, so each lane or row computes its own. Their flags are
  // permissions, which the scalar path has too.
  if (change == Change::Speculated && !isa<FPMathOperator>(instruction))
    instruction.clearSubclassOptionalData();
}

void keepValidFacts(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (isa<NoAliasScopeDeclInst>(instruction))
      instruction.eraseFromParent();
    else
      keepValidFacts(instruction, Change::Reordered);
  }
}

void keepFactsOfSharedMemory(Module &module) {
  for (Function &function : module) {
    if (function.isIntrinsic()) continue;
    function.setAttributes(
        filterAttributes(module.getContext(), function.getAttributes(), Change::Reordered));
    keepValidFacts(function);
  }
}

void markUnchanging(Argument &argument) {
  argument.removeAttr(Attribute::ReadNone);
  argument.removeAttr(Attribute::WriteOnly);
  argument.addAttr(Attribute::NoAlias);
  argument.addAttr(Attribute::ReadOnly);
}

void forgetAddressClaims(Module &module) {
  LLVMContext &context = module.getContext();
  for (Function &function : module) {
    function.setAttributes(withoutAlignment(context, function.getAttributes()));
    for (Instruction &instruction : instructions(function)) {
      instruction.setMetadata(LLVMContext::MD_align, nullptr);
      if (auto *call = dyn_cast<CallBase>(&instruction))
        call->setAttributes(withoutAlignment(context, call->getAttributes()));
      else if (auto *element = dyn_cast<GetElementPtrInst>(&instruction))
        element->setNoWrapFlags(element->getNoWrapFlags().withoutNoUnsignedWrap());
      else if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic())
        setLoadStoreAlignment(&instruction, Align(1));
    }
  }
}

} // namespace weft
