#include "cpu/launch_facts.h"

#include "common/restrict.h"
#include "cpu/scratch.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <functional>
#include <map>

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

/// As `query`, for a work-item that is a group by itself.
Value *queryLoneItem(IRBuilderBase &builder, const Variant &variant, Primitive primitive,
                     unsigned dimension) {
  const auto ask = [&](Primitive other) { return query(builder, variant, other, dimension); };
  switch (primitive) {
  case Primitive::LocalId: return builder.getInt64(0);
  case Primitive::LocalSize:
  case Primitive::EnqueuedLocalSize: return builder.getInt64(1);
  case Primitive::GroupCount: return ask(Primitive::GlobalSize);
  case Primitive::GroupId: {
    Value *id = ask(Primitive::GlobalId);
    return builder.CreateNUWSub(id, ask(Primitive::GlobalOffset));
  }
  default: return ask(primitive);
  }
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

PreservedAnalyses FoldLaunchFactsPass::run(Function &kernel, FunctionAnalysisManager &) {
  std::map<std::pair<Primitive, unsigned>, Value *> answers;
  const auto answer = [&](Primitive primitive, unsigned dimension) {
    IRBuilder<> entry(&kernel.getEntryBlock(),
                      kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *&known = answers[{primitive, dimension}];
    if (!known)
      known =
          (variant_.itemsAreGroups ? queryLoneItem : query)(entry, variant_, primitive, dimension);
    return known;
  };

  for (const auto &[call, primitive] : primitivesIn(kernel)) {
    if (primitive == Primitive::Barrier) {
      call->setCannotDuplicate(); // each copy would start a region of its own
      continue;
    }
    if (isCollective(primitive)) continue;
    if (!takesDimension(primitive)) {
      makePure(*call->getCalledFunction());
      call->setAttributes({});
      continue;
    }
    call->replaceAllUsesWith(answerForDimension(*call, std::bind_front(answer, primitive)));
    call->eraseFromParent();
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace weft
