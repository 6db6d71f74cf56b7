#include "cpu/passes.h"

#include "analysis/array_uses.h"
#include "common/llvm_passes.h"
#include "thresholds.h"
#include "vectoriser/plan/cost_model.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft {
namespace {

/// The elements of `slot` if it is an array of what `access` reaches, or else 0.
uint64_t elementCount(const AllocaInst &slot, const Instruction &access) {
  const DataLayout &layout = slot.getDataLayout();
  Type *type = getLoadStoreType(&access);
  const uint64_t size = layout.getTypeStoreSize(type);
  const bool isPlain = !access.isVolatile() && !access.isAtomic() && !type->isVectorTy();
  return isPlain ? *slot.getAllocationSize(layout) / size : 0;
}

void sweep(Instruction &access, AllocaInst &slot, Value *wideOffset) {
  IRBuilder<> builder(&access);
  Value *offset = builder.CreateTrunc(wideOffset, builder.getInt32Ty());
  Type *type = getLoadStoreType(&access);
  const Align size(slot.getDataLayout().getTypeStoreSize(type));
  auto *store = dyn_cast<StoreInst>(&access);

  Value *loaded = nullptr;
  for (uint64_t i = 0, count = elementCount(slot, access); i < count; ++i) {
    Value *address = builder.CreatePtrAdd(&slot, builder.getInt64(i * size.value()));
    Value *element = builder.CreateAlignedLoad(type, address, size);
    Value *isIt = builder.CreateICmpEQ(offset, builder.getInt32(i * size.value()));
    if (store)
      builder.CreateAlignedStore(builder.CreateSelect(isIt, store->getValueOperand(), element),
                                 address, size);
    else
      loaded = loaded ? builder.CreateSelect(isIt, element, loaded) : element;
  }
  if (loaded) access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

/// The loads and stores of short arrays, each with its array.
SmallVector<std::pair<AllocaInst *, Instruction *>>
findAccesses(Function &kernel, FunctionAnalysisManager &analyses) {
  const VectorUnit unit(analyses.getResult<TargetIRAnalysis>(kernel));
  SmallVector<std::pair<AllocaInst *, Instruction *>> found;
  for (Instruction &instruction : kernel.getEntryBlock()) {
    auto *slot = dyn_cast<AllocaInst>(&instruction);
    if (!slot) continue;
    const ArrayUses uses(*slot);
    for (Instruction *access : uses.accesses)
      if (const uint64_t count = uses.allVisible ? elementCount(*slot, *access) : 0;
          count && double(count) <= thresholds::selectedElementsPerLane * unit.lanes() &&
          uses.alignmentOf(*access) >=
              kernel.getDataLayout().getTypeStoreSize(getLoadStoreType(access)))
        found.emplace_back(slot, access);
  }
  return found;
}

} // namespace

bool hasShortArrays(Function &kernel, FunctionAnalysisManager &analyses) {
  return !findAccesses(kernel, analyses).empty();
}

void selectFromShortArrays(Function &kernel, FunctionAnalysisManager &analyses) {
  // Every work-item has its own address, so it is the offset that can be uniform.
  const auto accesses = findAccesses(kernel, analyses);
  ArrayOffsets emitter;
  SmallVector<WeakTrackingVH> offsets;
  for (const auto &[slot, access] : accesses)
    offsets.emplace_back(emitter.of(getLoadStorePointerOperand(access)));
  analyses.invalidate(kernel, PreservedAnalyses::allInSet<CFGAnalyses>());
  const ShapeInfo &shapes = groupShapes(kernel, analyses);
  const auto varies =
      to_vector(map_range(offsets, [&](Value *offset) { return !shapes[offset].isUniform(); }));
  for (const auto &[place, offset, needsSweep] : zip_equal(accesses, offsets, varies))
    if (needsSweep) sweep(*place.second, *place.first, offset);
  analyses.invalidate(kernel, PreservedAnalyses::allInSet<CFGAnalyses>());
  arrayPromotion().run(kernel, analyses);
}

} // namespace weft
