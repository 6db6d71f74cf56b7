#include "workgroup/scratch_layout.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace weft {

ScratchLayout::ScratchLayout(Module &module, const RegionGraph &graph) {
  for (const Region &region : graph.regions)
    stepSize_ = std::max(stepSize_, region.main.step.size());

  for (GlobalVariable &variable : module.globals()) {
    const auto scope = scopeOf(variable);
    const bool isLocal = variable.getAddressSpace() == AddressSpace::Local;
    variable.removeDeadConstantUsers();
    if (variable.use_empty() || (!isLocal && scope != Scope::Step && scope != Scope::WorkItem))
      continue;

    const Area area = isLocal ? LocalArea : scope == Scope::Step ? StepArea : ItemArea;
    const uint64_t size = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    // A vector that straddles two cache lines is slow, so every array starts at one.
    const Align line(isLocal ? (size >= 64 ? 64 : 1) : 4);
    const uint64_t offset = alignTo(bytes_[area], std::max(variable.getAlign().valueOrOne(), line));
    placements_.push_back({&variable, area, offset});
    bytes_[area] = offset + size;
    alignment_ = std::max(alignment_, variable.getAlign().valueOrOne());
  }
}

uint64_t ScratchLayout::startOf(Area area) const {
  if (area == LocalArea) return 0;
  const uint64_t locals = alignTo(bytes_[LocalArea], alignment_);
  return area == StepArea ? locals : locals + alignTo(bytes_[StepArea] * stepSize_, alignment_);
}

Value *ScratchLayout::totalBytes(IRBuilderBase &builder, Value *groupItems) const {
  return builder.CreateAdd(
      builder.CreateMul(itemCapacity(builder, groupItems), builder.getInt64(bytes_[ItemArea])),
      builder.getInt64(startOf(ItemArea)));
}

void ScratchLayout::bind(IRBuilderBase &builder, ArrayRef<Value *> areas, Value *groupItems) const {
  Value *const copies[AreaCount] = {builder.getInt64(1), builder.getInt64(stepSize_),
                                    itemCapacity(builder, groupItems)};
  for (const auto &[variable, area, offset] : placements_) {
    Value *address = builder.CreateInBoundsPtrAdd(
        areas[area], builder.CreateMul(copies[area], builder.getInt64(offset)),
        variable->getName());
    convertUsersOfConstantsToInstructions({variable});
    variable->replaceAllUsesWith(address);
    variable->eraseFromParent();
  }
}

} // namespace weft
