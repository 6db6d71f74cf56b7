#include "cpu/passes.h"

#include "common/generic_pointers.h"
#include "common/primitives.h"

using namespace llvm;

namespace weft {
namespace {

Value *isInSpace(IRBuilderBase &builder, Value *pointer, unsigned space) {
  const bool inLocal = space == AddressSpace::Local;
  Value *start = callQuery(builder, inLocal ? Primitive::LocalStart : Primitive::PrivateStart);
  Value *end = callQuery(builder, inLocal ? Primitive::PrivateStart : Primitive::PrivateEnd);
  Value *offset = builder.CreateSub(builder.CreatePtrToInt(pointer, start->getType()), start);
  return builder.CreateICmpULT(offset, builder.CreateSub(end, start));
}

} // namespace

void lowerGenericPointers(Function &kernel) { answerSpaceQueries(*kernel.getParent(), isInSpace); }

} // namespace weft
