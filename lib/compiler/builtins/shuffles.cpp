// shuffle and shuffle2. With a constant mask, the optimiser folds either to one shufflevector.

#include "overload.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace weft::builtins {

bool defineShuffle(const Overload &overload) {
  const bool hasTwoSources = overload.signature.name == "shuffle2" && overload.has("nnni");
  if (!hasTwoSources && !(overload.signature.name == "shuffle" && overload.has("nni")))
    return false;
  if (!all_of(overload.function.getFunctionType()->subtypes(), IsaPred<FixedVectorType>))
    return false;

  IRBuilder<> &builder = overload.builder;
  Value *source = overload.argument(0);
  if (hasTwoSources)
    source = builder.CreateShuffleVector(
        source, overload.argument(1), createSequentialMask(0, 2 * widthOf(source->getType()), 0));
  Value *mask =
      builder.CreateAnd(overload.argument(hasTwoSources ? 2 : 1), widthOf(source->getType()) - 1);

  Value *result = PoisonValue::get(overload.resultType());
  for (unsigned index = 0; index < widthOf(mask->getType()); ++index) {
    Value *element =
        builder.CreateExtractElement(source, builder.CreateExtractElement(mask, index));
    result = builder.CreateInsertElement(result, element, index);
  }
  return overload.returns(result);
}

} // namespace weft::builtins
