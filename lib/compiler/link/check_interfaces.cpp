#include "link/checks.h"

#include "common/check_program.h"
#include "common/kernel_metadata.h"
#include "common/primitives.h"
#include "link/whole_program.h"
#include "weft/support/error.h"

#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace weft {
namespace {

bool isPlainData(const Type *type) {
  if (type->isPointerTy()) return true;
  return type->isSized() && !type->isTargetExtTy() && all_of(type->subtypes(), isPlainData);
}

bool canBeSet(const Argument &parameter) {
  Type *type = parameter.getType();
  if (parameter.hasByValAttr())
    return type->getPointerAddressSpace() == AddressSpace::Private &&
           isPlainData(parameter.getParamByValType());
  if (type->isPointerTy())
    return is_contained({AddressSpace::Global, AddressSpace::Constant, AddressSpace::Local},
                        type->getPointerAddressSpace());
  if (type->isTargetExtTy())
    return is_contained({"spirv.Image", "spirv.Sampler"}, type->getTargetExtName());
  if (type->isIntOrIntVectorTy())
    return is_contained({8U, 16U, 32U, 64U, 128U}, type->getScalarSizeInBits());
  return isPlainData(type);
}

bool isText(const Metadata *operand) { return isa_and_nonnull<MDString>(operand); }

bool isNumber(const Metadata *operand) {
  const auto *number = mdconst::dyn_extract_or_null<ConstantInt>(operand);
  return number && number->getBitWidth() <= 64;
}

bool isVectorTypeHint(const MDNode &hint) {
  if (hint.getNumOperands() != 2 || !isNumber(hint.getOperand(1))) return false;
  const auto *value = dyn_cast_or_null<ValueAsMetadata>(hint.getOperand(0));
  return value && is_contained({8U, 16U, 32U, 64U}, value->getType()->getScalarSizeInBits());
}

/// The rest of a sentence that starts with the kernel's name, or nothing.
std::string problemOf(const Function &kernel) {
  if (!kernel.hasName() || isReservedName(kernel.getName()) ||
      any_of(enum_seq_inclusive(Primitive::WorkDimensions, Primitive::GroupId,
                                force_iteration_on_noniterable_enum),
             [&](Primitive query) { return symbolOf(query) == kernel.getName(); }))
    return "has a name that is reserved";
  if (!kernel.getReturnType()->isVoidTy() || kernel.isVarArg())
    return "has a result, or a variable number of parameters";
  for (const Argument &parameter : kernel.args())
    if (!canBeSet(parameter))
      return fmt::format("has parameter {} of a type that clSetKernelArg cannot set",
                         parameter.getArgNo());

  const struct {
    StringRef kind;
    size_t count;
    bool (*isElement)(const Metadata *);
  } lists[] = {
      {"kernel_arg_access_qual", kernel.arg_size(), isText},
      {"kernel_arg_name", kernel.arg_size(), isText},
      {"kernel_arg_type", kernel.arg_size(), isText},
      {"kernel_arg_type_qual", kernel.arg_size(), isText},
      {"reqd_work_group_size", 3, isNumber},
      {"work_group_size_hint", 3, isNumber},
      {"intel_reqd_sub_group_size", 1, isNumber},
      {"required_num_sub_groups", 1, isNumber},
  };
  for (const auto &[kind, count, isElement] : lists)
    if (const MDNode *list = kernel.getMetadata(kind);
        list && (list->getNumOperands() != count || !all_of(list->operands(), isElement)))
      return fmt::format("has a malformed {}", kind.str());
  if (const MDNode *hint = kernel.getMetadata("vec_type_hint"); hint && !isVectorTypeHint(*hint))
    return "has a vec_type_hint that is not one of OpenCL's types";
  if (const MDNode *size = kernel.getMetadata("reqd_work_group_size"))
    for (const MDOperand &extent : size->operands())
      if (mdconst::extract<ConstantInt>(extent)->getSExtValue() <= 0)
        return "requires a local size that is not from 1 to 2^31 - 1";
  return {};
}

/// Of the primitives, a program has only the work-item functions.
bool mayDeclare(const Function &function) {
  if (isReservedName(function.getName())) return false;
  const auto primitive = asPrimitive(function);
  if (!primitive) return true;
  IRBuilder<> types(function.getContext());
  return function.getFunctionType() ==
         (takesDimension(*primitive)
              ? FunctionType::get(types.getInt64Ty(), types.getInt32Ty(), false)
              : FunctionType::get(types.getInt32Ty(), false));
}

} // namespace

void verifyInput(const Module &module) {
  std::string flaws;
  if (raw_string_ostream text(flaws); verifyModule(module, &text))
    throw Error(CL_INVALID_BINARY, "the program's IR is not valid: {:.1000}",
                StringRef(flaws).trim().str());

  const DataLayout &layout = module.getDataLayout();
  const auto hasWholePointers = [&](unsigned space) {
    return layout.getPointerSizeInBits(space) == 64 && layout.getIndexSizeInBits(space) == 64;
  };
  if (module.getTargetTriple().getArch() != Triple::spir64 || layout.isBigEndian() ||
      layout.getAllocaAddrSpace() ||
      !all_of(seq<unsigned>(AddressSpace::Generic + 1), hasWholePointers))
    throw Error(CL_INVALID_BINARY, "the program's IR is not for spir64");

  SmallVector<Module::ModuleFlagEntry> flags;
  module.getModuleFlagsMetadata(flags);
  for (const Module::ModuleFlagEntry &flag : flags)
    if (isReservedName(flag.Key->getString()) && !isNumber(flag.Val))
      throw Error(CL_INVALID_BINARY, "the program's IR has a malformed flag '{}'",
                  flag.Key->getString().str());
}

std::vector<std::string> checkInterfaces(const Module &module) {
  std::vector<std::string> errors;
  for (const Function &function : module) {
    if (errors.size() >= maxErrors) break;
    if (const std::string problem = isKernel(function) ? problemOf(function) : ""; !problem.empty())
      errors.push_back(errorAt(function, "kernel " + sourceName(function) + " " + problem));
    if (function.isDeclaration() && !mayDeclare(function))
      errors.push_back(
          errorAtUse(function, "function " + sourceName(function) + " is called but not defined"));
  }
  for (const GlobalVariable &variable : module.globals())
    if (variable.isDeclaration() && errors.size() < maxErrors)
      errors.push_back(
          errorAtUse(variable, "variable " + sourceName(variable) + " is used but not defined"));
  return errors;
}

} // namespace weft
