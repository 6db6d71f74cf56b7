#include "ptx/passes.h"

#include "common/primitives.h"

#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace weft::ptx {
namespace {

/// ptxas keeps a kernel's parameters and its own constants in other banks.
constexpr uint64_t bankBytes = 64 * 1024;

bool isOnlyReadUniformly(const Value &pointer, const UniformityInfo &uniformity,
                         const Function &kernel) {
  return all_of(pointer.uses(), [&](const Use &use) {
    const User *user = use.getUser();
    if (const auto *instruction = dyn_cast<Instruction>(user);
        instruction && (instruction->getFunction() != &kernel || uniformity.isDivergentUse(use)))
      return false;
    if (const auto *load = dyn_cast<LoadInst>(user)) return load->isSimple();
    return isa<GEPOperator>(user) && isOnlyReadUniformly(*user, uniformity, kernel);
  });
}

/// Gives the addresses that are computed from `pointer` its new type.
void retype(Value &pointer) {
  for (User *user : pointer.users())
    if (isa<GetElementPtrInst>(user)) {
      user->mutateType(pointer.getType());
      retype(*user);
    }
}

} // namespace

PreservedAnalyses useConstantBank(Function &kernel, FunctionAnalysisManager &analyses) {
  Module &module = *kernel.getParent();
  SmallVector<GlobalVariable *> tables;
  uint64_t used = 0;
  for (GlobalVariable &table : module.globals()) {
    if (!table.isConstant() || !table.hasInitializer() || table.use_empty() ||
        table.getAddressSpace() != AddressSpace::Global)
      continue;
    table.removeDeadConstantUsers();
    const uint64_t bytes = module.getDataLayout().getTypeAllocSize(table.getValueType()) +
                           module.getDataLayout().getPreferredAlign(&table).value();
    if (used + bytes > bankBytes || table.getInitializer()->needsRelocation() ||
        !isOnlyReadUniformly(table, analyses.getResult<UniformityInfoAnalysis>(kernel), kernel))
      continue;
    used += bytes;
    tables.push_back(&table);
  }

  for (GlobalVariable *table : tables) {
    convertUsersOfConstantsToInstructions(table);
    auto *moved = new GlobalVariable(module, table->getValueType(), true, table->getLinkage(),
                                     table->getInitializer(), "", table,
                                     GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_CONST);
    moved->setAlignment(table->getAlign());
    moved->takeName(table);
    for (Use &use : make_early_inc_range(table->uses())) use.set(moved);
    retype(*moved);
    table->eraseFromParent();
  }
  return PreservedAnalyses::none();
}

} // namespace weft::ptx
