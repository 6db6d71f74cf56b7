// cl_khr_integer_dot_product: dot[_acc_sat] of four bytes, and dot[_acc_sat]_4x8packed_XY_TYPE.

#include "builtins/overload.h"

using namespace llvm;

namespace weft::builtins {
namespace {

/// Four bytes, in a vector or a word.
struct Factor {
  Value *bytes;
  bool isSigned;
};

/// Shifts, since vectorised code has a word in each lane and would have to shuffle bytes.
Value *byteOf(IRBuilder<> &builder, const Factor &factor, unsigned index) {
  Value *word = builder.CreateBitCast(factor.bytes, builder.getInt32Ty());
  Value *atTop = builder.CreateShl(word, 24 - 8 * index);
  return factor.isSigned ? builder.CreateAShr(atTop, 24) : builder.CreateLShr(atTop, 24);
}

Value *emitDot(const Overload &overload, const Factor &a, const Factor &b) {
  IRBuilder<> &builder = overload.builder;
  Value *sum = builder.getInt32(0);
  if (const Intrinsic::ID instruction =
          overload.library.options().overrides.byteDotProducts[a.isSigned][b.isSigned])
    return builder.CreateIntrinsic(instruction,
                                   {builder.CreateBitCast(a.bytes, sum->getType()),
                                    builder.CreateBitCast(b.bytes, sum->getType()), sum});
  for (unsigned index = 0; index < 4; ++index) {
    Value *left = byteOf(builder, a, index);
    sum = builder.CreateAdd(sum, builder.CreateMul(left, byteOf(builder, b, index)));
  }
  return sum;
}

} // namespace

bool defineIntegerDot(const Overload &overload) {
  StringRef name = overload.signature.name;
  if (!name.consume_front("dot")) return false;
  const bool accumulates = name.consume_front("_acc_sat");
  const bool isPacked = name.consume_front("_4x8packed_");
  if (!overload.has(accumulates ? "iiii" : "iii") || !overload.signature.element) return false;

  IRBuilder<> &builder = overload.builder;
  Type *word = builder.getInt32Ty();
  Type *bytes = isPacked ? word : FixedVectorType::get(builder.getInt8Ty(), 4);
  Factor a{overload.argument(0), false}, b{overload.argument(1), false};
  if (overload.resultType() != word || a.bytes->getType() != bytes || b.bytes->getType() != bytes ||
      (accumulates && overload.argument(2)->getType() != word))
    return false;

  if (isPacked) {
    if (!is_contained({"uu_uint", "ss_int", "us_int", "su_int"}, name)) return false;
    a.isSigned = name[0] == 's';
    b.isSigned = name[1] == 's';
  } else {
    if (!name.empty()) return false;
    // A mangled name spells a type out only once.
    const bool differ = overload.function.getName().count("Dv4_") == 2;
    a.isSigned = overload.signature.element->isSigned();
    b.isSigned = a.isSigned != differ;
  }

  Value *product = emitDot(overload, a, b);
  if (!accumulates) return overload.returns(product);
  const Intrinsic::ID add = a.isSigned || b.isSigned ? Intrinsic::sadd_sat : Intrinsic::uadd_sat;
  return overload.returns(builder.CreateBinaryIntrinsic(add, product, overload.argument(2)));
}

} // namespace weft::builtins
