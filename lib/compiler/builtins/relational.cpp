// The relational functions. They are not element-wise overloads of their scalar forms: true is 1
// in a scalar, but all ones (or, as an argument, the top bit) in a vector.

#include "builtins/overload.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace weft::builtins {
namespace {

std::optional<CmpInst::Predicate> comparisonNamed(StringRef name) {
  return StringSwitch<std::optional<CmpInst::Predicate>>(name)
      .Case("isequal", CmpInst::FCMP_OEQ)
      .Case("isnotequal", CmpInst::FCMP_UNE)
      .Case("isgreater", CmpInst::FCMP_OGT)
      .Case("isgreaterequal", CmpInst::FCMP_OGE)
      .Case("isless", CmpInst::FCMP_OLT)
      .Case("islessequal", CmpInst::FCMP_OLE)
      .Case("islessgreater", CmpInst::FCMP_ONE)
      .Case("isordered", CmpInst::FCMP_ORD)
      .Case("isunordered", CmpInst::FCMP_UNO)
      .Default(std::nullopt);
}

std::optional<FPClassTest> classNamed(StringRef name) {
  return StringSwitch<std::optional<FPClassTest>>(name)
      .Case("isfinite", fcFinite)
      .Case("isinf", fcInf)
      .Case("isnan", fcNan)
      .Case("isnormal", fcNormal)
      .Default(std::nullopt);
}

Value *bitsOf(IRBuilder<> &builder, Value *value) {
  Type *type = value->getType();
  return builder.CreateBitCast(
      value, type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits())));
}

/// The answer of a function that asks a question about its arguments, as `i1`s. Null for others.
Value *emitTest(const Overload &overload) {
  IRBuilder<> &builder = overload.builder;
  const StringRef name = overload.signature.name;
  if (auto predicate = comparisonNamed(name); predicate && overload.has("iff"))
    return builder.CreateFCmp(*predicate, overload.argument(0), overload.argument(1));
  if (auto classes = classNamed(name); classes && overload.has("if"))
    return builder.createIsFPClass(overload.argument(0), *classes);
  if (name == "signbit" && overload.has("if"))
    return builder.CreateIsNeg(bitsOf(builder, overload.argument(0)));

  if ((name == "any" || name == "all") && overload.has("ii")) {
    Value *value = overload.argument(0);
    if (!value->getType()->isVectorTy()) return builder.CreateIsNeg(value);
    Value *merged = builder.CreateExtractElement(value, uint64_t{0});
    for (unsigned index = 1; index < widthOf(value->getType()); ++index)
      merged = builder.CreateBinOp(name == "any" ? Instruction::Or : Instruction::And, merged,
                                   builder.CreateExtractElement(value, index));
    return builder.CreateIsNeg(merged);
  }
  return nullptr;
}

} // namespace

bool defineRelational(const Overload &overload) {
  IRBuilder<> &builder = overload.builder;
  Type *type = overload.resultType();
  if (Value *answer = emitTest(overload))
    return overload.returns(builder.CreateIntCast(answer, type, type->isVectorTy()));

  if (overload.signature.name == "select" && overload.has("nnni")) {
    Value *mask = overload.argument(2);
    Value *chosen = type->isVectorTy() ? builder.CreateIsNeg(mask) : builder.CreateIsNotNull(mask);
    return overload.returns(
        builder.CreateSelect(chosen, overload.argument(1), overload.argument(0)));
  }
  if (overload.signature.name == "bitselect" && overload.has("nnnn")) {
    Value *ifClear = bitsOf(builder, overload.argument(0));
    Value *ifSet = bitsOf(builder, overload.argument(1));
    Value *mask = bitsOf(builder, overload.argument(2));
    Value *flips = builder.CreateAnd(builder.CreateXor(ifClear, ifSet), mask);
    return overload.returns(builder.CreateBitCast(builder.CreateXor(ifClear, flips), type));
  }
  return false;
}

} // namespace weft::builtins
