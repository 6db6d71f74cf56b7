#include "builtins/link_builtins.h"

#include "builtins/overload.h"
#include "builtins/rewrites.h"
#include "common/image_functions.h"
#include "common/lower_printf.h"
#include "common/primitives.h"

#include <llvm/IR/Verifier.h>

#include <array>

using namespace llvm;

namespace weft {
namespace {

using namespace builtins;

/// Those that need no library come first, so that many programs never open it.
constexpr std::array families{
    defineConversion, defineVectorAccess, defineRelational, defineShuffle,    defineBitField,
    defineIntegerDot, defineAtomic,       defineGroupCopy,  defineCollective, defineSubGroupBlock};

/// Sends the calls of `function` to the library, if that has this very overload.
bool redirectToLibrary(Function &function, const Signature &signature, Library &library) {
  Function *found = library.find(signature, function.arg_size());
  if (!found || found->getFunctionType() != function.getFunctionType()) return false;
  function.replaceAllUsesWith(library.import(*found));
  return true;
}

} // namespace

bool builtins::defineBuiltin(Function &function, const Signature &signature, Library &library) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  const Overload overload{signature, function, builder, library};
  bool defined = any_of(families, [&](auto family) { return family(overload); });
  if (!defined && redirectToLibrary(function, signature, library)) {
    function.eraseFromParent();
    return true;
  }
  defined = defined || defineElementwise(overload) || defineThroughFloat(overload);

  // A body is invalid if the program made up an overload whose types do not go together.
  function.clearMetadata();
  if (defined && !verifyFunction(function))
    function.setLinkage(GlobalValue::InternalLinkage);
  else
    function.deleteBody();
  return !function.isDeclaration();
}

void linkBuiltins(Module &module, const BuiltinOptions &options) {
  lowerPrintf(module);
  defineAddressSpaceFunctions(module);
  dropEvents(module);
  avoidCLibrary(module, options.overrides.hasFma);
  lowerWideNumbers(module);

  SmallVector<Function *> declarations;
  for (Function &function : module)
    if (function.isDeclaration() && !asPrimitive(function) && !isImageBuiltin(function))
      declarations.push_back(&function);

  Library library(module, options);
  for (Function *function : declarations) {
    const auto signature = Signature::parse(function->getName());
    if (!signature) continue;
    expandSmallPowers(*function, *signature);
    pairSinesWithCosines(*function, *signature, library);
    if (function->use_empty())
      function->eraseFromParent();
    else
      defineBuiltin(*function, *signature, library);
  }
  std::move(library).link();
}

} // namespace weft
