#include "cpu/passes.h"

#include "workgroup/scratch.h"

#include <functional>
#include <map>

using namespace llvm;

namespace weft {
namespace {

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

/// Where a group is one row thick, its work-items share their id, which the group's id shows.
Value *queryInGroup(IRBuilderBase &builder, const Variant &variant, Primitive primitive,
                    unsigned dimension) {
  const auto ask = [&](Primitive other) { return query(builder, variant, other, dimension); };
  if (primitive != Primitive::GlobalId || dimension == 0 || variant.localSize[dimension] != 1)
    return ask(primitive);
  Value *group = ask(Primitive::GroupId);
  return builder.CreateNUWAdd(group, ask(Primitive::GlobalOffset));
}

} // namespace

PreservedAnalyses foldLaunchFacts(Function &kernel, const Variant &variant) {
  std::map<std::pair<Primitive, unsigned>, Value *> answers;
  const auto answer = [&](Primitive primitive, unsigned dimension) {
    IRBuilder<> entry(&kernel.getEntryBlock(),
                      kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *&known = answers[{primitive, dimension}];
    if (!known)
      known = (variant.itemsAreGroups ? queryLoneItem : queryInGroup)(entry, variant, primitive,
                                                                      dimension);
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
