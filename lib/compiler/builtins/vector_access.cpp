// vloadN and vstoreN, and vload[a]_half[N] and vstore[a]_half[N][_rte|_rtz|_rtp|_rtn]

#include "builtins/overload.h"
#include "builtins/rounding.h"

using namespace llvm;

namespace weft::builtins {

bool defineVectorAccess(const Overload &overload) {
  StringRef name = overload.signature.name;
  const bool isLoad = name.consume_front("vload");
  if (!isLoad && !name.consume_front("vstore")) return false;
  const bool isAligned = name.consume_front("a_half");
  const bool isHalf = isAligned || name.consume_front("_half");
  const unsigned width = consumeWidth(name);
  const Rounding rounding = consumeRounding(name).value_or(Rounding::NearestEven);
  const char *shape = isLoad ? (isHalf ? "fip" : "nip") : (isHalf ? "vfip" : "vnip");
  if (!name.empty() || !overload.has(shape)) return false;

  IRBuilder<> &builder = overload.builder;
  Type *type = isLoad ? overload.resultType() : overload.argument(0)->getType();
  if (widthOf(type) != width) return false;
  Type *stored = isHalf ? type->getWithNewType(builder.getHalfTy()) : type;
  const Align alignment(stored->getScalarSizeInBits() / 8);

  const unsigned stride = isAligned && width == 3 ? 4 : width;
  Value *offset = overload.argument(isLoad ? 0 : 1), *base = overload.argument(isLoad ? 1 : 2);
  Value *address = builder.CreateGEP(ArrayType::get(stored->getScalarType(), stride), base, offset);

  if (isLoad) {
    Value *value = builder.CreateAlignedLoad(stored, address, alignment);
    return overload.returns(isHalf ? builder.CreateFPExt(value, type) : value);
  }
  Value *value = overload.argument(0);
  if (isHalf) value = floatToFloat(builder, value, stored, rounding);
  builder.CreateAlignedStore(value, address, alignment);
  return overload.returns();
}

} // namespace weft::builtins
