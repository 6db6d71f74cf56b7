#include "checks/check_builder.h"

#include "workgroup/scratch.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft {
namespace {

Constant *defineConstant(Module &module, Constant *value) {
  return new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value,
                            "weft.check");
}

} // namespace

CheckBuilder::CheckBuilder(Function &kernel, bool inLockStep)
    : IRBuilder(kernel.getContext()), state(kernel.getArg(kernel.arg_size() - 1)),
      module_(*kernel.getParent()), inLockStep_(inLockStep) {
  // The variables, and then the values that all tests need, get a block of their own.
  BasicBlock &start = kernel.getEntryBlock();
  for (Instruction &instruction : make_early_inc_range(drop_begin(start)))
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(start.begin());
  start.splitBasicBlock(start.getFirstNonPHIOrDbgOrAlloca());
  entry_ = start.getTerminator();
  atEntry();

  item = getInt64(0);
  for (const unsigned dimension : {2, 1, 0}) {
    const auto ask = [&](Primitive primitive) { return query(*this, {}, primitive, dimension); };
    Value *before = CreateMul(item, ask(Primitive::GlobalSize)), *id = ask(Primitive::GlobalId);
    item = CreateAdd(before, CreateSub(id, ask(Primitive::GlobalOffset)));
  }
  for (const uint64_t action : seq(uint64_t(checked::Action::Barrier)))
    siteOf(checked::Action(action), nullptr);
}

Value *CheckBuilder::read(Type *type, Value *record, size_t offset) {
  return CreateLoad(type, CreateInBoundsPtrAdd(record, getInt64(offset)));
}

void CheckBuilder::mark(StringRef symbol, ArrayRef<Value *> arguments) {
  auto *marker = cast<Function>(
      module_.getOrInsertFunction(symbol, FunctionType::get(getVoidTy(), true)).getCallee());
  // As it may not return, nothing that could fault is moved before it.
  marker->setDoesNotThrow();
  marker->setMemoryEffects(symbol == failSymbol ? MemoryEffects::inaccessibleMemOnly()
                                                : MemoryEffects::inaccessibleOrArgMemOnly());
  CreateCall(marker, arguments);
}

void CheckBuilder::markIf(StringRef symbol, Value *condition, size_t hook,
                          ArrayRef<Value *> arguments) {
  if (condition == getFalse()) return;
  SmallVector<Value *, 9> all{condition, getInt64(hook), state};
  append_range(all, arguments);
  if (!inLockStep_ || condition == getTrue()) return mark(symbol, all);

  // Calls are scalarised, whereas a branch tests all lanes at once.
  Instruction *next = &*GetInsertPoint();
  SetInsertPoint(SplitBlockAndInsertIfThen(CreateFreeze(condition), next, false,
                                           MDBuilder(Context).createUnlikelyBranchWeights()));
  all.front() = getTrue();
  mark(symbol, all);
  SetInsertPoint(next);
}

void CheckBuilder::callIf(Value *condition, size_t hook, ArrayRef<Value *> arguments) {
  markIf(callSymbol, condition, hook, arguments);
}

void CheckBuilder::failIf(Value *condition, size_t hook, ArrayRef<Value *> arguments) {
  markIf(failSymbol, condition, hook, arguments);
}

void CheckBuilder::touch(Value *newMark, Value *address, uint64_t cellBytes, checked::Action action,
                         bool isLocal) {
  mark(touchSymbol, {state, newMark, item, address, getInt64(cellBytes), getInt64(uint64_t(action)),
                     getInt1(isLocal)});
}

Constant *CheckBuilder::text(StringRef contents) {
  Constant *&known = texts_[contents];
  if (!known) known = defineConstant(module_, ConstantDataArray::getString(Context, contents));
  return known;
}

uint64_t CheckBuilder::addSite(checked::Action action, const DILocation *location) {
  sites_.push_back(ConstantStruct::getAnon(
      {getInt64(uint64_t(action)), text(placeOf(location)), text(quoter_.quote(location))}));
  static_assert(sizeof(checked::Site) == 3 * sizeof(uint64_t));
  return sites_.size() - 1;
}

uint64_t CheckBuilder::siteOf(checked::Action action, const DILocation *location) {
  if (sites_.size() > checked::Mark::siteMask) location = nullptr;
  const auto [entry, isNew] = siteNumbers_.try_emplace({uint64_t(action), location}, sites_.size());
  if (isNew) addSite(action, location);
  return entry->second;
}

uint64_t CheckBuilder::addObject(const Twine &name, uint64_t bytes, uint64_t slot,
                                 bool isConstant) {
  objects_.push_back(ConstantStruct::getAnon(
      {text(name.str()), getInt64(bytes), getInt64(slot), getInt64(isConstant)}));
  static_assert(sizeof(checked::Object) == 4 * sizeof(uint64_t));
  return objects_.size() - 1;
}

void CheckBuilder::defineTables(uint64_t cellBytes, uint64_t subGroupWidth) {
  const auto array = [&](ArrayRef<Constant *> rows) {
    return defineConstant(
        module_, ConstantArray::get(ArrayType::get(rows.front()->getType(), rows.size()), rows));
  };
  Constant *tables = ConstantStruct::getAnon(
      {array(sites_), array(objects_), getInt64(cellBytes), getInt64(subGroupWidth)});
  static_assert(sizeof(checked::Tables) == 4 * sizeof(uint64_t));
  if (GlobalValue *namesake = module_.getNamedValue(checked::tablesSymbol))
    namesake->setName(namesake->getName() + ".user");
  module_.insertGlobalVariable(new GlobalVariable(
      tables->getType(), true, GlobalValue::ExternalLinkage, tables, checked::tablesSymbol));
}

} // namespace weft
