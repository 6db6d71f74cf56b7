#include "ptx/passes.h"

#include "common/kernel_metadata.h"
#include "common/primitives.h"
#include "weft/abi/ptx.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::ptx {
namespace {

/// Declares a static array, or with no size the dynamic one.
GlobalVariable &declareShared(Module &module, StringRef name, uint64_t bytes) {
  Type *type = ArrayType::get(Type::getInt8Ty(module.getContext()), bytes);
  auto *array = new GlobalVariable(
      module, type, false, bytes ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage,
      bytes ? UndefValue::get(type) : nullptr, name, nullptr, GlobalValue::NotThreadLocal,
      AddressSpace::Local);
  array->setAlignment(Align(maxAlignment));
  return *array;
}

uint64_t bytesOf(const GlobalVariable &variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

} // namespace

GlobalVariable &dynamicSharedMemory(Module &module) {
  constexpr StringLiteral name = "shared.dynamic";
  GlobalVariable *known = module.getGlobalVariable(name);
  return known ? *known : declareShared(module, name, 0);
}

void placeLocalVariables(Function &kernel, const KernelInfo &info) {
  Module &module = *kernel.getParent();
  const std::vector<GlobalVariable *> variables = localVariables(kernel);
  Align alignment(maxAlignment);
  for (const GlobalVariable *variable : variables)
    alignment = std::max(alignment, variable->getAlign().valueOrOne());

  const bool isDynamic = localArgumentsStart(info) != 0;
  const uint64_t mostPadding = variables.size() * alignment.value();
  if (variables.empty() || (!isDynamic && info.localBytes + mostPadding <= maxStaticSharedBytes))
    return;
  GlobalVariable &block = isDynamic ? dynamicSharedMemory(module)
                                    : declareShared(module, "shared.static", info.localBytes);
  block.setAlignment(alignment);

  IRBuilder<> builder(module.getContext());
  uint64_t offset = 0;
  for (GlobalVariable *variable : variables) {
    offset = alignTo(offset, variable->getAlign().valueOrOne());
    variable->replaceAllUsesWith(
        builder.CreateInBoundsPtrAdd(&block, builder.getInt64(nullGap(info) + offset)));
    offset += bytesOf(*variable);
    variable->eraseFromParent();
  }
}

} // namespace weft::ptx
