#include "link/whole_program.h"

#include "common/call_graph.h"
#include "common/called_kernels.h"
#include "common/kernel_metadata.h"
#include "link/constructors.h"
#include "spirv/protocol.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

using namespace llvm;

namespace weft {
namespace {

bool isKernelSymbol(const GlobalValue &value) {
  return isa<Function>(value) && isKernel(cast<Function>(value));
}

void resolveAliases(Module &module) {
  for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

void internalise(GlobalObject &object) {
  object.setComdat(nullptr);
  object.setSection("");
  object.setVisibility(GlobalValue::DefaultVisibility);
  object.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  if (isKernelSymbol(object)) return object.setLinkage(GlobalValue::ExternalLinkage);
  // A private variable has no symbol, which might be `memcpy`, in the object file.
  object.setLinkage(isa<Function>(object) ? GlobalValue::InternalLinkage
                                          : GlobalValue::PrivateLinkage);
  if (const StringRef name = object.getName(); name.starts_with("_Z") || isReservedName(name))
    object.setName((name + ".own").str());
}

/// The functions that stand for instructions of SPIR-V had names that no definition could take.
void unmarkBuiltins(Module &module) {
  for (Function &function : make_early_inc_range(module)) {
    StringRef name = function.getName();
    if (!function.isDeclaration() || !name.consume_back(spirv::builtinSuffix)) continue;
    Function *namesake = module.getFunction(name);
    if (!namesake) {
      function.setName(name.str());
    } else if (namesake->isDeclaration() &&
               namesake->getFunctionType() == function.getFunctionType()) {
      function.replaceAllUsesWith(namesake);
      function.eraseFromParent();
    }
  }
}

bool isKept(Attribute attribute) {
  if (attribute.isStringAttribute())
    return attribute.getKindAsString().contains("-math") ||
           is_contained({"less-precise-fpmad", "uniform-work-group-size"},
                        attribute.getKindAsString());
  return is_contained({Attribute::AlwaysInline, Attribute::Convergent, Attribute::Memory,
                       Attribute::MustProgress, Attribute::NoRecurse, Attribute::NoUnwind,
                       Attribute::WillReturn},
                      attribute.getKindAsEnum());
}

AttributeList withKnownAttributes(LLVMContext &context, const AttributeList &attributes) {
  AttrBuilder kept(context);
  for (const Attribute attribute : attributes.getFnAttrs())
    if (isKept(attribute)) kept.addAttribute(attribute);
  return attributes.removeFnAttributes(context).addFnAttributes(context, kept);
}

void tidyCall(CallInst &call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::annotation:
  case Intrinsic::ptr_annotation: call.replaceAllUsesWith(call.getArgOperand(0)); [[fallthrough]];
  case Intrinsic::var_annotation:
  case Intrinsic::prefetch: call.eraseFromParent(); return;
  case Intrinsic::invariant_start: // C++ promises so that a constructed constant stays as it is.
    if (call.use_empty()) call.eraseFromParent();
    return;
  default:
    call.setAttributes(withKnownAttributes(call.getContext(), call.getAttributes()));
    call.setTailCall(false);
  }
}

/// The passes take a variable's size from its type.
void foldCount(AllocaInst &slot) {
  const auto *count = dyn_cast<ConstantInt>(slot.getArraySize());
  if (!count || count->isOne()) return;
  slot.setAllocatedType(ArrayType::get(slot.getAllocatedType(), count->getLimitedValue()));
  slot.setOperand(0, ConstantInt::get(count->getType(), 1));
}

/// It would keep an image or sampler in memory, where they have no form.
void dropVolatileFromObject(Instruction &access) {
  if (!getLoadStoreType(&access)->isTargetExtTy()) return;
  if (auto *load = dyn_cast<LoadInst>(&access))
    load->setVolatile(false);
  else
    cast<StoreInst>(access).setVolatile(false);
}

/// `foldNullCasts` does the same for constants, which is how Clang writes them.
void foldIfNull(Instruction &cast) {
  if (!isa<ConstantPointerNull>(cast.stripPointerCasts())) return;
  cast.replaceAllUsesWith(Constant::getNullValue(cast.getType()));
  cast.eraseFromParent();
}

/// A producer of SPIR-V that does not optimise marks every function so, even the kernels.
bool meansNoInline(const Module &module) {
  return any_of(module, [](const Function &function) {
    return isKernel(function) && !function.hasFnAttribute(Attribute::NoInline);
  });
}

void tidyFunction(Function &function, bool honoursNoInline) {
  const bool staysCall = honoursNoInline && function.hasFnAttribute(Attribute::NoInline);
  function.setAttributes(withKnownAttributes(function.getContext(), function.getAttributes()));
  if (staysCall) function.addFnAttr(noInlineMark);
  function.clearGC();
  function.setPersonalityFn(nullptr);
  function.setPrefixData(nullptr);
  function.setPrologueData(nullptr);
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<CallInst>(&instruction))
      tidyCall(*call);
    else if (auto *slot = dyn_cast<AllocaInst>(&instruction))
      foldCount(*slot);
    else if (isa<AddrSpaceCastInst>(instruction))
      foldIfNull(instruction);
    else if (isa<LoadInst, StoreInst>(instruction))
      dropVolatileFromObject(instruction);
}

} // namespace

void prepareWholeProgram(Module &module) {
  resolveAliases(module);
  gatherConstructors(module);
  separateCalledKernels(module);
  // LLVM's lists of `used` and annotated symbols.
  for (GlobalVariable &list : make_early_inc_range(module.globals()))
    if (list.hasAppendingLinkage() && list.use_empty()) list.eraseFromParent();
  for (GlobalObject &object : module.global_objects()) {
    object.removeDeadConstantUsers();
    if (!object.isDeclaration()) internalise(object);
  }
  unmarkBuiltins(module);
  const bool honoursNoInline = meansNoInline(module);
  for (Function &function : module)
    if (!function.isIntrinsic()) tidyFunction(function, honoursNoInline);
  module.setModuleInlineAsm("");
  ModuleAnalysisManager unused;
  GlobalDCEPass().run(module, unused);
}

bool isReservedName(StringRef name) {
  return name.starts_with("__weft_") || name.starts_with("weft.");
}

} // namespace weft
