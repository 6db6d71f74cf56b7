#include "workgroup/passes.h"

#include "common/sub_groups.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft {
namespace {

void replace(CallInst &call, Value *value) {
  call.replaceAllUsesWith(value);
  call.eraseFromParent();
}

/// The ids of a work-item in terms of the work-item loops, worked out at the kernel's entry.
struct Ids {
  Value *linear;
  std::array<Value *, 3> local{}, global{}; ///< Null if the loops give them as they are.
};

Ids idsInRows(IRBuilderBase &builder, const Variant &variant, unsigned width) {
  const auto ask = [&](Primitive primitive, unsigned d) {
    return query(builder, variant, primitive, d);
  };
  Value *layer = builder.CreateNUWMul(ask(Primitive::LocalId, 2), ask(Primitive::LocalSize, 1));
  Value *row = builder.CreateNUWAdd(layer, ask(Primitive::LocalId, 1));
  // The mask changes nothing that is used, but shows that a step lies inside one sub-group.
  Value *length = builder.CreateAnd(ask(Primitive::LocalSize, 0), -uint64_t{width});
  Value *start = builder.CreateNUWMul(row, length);
  return {builder.CreateNUWAdd(start, ask(Primitive::LocalId, 0))};
}

Ids idsInOneRow(IRBuilderBase &builder, const Variant &variant, const Variant &flat) {
  Ids ids{query(builder, flat, Primitive::LocalId, 0)};
  Value *rest = builder.CreateTrunc(ids.linear, builder.getInt32Ty());
  for (unsigned d = 0; d < 3; ++d) {
    const auto ask = [&](Primitive primitive) { return query(builder, variant, primitive, d); };
    Value *size = builder.CreateTrunc(ask(Primitive::LocalSize), builder.getInt32Ty());
    ids.local[d] =
        builder.CreateZExt(d < 2 ? builder.CreateURem(rest, size) : rest, builder.getInt64Ty());
    rest = builder.CreateUDiv(rest, size);
    Value *group = ask(Primitive::GroupId);
    Value *start = builder.CreateNUWMul(group, ask(Primitive::EnqueuedLocalSize));
    start = builder.CreateNUWAdd(start, ask(Primitive::GlobalOffset));
    ids.global[d] = builder.CreateNUWAdd(start, ids.local[d]);
  }
  return ids;
}

bool keepsToRows(const Variant &variant, unsigned width) {
  return sizeMultiple(variant, 0) >= width ||
         (variant.localSize[1] == 1 && variant.localSize[2] == 1);
}

} // namespace

void lineUpSubGroups(Function &kernel, unsigned width, WorkItemLayout &items) {
  const Variant variant = items.variant;
  const auto calls = primitivesIn(kernel);
  items.subGroupWidth = width;
  items.isFlat = !keepsToRows(variant, width);
  if (items.isFlat) {
    const auto [x, y, z] = variant.localSize;
    items.variant.localSize = {x * y * z, x != 0, x != 0};
    items.variant.localSizeMultiple = {variant.localSizeMultiple[0], 1, 1};
  }

  IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
  const Ids ids = items.isFlat ? idsInOneRow(builder, variant, items.variant)
                               : idsInRows(builder, variant, width);
  Value *subGroup = builder.CreateLShr(ids.linear, Log2_32(width));
  for (const auto &[call, primitive] : calls) {
    if (primitive == Primitive::SubGroupWidth)
      replace(*call, builder.getInt64(width));
    else if (primitive == Primitive::SubGroupId)
      replace(*call, subGroup);
    else if (primitive == Primitive::SubGroupLane)
      call->addRangeRetAttr({APInt(64, 0), APInt(64, width)});
    else if (items.isFlat && primitive == Primitive::LocalId)
      replace(*call, ids.local[queriedDimension(*call)]);
    else if (items.isFlat && primitive == Primitive::GlobalId)
      replace(*call, ids.global[queriedDimension(*call)]);
    else if (isCollective(primitive) && primitive != Primitive::SubGroupBarrier)
      call->setOnlyAccessesInaccessibleMemory();
  }
}

void lowerSubGroupLanes(Function &region, const WorkItemLayout &items) {
  const bool stepIsSubGroup = hasCollectives(region);
  for (const auto &[call, primitive] : primitivesIn(region)) {
    if (primitive != Primitive::SubGroupLane) continue;
    IRBuilder<> builder(call);
    replace(*call, stepIsSubGroup
                       ? query(builder, items.variant, Primitive::StepIndex)
                       : builder.CreateAnd(query(builder, items.variant, Primitive::LocalId, 0),
                                           items.subGroupWidth - 1));
  }
}

} // namespace weft
