#include "builtins/rewrites.h"

#include "common/primitives.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::builtins {
namespace {

/// Clang calls the three casts under these names, whatever they point to.
constexpr std::pair<StringRef, unsigned> casts[] = {{"__to_global", AddressSpace::Global},
                                                    {"__to_local", AddressSpace::Local},
                                                    {"__to_private", AddressSpace::Private}};
constexpr StringRef fenceQueries[] = {"_Z9get_fencePU3AS4v", "_Z9get_fencePU3AS4Kv"};
constexpr unsigned localFence = 1, globalFence = 2; // CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE

/// Defines `name`, if it is declared as a function from a generic pointer to `result`.
void define(Module &module, StringRef name, Type *result,
            function_ref<Value *(IRBuilder<> &, Value *pointer, Value *space)> body) {
  Function *function = module.getFunction(name);
  Type *generic = PointerType::get(module.getContext(), AddressSpace::Generic);
  if (!function || !function->isDeclaration() ||
      function->getFunctionType() != FunctionType::get(result, generic, false))
    return;

  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", function));
  FunctionCallee query = module.getOrInsertFunction(symbolOf(Primitive::AddressSpaceOf),
                                                    builder.getInt32Ty(), generic);
  makePure(*cast<Function>(query.getCallee()));
  Value *pointer = function->getArg(0);
  builder.CreateRet(body(builder, pointer, builder.CreateCall(query, pointer)));
  function->setLinkage(GlobalValue::InternalLinkage);
}

} // namespace

void defineAddressSpaceFunctions(Module &module) {
  for (const auto &cast : casts) {
    PointerType *named = PointerType::get(module.getContext(), cast.second);
    define(module, cast.first, named, [&](IRBuilder<> &builder, Value *pointer, Value *space) {
      Value *isThere = builder.CreateICmpEQ(space, builder.getInt32(cast.second));
      return builder.CreateSelect(isThere, builder.CreateAddrSpaceCast(pointer, named),
                                  ConstantPointerNull::get(named));
    });
  }
  for (const StringRef name : fenceQueries)
    define(module, name, Type::getInt32Ty(module.getContext()),
           [](IRBuilder<> &builder, Value *, Value *space) {
             Value *isLocal = builder.CreateICmpEQ(space, builder.getInt32(AddressSpace::Local));
             return builder.CreateSelect(isLocal, builder.getInt32(localFence),
                                         builder.getInt32(globalFence));
           });
}

} // namespace weft::builtins
