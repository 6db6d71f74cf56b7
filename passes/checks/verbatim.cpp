#include "checks/verbatim.h"

#include "common/call_graph.h"
#include "weft/support/error.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral nameMark = "weft.name";
/// How deeply structs may point to structs before their pointers count as stored ones.
constexpr unsigned maxNesting = 6;

void setSourceName(AllocaInst &variable, StringRef name) {
  LLVMContext &context = variable.getContext();
  variable.setMetadata(nameMark,
                       MDNode::get(context, MDString::get(context, name.split('.').first)));
}

/// The inliner would make these copies too, but without their names.
void copyStructArguments(Function &function) {
  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  for (Argument &argument : function.args()) {
    if (!argument.hasByValAttr()) continue;
    AllocaInst *copy = builder.CreateAlloca(argument.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    setSourceName(*copy, argument.getName());
    argument.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                         *copy->getAllocationSize(function.getDataLayout()));
    argument.removeAttr(Attribute::ByVal);
    for (User *call : function.users())
      cast<CallBase>(call)->removeParamAttr(argument.getArgNo(), Attribute::ByVal);
  }
}

void inlineCalls(Function &function) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function)) {
    if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && variable->hasName())
      setSourceName(*variable, variable->getName());
    // An address outside its object must be a number, not poison.
    if (auto *element = dyn_cast<GetElementPtrInst>(&instruction))
      element->setNoWrapFlags(GEPNoWrapFlags::none());
    auto *call = dyn_cast<CallInst>(&instruction);
    if (const Function *callee = call ? call->getCalledFunction() : nullptr;
        callee && !callee->isDeclaration() && !callee->hasFnAttribute(Attribute::NoInline))
      calls.push_back(call);
  }
  // From the end, so that each instruction of a long block is moved only once.
  for (CallInst *call : reverse(calls)) {
    InlineFunctionInfo unused;
    InlineFunction(*call, unused);
  }
}

/// Whether each use of `pointer`, at `offset` in a variable of `size` bytes, is an aligned access
/// within it.
bool staysInside(const Value &pointer, uint64_t offset, uint64_t size, const DataLayout &layout) {
  const auto fits = [&](uint64_t bytes) { return offset <= size && bytes <= size - offset; };
  return all_of(pointer.uses(), [&](const Use &use) {
    const auto *user = cast<Instruction>(use.getUser());
    if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1))
      return fits(layout.getTypeStoreSize(getLoadStoreType(user))) &&
             isAligned(getLoadStoreAlignment(user), offset);
    if (const auto *block = dyn_cast<MemIntrinsic>(user))
      return isa<ConstantInt>(block->getLength()) &&
             isAligned(block->getParamAlign(use.getOperandNo()).valueOrOne(), offset) &&
             fits(cast<ConstantInt>(block->getLength())->getZExtValue());
    APInt step(64, 0);
    if (const auto *element = dyn_cast<GetElementPtrInst>(user);
        element ? element->accumulateConstantOffset(layout, step) : isa<AddrSpaceCastInst>(user))
      return staysInside(*user, offset + step.getZExtValue(), size, layout);
    return user->isLifetimeStartOrEnd();
  });
}

} // namespace

void inlineVerbatim(Function &kernel, FunctionAnalysisManager &analyses) {
  Module &module = *kernel.getParent();
  const SmallVector<Function *> order = calleesFirst(&kernel);
  // Variables are still in memory, so their loads and stores are copied too.
  if (countOperations(order, [](const Instruction &) { return true; }).at(&kernel) > maxOperations)
    throw weft::Error(CL_OUT_OF_RESOURCES,
                      "kernel '{}' cannot be checked, verified or debugged, as it has more than {} "
                      "instructions once all its calls are inlined",
                      kernel.getName().str(), maxOperations);
  // The inliner folds a read outside a constant array.
  SmallVector<GlobalVariable *> constants;
  for (GlobalVariable &variable : module.globals())
    if (variable.isConstant()) constants.push_back(&variable);
  for (GlobalVariable *variable : constants) variable->setConstant(false);

  for (Function *function : order) {
    copyStructArguments(*function);
    inlineCalls(*function);
  }
  for (GlobalVariable *variable : constants) variable->setConstant(true);

  analyses.clear();
  for (Function *function : order)
    if (function != &kernel && !function->hasFnAttribute(Attribute::NoInline))
      function->deleteBody();
  EliminateUnreachableBlocks(kernel);
}

void promoteSafeVariables(Function &kernel, FunctionAnalysisManager &analyses) {
  Module &module = *kernel.getParent();
  const DataLayout &layout = module.getDataLayout();
  const auto variables = [&] {
    SmallVector<AllocaInst *> found;
    for (Instruction &instruction : kernel.getEntryBlock())
      if (auto *variable = dyn_cast<AllocaInst>(&instruction)) found.push_back(variable);
    return found;
  };

  // SROA leaves alone a variable whose address goes to an unknown function.
  FunctionCallee pin =
      module.getOrInsertFunction("weft.check.pin", Type::getVoidTy(module.getContext()),
                                 PointerType::get(module.getContext(), 0));
  for (unsigned round = 0; round < maxNesting; ++round) {
    IRBuilder<> builder(kernel.getEntryBlock().getTerminator());
    const SmallVector<AllocaInst *> before = variables();
    SmallVector<CallInst *> pins;
    for (AllocaInst *variable : before)
      if (!staysInside(*variable, 0, *variable->getAllocationSize(layout), layout))
        pins.push_back(builder.CreateCall(pin, variable));
    if (pins.size() < before.size())
      analyses.invalidate(kernel, SROAPass(SROAOptions::PreserveCFG).run(kernel, analyses));
    for (CallInst *call : pins) call->eraseFromParent();
    if (pins.empty() || variables().size() == before.size()) break;
  }
  cast<Function>(pin.getCallee())->eraseFromParent();
}

StringRef sourceNameOf(const AllocaInst &variable) {
  const MDNode *name = variable.getMetadata(nameMark);
  return name ? cast<MDString>(name->getOperand(0))->getString() : "";
}

} // namespace weft
