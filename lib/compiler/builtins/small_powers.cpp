#include "small_powers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::builtins {
namespace {

constexpr unsigned largestExponent = 8;

std::optional<unsigned> smallExponent(Value *value) {
  for (unsigned exponent = 1; exponent <= largestExponent; ++exponent)
    if (match(value, m_SpecificFP(exponent)) || match(value, m_SpecificInt(exponent)))
      return exponent;
  return std::nullopt;
}

Value *raise(IRBuilder<> &builder, Value *base, unsigned exponent) {
  if (exponent == 1) return base;
  Value *root = raise(builder, base, exponent / 2);
  Value *square = builder.CreateFMul(root, root);
  return exponent % 2 ? builder.CreateFMul(square, base) : square;
}

} // namespace

void expandSmallPowers(Function &function, const Signature &signature) {
  if (signature.name != "pow" && signature.name != "pown") return;
  Type *type = function.getReturnType();
  if (function.arg_size() != 2 || !type->isFPOrFPVectorTy() ||
      function.getArg(0)->getType() != type)
    return;

  for (User *user : make_early_inc_range(function.users())) {
    auto *call = dyn_cast<CallInst>(user);
    if (!call || call->getCalledFunction() != &function) continue;
    const auto exponent = smallExponent(call->getArgOperand(1));
    if (!exponent) continue;
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(raise(builder, call->getArgOperand(0), *exponent));
    call->eraseFromParent();
  }
}

} // namespace weft::builtins
