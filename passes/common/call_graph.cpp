#include "common/call_graph.h"

#include "common/image_functions.h"
#include "common/sub_groups.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral subroutineMark = "weft-subroutine";

/// Clang passes structs by address, but SPIR-V may pass them whole, which no vector holds.
/// Images, samplers and events have no form in machine code.
bool isHardToPass(const Type *type) { return type->isAggregateType() || type->isTargetExtTy(); }

bool needsKernel(const Instruction &instruction) {
  if (isImageOrSampler(instruction.getType())) return true;
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call) return false;
  const auto primitive = calledPrimitive(*call);
  if (const Function *callee = call->getCalledFunction();
      callee && callee->isDeclaration() && ImageFunction::named(callee->getName()))
    return true;
  if (!primitive)
    return call->isInlineAsm() || any_of(call->args(), [](const Value *value) {
             return isImageOrSampler(value->getType());
           });
  return concernsSubGroups(*primitive) ||
         is_contained({Primitive::Barrier, Primitive::PrintfBuffer, Primitive::AddressSpaceOf},
                      *primitive);
}

} // namespace

Function *definedCallee(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

SmallVector<Function *> calleesFirst(ArrayRef<Function *> roots) {
  SmallVector<Function *> order;
  DenseSet<const Function *> seen;
  SmallVector<std::pair<Function *, inst_iterator>> path;
  const auto enter = [&](Function *function) {
    if (function && !function->isDeclaration() && seen.insert(function).second)
      path.emplace_back(function, inst_begin(function));
  };
  for (Function *root : roots)
    for (enter(root); !path.empty();) {
      if (auto &[function, next] = path.back(); next == inst_end(function))
        order.push_back(path.pop_back_val().first);
      else
        enter(definedCallee(*next++));
    }
  return order;
}

bool isOperation(const Instruction &instruction) {
  return !isa<AllocaInst>(instruction) && !instruction.isLifetimeStartOrEnd() &&
         !isa_and_nonnull<AllocaInst>(getLoadStorePointerOperand(&instruction));
}

DenseMap<const Function *, uint64_t>
countOperations(ArrayRef<Function *> functions, function_ref<bool(const Instruction &)> isCounted) {
  DenseMap<const Function *, uint64_t> counts;
  for (const Function *function : functions) {
    uint64_t count = 0;
    for (const Instruction &instruction : instructions(*function)) {
      const Function *callee = definedCallee(instruction);
      count = SaturatingAdd<uint64_t>(count, callee && !callee->hasFnAttribute(Attribute::NoInline)
                                                 ? counts.lookup(callee)
                                                 : isCounted(instruction));
    }
    counts[function] = count;
  }
  return counts;
}

DenseSet<const Function *> findInlineOnly(ArrayRef<Function *> functions) {
  DenseSet<const Function *> found;
  for (const Function *function : functions)
    if (function->isVarArg() || any_of(function->getFunctionType()->subtypes(), isHardToPass) ||
        any_of(instructions(*function), [&](const Instruction &instruction) {
          return needsKernel(instruction) || found.contains(definedCallee(instruction));
        }))
      found.insert(function);
  return found;
}

bool isSubroutine(const Function &function) { return function.hasFnAttribute(subroutineMark); }

void markSubroutine(Function &function) { function.addFnAttr(subroutineMark); }

Function *calledSubroutine(const Instruction &instruction) {
  Function *callee = definedCallee(instruction);
  return callee && isSubroutine(*callee) ? callee : nullptr;
}

Function &addParameters(Function &function, ArrayRef<Type *> types,
                        function_ref<SmallVector<Value *>(CallInst &)> argumentsAt) {
  SmallVector<Type *> all(function.getFunctionType()->params());
  append_range(all, types);
  Function &longer = *Function::Create(FunctionType::get(function.getReturnType(), all, false),
                                       function.getLinkage(), "", function.getParent());
  longer.copyAttributesFrom(&function);
  longer.copyMetadata(&function, 0);
  longer.takeName(&function);
  longer.splice(longer.end(), &function);
  for (const auto &[from, to] : zip(function.args(), longer.args())) {
    to.takeName(&from);
    from.replaceAllUsesWith(&to);
  }
  for (User *user : to_vector(function.users())) {
    auto &call = cast<CallInst>(*user);
    SmallVector<Value *> arguments(call.args());
    arguments.append(argumentsAt(call));
    CallInst *replacement = IRBuilder<>(&call).CreateCall(&longer, arguments);
    replacement->setAttributes(call.getAttributes());
    replacement->takeName(&call);
    call.replaceAllUsesWith(replacement);
    call.eraseFromParent();
  }
  function.eraseFromParent();
  return longer;
}

} // namespace weft
