#include "link/constructors.h"

#include "weft/driver/kernel_info.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

using namespace llvm;

namespace weft {
namespace {

/// The passes expect a program with source lines to have them in every kernel.
DebugLoc describe(Function &kernel, DICompileUnit &unit) {
  DIBuilder builder(*kernel.getParent(), /*AllowUnresolved=*/false, &unit);
  DISubprogram *described =
      builder.createFunction(unit.getFile(), kernel.getName(), "", unit.getFile(), 0,
                             builder.createSubroutineType(builder.getOrCreateTypeArray({})), 0,
                             DINode::FlagArtificial, DISubprogram::SPFlagDefinition);
  builder.finalizeSubprogram(described);
  kernel.setSubprogram(described);
  return DILocation::get(kernel.getContext(), 0, 0, described);
}

} // namespace

void gatherConstructors(Module &module) {
  const GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors");
  if (!list || !list->hasInitializer() || !isa<ConstantArray>(list->getInitializer())) return;
  IRBuilder<> builder(module.getContext());
  FunctionType *type = FunctionType::get(builder.getVoidTy(), false);

  std::multimap<uint64_t, Function *> byPriority;
  for (const Value *value : list->getInitializer()->operand_values()) {
    const auto *entry = cast<Constant>(value);
    const auto *priority = dyn_cast<ConstantInt>(entry->getAggregateElement(0U));
    auto *function = dyn_cast<Function>(entry->getAggregateElement(1U)->stripPointerCasts());
    if (priority && function && function->getFunctionType() == type)
      byPriority.emplace(priority->getZExtValue(), function);
  }

  Function *kernel = Function::Create(type, Function::ExternalLinkage, constructorKernel, module);
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", kernel));
  if (const auto units = module.debug_compile_units(); !units.empty())
    builder.SetCurrentDebugLocation(describe(*kernel, **units.begin()));
  for (Function *function : make_second_range(byPriority)) {
    // Clang makes each a kernel, for the application to launch.
    function->setCallingConv(CallingConv::SPIR_FUNC);
    builder.CreateCall(function)->setCallingConv(CallingConv::SPIR_FUNC);
  }
  builder.CreateRetVoid();
}

} // namespace weft
