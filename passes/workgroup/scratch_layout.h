#pragma once

#include "weft/driver/kernel_info.h"
#include "workgroup/regions.h"

namespace weft {

/// Places a kernel's `local` and scratch variables in the scratch memory of its thread.
///
/// That memory has three areas: the local variables, the `Scope::Step` variables, and last, since
/// its size depends on the group's, the context arrays.
class ScratchLayout {
public:
  enum Area { LocalArea, StepArea, ItemArea, AreaCount };

  ScratchLayout(llvm::Module &module, const RegionGraph &graph);

  /// Of the start of the first area. It may be more than that of the memory.
  llvm::Align alignment() const { return alignment_; }
  uint64_t startOf(Area area) const;
  llvm::Value *totalBytes(llvm::IRBuilderBase &builder, llvm::Value *groupItems) const;

  /// Replaces the variables by addresses in `areas`, made at the builder's place.
  void bind(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> areas,
            llvm::Value *groupItems) const;

private:
  struct Placement {
    llvm::GlobalVariable *variable;
    Area area;
    uint64_t offset; ///< In the area of a single work-item.
  };

  std::vector<Placement> placements_;
  std::array<uint64_t, AreaCount> bytes_{};
  unsigned stepSize_ = 1;
  llvm::Align alignment_{maxAlignment};
};

} // namespace weft
