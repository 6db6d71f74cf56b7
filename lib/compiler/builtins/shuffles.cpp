// shuffle and shuffle2. Each bit of the mask halves the elements that are still candidates, so a
// shuffle is only selects, which vectorise across work-items and which a constant mask folds away.

#include "builtins/overload.h"

using namespace llvm;

namespace weft::builtins {

bool defineShuffle(const Overload &overload) {
  const bool hasTwoSources = overload.signature.name == "shuffle2" && overload.has("nnni");
  if (!hasTwoSources && !(overload.signature.name == "shuffle" && overload.has("nni")))
    return false;
  if (!all_of(overload.function.getFunctionType()->subtypes(), IsaPred<FixedVectorType>))
    return false;

  IRBuilder<> &builder = overload.builder;
  Value *mask = overload.argument(hasTwoSources ? 2 : 1);
  Type *type = overload.resultType();
  if (widthOf(mask->getType()) != widthOf(type)) return false;

  SmallVector<Value *> candidates;
  for (unsigned source = 0; source <= hasTwoSources; ++source)
    for (unsigned index = 0; index < widthOf(overload.argument(source)->getType()); ++index) {
      const SmallVector<int> everywhere(widthOf(type), static_cast<int>(index));
      candidates.push_back(builder.CreateShuffleVector(overload.argument(source), everywhere));
    }
  if (!isPowerOf2_64(candidates.size()) ||
      any_of(candidates, [&](Value *candidate) { return candidate->getType() != type; }))
    return false;

  for (unsigned bit = 1; candidates.size() > 1; bit *= 2) {
    Value *isSet = builder.CreateIsNotNull(builder.CreateAnd(mask, bit));
    for (size_t pair = 0; pair < candidates.size() / 2; ++pair)
      candidates[pair] =
          builder.CreateSelect(isSet, candidates[2 * pair + 1], candidates[2 * pair]);
    candidates.truncate(candidates.size() / 2);
  }
  return overload.returns(candidates.front());
}

} // namespace weft::builtins
