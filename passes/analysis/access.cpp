#include "analysis/access.h"

#include "common/call_graph.h"
#include "common/primitives.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft {
namespace {

/// Threads other than the group's own never see local or private memory.
bool mustBeScalarised(Instruction &access) {
  const unsigned space = getLoadStoreAddressSpace(&access);
  const bool ownMemory = space == AddressSpace::Local || space == AddressSpace::Private;
  return access.isAtomic() || (access.isVolatile() && !ownMemory);
}

} // namespace

Value *findSmallObject(Value *pointer, const Variant &variant) {
  SmallVector<const Value *, 2> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/32);
  if (objects.size() != 1 || !isa<Argument, GlobalVariable>(objects.front()) ||
      objects.front()->getType() != pointer->getType())
    return nullptr;
  // A subroutine may be given any address.
  if (const auto *argument = dyn_cast<Argument>(objects.front());
      argument && isSubroutine(*argument->getParent()))
    return nullptr;
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  const bool isBuffer = isa<Argument>(objects.front()) &&
                        (space == AddressSpace::Global || space == AddressSpace::Constant);
  return !isBuffer || variant.smallBuffers ? const_cast<Value *>(objects.front()) : nullptr;
}

Access classifyAccess(Instruction &loadOrStore, const ShapeInfo &shapes) {
  const DataLayout &layout = loadOrStore.getDataLayout();
  Type *type = getLoadStoreType(&loadOrStore);
  Value *pointer = getLoadStorePointerOperand(&loadOrStore);
  const Shape shape = shapes[pointer];
  if (mustBeScalarised(loadOrStore)) return {Access::Scalarised};
  if (shape.isUniformInRow())
    return {loadOrStore.isVolatile() ? Access::Scalarised : Access::Uniform};

  Type *element = type->getScalarType();
  const uint64_t elementBits = element->isAggregateType() ? 0 : layout.getTypeSizeInBits(element);
  if (elementBits < 8 || !isPowerOf2_64(elementBits)) return {Access::Scalarised};

  Access access{.stride = shape.stride, .smallObject = findSmallObject(pointer, shapes.variant())};
  const int64_t size = layout.getTypeStoreSize(type), elementSize = elementBits / 8;
  if (!shape.strided) return access;
  if (!shape.isExact() && (shape.bits < 32 || !access.smallObject || !isInt<24>(shape.stride))) {
    if (shape.stride == size) access.guess = Access::Consecutive;
    if (shape.stride == 0 && isa<LoadInst>(loadOrStore)) access.guess = Access::Uniform;
    return access;
  }

  const bool nearby = shape.stride > size && shape.stride <= 4 * elementSize &&
                      shape.stride % elementSize == 0 && isa<LoadInst>(loadOrStore);
  access.pattern = shape.stride == size                       ? Access::Consecutive
                   : shape.stride == -size && type == element ? Access::Reversed
                   : nearby                                   ? Access::Interleaved
                                                              : Access::Strided;
  return access;
}

} // namespace weft
