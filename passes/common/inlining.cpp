#include "common/inlining.h"

#include "common/call_graph.h"
#include "common/llvm_passes.h"
#include "common/sub_groups.h"
#include "common/synchronisation.h"
#include "common/variables.h"
#include "thresholds.h"
#include "weft/support/error.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace weft {
namespace {

using Functions = DenseSet<const Function *>;

/// Goes from the kernel outwards, so that the calls which stay are those that do the most work.
void keepRepeated(ArrayRef<Function *> order, Inlining policy, const Functions &inlineOnly,
                  Functions &kept) {
  using namespace thresholds;
  const auto sizes = countOperations(order);
  DenseMap<const Function *, uint64_t> copies = {{order.back(), 1}};
  double total = double(sizes.at(order.back()));
  if (policy == Inlining::All && total <= maxDebuggedSize) return;
  for (Function *function : reverse(order)) {
    const auto size = double(sizes.at(function));
    const double saving = size * double(std::max<uint64_t>(copies[function], 1) - 1);
    // Every built-in has the attribute, which is then no wish of the program's.
    const bool isWished = function->hasFnAttribute(Attribute::AlwaysInline) &&
                          !function->getName().starts_with("weft.");
    const bool pays = policy == Inlining::Least
                          ? size >= smallestQuickSubroutine && saving > 0
                          : size >= smallestSubroutine && saving >= subroutineSaving &&
                                total > (isWished ? 10 : 1) * longKernelSize;
    if (function != order.back() && !inlineOnly.contains(function) &&
        !function->hasFnAttribute(Attribute::NoInline) &&
        (pays || function->hasFnAttribute(noInlineMark))) {
      kept.insert(function);
      copies[function] = 1;
      // Past this, a sum has lost the digits that would be left.
      if (total < 1e15) total -= saving;
    }
    for (const Instruction &instruction : instructions(*function))
      if (const Function *callee = definedCallee(instruction)) {
        const uint64_t more = copies[function];
        copies[callee] = SaturatingAdd(copies[callee], more);
      }
  }
}

/// In a kernel that is huge even so, keeps functions that are called once, as ready-made pieces.
void keepLong(ArrayRef<Function *> order, const Functions &inlineOnly, Functions &kept) {
  DenseMap<const Function *, uint64_t> sizes;
  const auto measure = [&](const Function &function) {
    uint64_t size = 0;
    for (const Instruction &instruction : instructions(function)) {
      const Function *callee = definedCallee(instruction);
      size = SaturatingAdd<uint64_t>(size,
                                     callee && !kept.contains(callee) ? sizes.lookup(callee) : 1);
    }
    return sizes[&function] = size;
  };
  uint64_t longest = 0;
  for (const Function *function : order) longest = std::max(longest, measure(*function));
  if (longest <= thresholds::hugeKernelSize) return;
  for (const Function *function : order.drop_back())
    if (const uint64_t size = measure(*function);
        size >= thresholds::pieceSize && size <= thresholds::hugeKernelSize / 2 &&
        !inlineOnly.contains(function) && !function->hasFnAttribute(Attribute::NoInline))
      kept.insert(function);
}

/// The lanes of a sub-group can take turns at a lock only if `waiting-loops` sees the loop.
void addObservers(ArrayRef<Function *> order, Functions &inlineOnly) {
  DenseMap<const Function *, uint64_t> sizes;
  for (const Function *function : order) {
    uint64_t size = 0;
    bool observes = false;
    for (const Instruction &instruction : instructions(*function)) {
      const uint64_t inlined = sizes.lookup(definedCallee(instruction));
      observes |= inlined || observesOtherWorkItems(instruction);
      size = SaturatingAdd(size, std::max<uint64_t>(inlined, 1));
    }
    if (!observes) continue;
    inlineOnly.insert(function);
    sizes[function] = size;
    if (size > maxOperations)
      throw weft::Error(CL_OUT_OF_RESOURCES,
                        "kernel '{}' has more than {} operations once its calls are inlined",
                        order.back()->getName().str(), maxOperations);
  }
}

void dropClaims(Function &subroutine) {
  LLVMContext &context = subroutine.getContext();
  for (const auto kind :
       {Attribute::AlwaysInline, Attribute::Convergent, Attribute::Memory, Attribute::WillReturn})
    subroutine.removeFnAttr(kind);
  for (User *user : subroutine.users()) {
    auto &call = cast<CallInst>(*user);
    call.setAttributes(call.getAttributes().removeFnAttributes(context));
  }
}

/// The caller makes the copy of a struct, where `private-memory` will see it.
void passStructsByAddress(Function &subroutine) {
  for (Argument &argument : subroutine.args()) {
    Type *type = argument.getParamByValType();
    const Align alignment = argument.getParamAlign().valueOrOne();
    if (!type && !argument.hasStructRetAttr()) continue;
    for (User *user : subroutine.users()) {
      auto &call = cast<CallInst>(*user);
      call.setAttributes(
          call.getAttributes().removeParamAttributes(call.getContext(), argument.getArgNo()));
      if (!type) continue;
      AllocaInst *copy = IRBuilder<>(&call.getFunction()->front().front()).CreateAlloca(type);
      copy->setAlignment(std::max(copy->getAlign(), alignment));
      IRBuilder<>(&call).CreateMemCpy(copy, copy->getAlign(),
                                      call.getArgOperand(argument.getArgNo()), Align(1),
                                      subroutine.getDataLayout().getTypeAllocSize(type));
      call.setArgOperand(argument.getArgNo(), copy);
    }
    subroutine.setAttributes(subroutine.getAttributes().removeParamAttributes(
        subroutine.getContext(), argument.getArgNo()));
  }
}

bool isPlacedByLaunch(const Value *value) {
  const auto *variable = dyn_cast<GlobalVariable>(value);
  return variable &&
         (variable->getAddressSpace() == AddressSpace::Local || blockOffsetOf(*variable));
}

/// Turns its work-item functions, and its variables that a launch places, into parameters.
Function &passLaunchValues(Function &subroutine) {
  SmallVector<Constant *> variables;
  for (GlobalVariable &variable : subroutine.getParent()->globals())
    if (isPlacedByLaunch(&variable)) variables.push_back(&variable);
  convertUsersOfConstantsToInstructions(variables, &subroutine);
  for (const auto &[call, primitive] : primitivesIn(subroutine)) {
    if (!takesDimension(primitive)) continue;
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(answerForDimension(*call, [&, asked = primitive](unsigned dimension) {
      return callQuery(builder, asked, dimension);
    }));
    call->eraseFromParent();
  }

  // A variable, or a primitive and its dimension.
  using Need = std::pair<Value *, Value *>;
  MapVector<Need, SmallVector<Use *>> needs;
  for (Instruction &instruction : instructions(subroutine))
    for (Use &use : instruction.operands())
      if (isPlacedByLaunch(use)) {
        needs[{use, nullptr}].push_back(&use);
      } else if (calledPrimitive(*use)) {
        auto &query = cast<CallInst>(*use);
        needs[{query.getCalledFunction(), query.arg_empty() ? nullptr : query.getArgOperand(0)}]
            .push_back(&use);
      }
  const auto types = to_vector(
      map_range(needs, [](const auto &need) { return need.second.front()->get()->getType(); }));
  Function &longer = addParameters(subroutine, types, [&](CallInst &call) {
    SmallVector<Value *> arguments;
    for (const auto &[source, dimension] : make_first_range(needs))
      arguments.push_back(isa<Function>(source) ? IRBuilder<>(&call).CreateCall(
                                                      cast<Function>(source),
                                                      ArrayRef(&dimension, dimension != nullptr))
                                                : source);
    return arguments;
  });
  for (const auto &[index, uses] : enumerate(make_second_range(needs)))
    for (Use *use : uses) use->set(longer.getArg(longer.arg_size() - needs.size() + index));
  for (const auto &[query, primitive] : primitivesIn(longer)) query->eraseFromParent();
  return longer;
}

} // namespace

void inlineInto(Function &kernel, Inlining policy, ModuleAnalysisManager &analyses) {
  Module &module = *kernel.getParent();
  for (Function &function : module)
    if (!function.isDeclaration() && &function != &kernel)
      function.setLinkage(Function::InternalLinkage);
  // Callees are made small first, since each may be copied many times.
  tidyBeforeInlining(module, /*isQuick=*/policy == Inlining::Least, analyses);

  const SmallVector<Function *> order = calleesFirst(&kernel);
  Functions inlineOnly = findInlineOnly(order);
  if (any_of(order, [](Function *function) { return hasCollectives(*function); }))
    addObservers(order, inlineOnly);
  Functions kept;
  keepRepeated(order, policy, inlineOnly, kept);
  if (policy != Inlining::All) keepLong(order, inlineOnly, kept);
  for (Function *function : ArrayRef(order).drop_back()) {
    if (kept.contains(function)) {
      dropClaims(*function);
      markSubroutine(*function);
      function->addFnAttr(Attribute::NoInline);
    } else if (!function->hasFnAttribute(Attribute::NoInline)) {
      function->addFnAttr(Attribute::AlwaysInline);
    }
  }
  inlineMarked(module, analyses);

  for (Function *function : calleesFirst(&kernel)) {
    if (!isSubroutine(*function)) continue;
    // The debugger is told only of the kernel's own code.
    if (policy == Inlining::All) stripDebugInfo(*function);
    passStructsByAddress(*function);
    noteWhetherItObserves(passLaunchValues(*function));
  }
}

} // namespace weft
