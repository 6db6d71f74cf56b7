#include "common/kernel_metadata.h"

#include "common/call_graph.h"
#include "common/image_functions.h"
#include "common/integer_arguments.h"
#include "common/primitives.h"
#include "common/sub_groups.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace weft {
namespace {

StringRef textAt(const Function &kernel, StringRef kind, unsigned index) {
  const MDNode *node = kernel.getMetadata(kind);
  return node ? cast<MDString>(node->getOperand(index))->getString() : "";
}

size_t numberAt(const MDNode &node, unsigned index) {
  return mdconst::extract<ConstantInt>(node.getOperand(index))->getZExtValue();
}

std::optional<Size3> readSize(const Function &kernel, StringRef kind) {
  const MDNode *node = kernel.getMetadata(kind);
  if (!node) return std::nullopt;
  return Size3{numberAt(*node, 0), numberAt(*node, 1), numberAt(*node, 2)};
}

std::string readVectorTypeHint(const Function &kernel) {
  const MDNode *node = kernel.getMetadata("vec_type_hint");
  if (!node) return "";
  const Type *type = cast<ValueAsMetadata>(node->getOperand(0))->getType();
  const unsigned sizeIndex = Log2_32(type->getScalarSizeInBits() / 8);
  std::string name = type->isFPOrFPVectorTy()
                         ? std::array{"", "half", "float", "double"}[sizeIndex]
                         : std::array{"char", "short", "int", "long"}[sizeIndex];
  if (type->isIntOrIntVectorTy() && !numberAt(*node, 1)) name.insert(0, "u");
  if (const auto *vector = dyn_cast<FixedVectorType>(type))
    name += utostr(vector->getNumElements());
  return name;
}

cl_kernel_arg_type_qualifier readQualifiers(StringRef words) {
  return (words.contains("const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (words.contains("restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (words.contains("volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

ArgumentInfo readArgument(const Argument &argument) {
  const Function &kernel = *argument.getParent();
  const unsigned index = argument.getArgNo();
  ArgumentInfo info;
  info.name = textAt(kernel, "kernel_arg_name", index);
  info.typeName = textAt(kernel, "kernel_arg_type", index);
  info.qualifiers = readQualifiers(textAt(kernel, "kernel_arg_type_qual", index));
  info.access = StringSwitch<cl_uint>(textAt(kernel, "kernel_arg_access_qual", index))
                    .Case("read_only", CL_KERNEL_ARG_ACCESS_READ_ONLY)
                    .Case("write_only", CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
                    .Case("read_write", CL_KERNEL_ARG_ACCESS_READ_WRITE)
                    .Default(CL_KERNEL_ARG_ACCESS_NONE);
  if (describeImageArgument(*argument.getType(), info)) return info;

  const DataLayout &layout = kernel.getDataLayout();
  Type *type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  info.size = layout.getTypeAllocSize(type);
  info.alignment = layout.getABITypeAlign(type).value();
  const size_t statedAlignment = argument.getParamAlign().valueOrOne().value();
  if (!type->isPointerTy()) {
    info.alignment = std::max(info.alignment, statedAlignment);
    return info;
  }

  info.pointeeAlignment = statedAlignment;
  const unsigned space = type->getPointerAddressSpace();
  info.kind = space == AddressSpace::Local ? ArgumentKind::Local : ArgumentKind::Buffer;
  info.addressSpace = space == AddressSpace::Local      ? CL_KERNEL_ARG_ADDRESS_LOCAL
                      : space == AddressSpace::Constant ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                                        : CL_KERNEL_ARG_ADDRESS_GLOBAL;
  return info;
}

void notePrimitive(Primitive primitive, KernelUses &uses) {
  if (concernsSubGroups(primitive)) uses.subGroups = uses.groups = true;
  switch (primitive) {
  case Primitive::Barrier: uses.barriers = true; [[fallthrough]];
  case Primitive::LocalSize:
  case Primitive::EnqueuedLocalSize:
  case Primitive::LocalId:
  case Primitive::GroupCount:
  case Primitive::GroupId: uses.groups = true; break;
  case Primitive::SubGroupBarrier: uses.synchronisation = true; break;
  case Primitive::PrintfBuffer: uses.printf = true; break;
  default: break;
  }
}

/// Every function, variable and compound constant that the kernel can reach, itself included.
SetVector<Constant *> reachedFrom(const Function &kernel) {
  SetVector<Constant *> reached;
  const auto reachOperands = [&](const User &user) {
    for (Value *operand : user.operands())
      if (isa<GlobalValue, ConstantExpr, ConstantAggregate, ConstantPointerNull>(operand))
        reached.insert(cast<Constant>(operand));
  };
  reached.insert(kernel.getParent()->getFunction(kernel.getName()));
  for (size_t i = 0; i < reached.size(); ++i) {
    if (const auto *function = dyn_cast<Function>(reached[i]))
      for_each(instructions(*function), reachOperands);
    else if (!isa<GlobalVariable>(reached[i]))
      reachOperands(*reached[i]);
  }
  return reached;
}

bool isLocalPointer(const Value &value) {
  return value.getType() == PointerType::get(value.getContext(), AddressSpace::Local);
}

/// Whether the function makes a pointer that could lead into a buffer out of an integer, or reads
/// one from anything but a variable of its own that is only ever loaded and stored whole.
bool usesStoredPointers(const Function &function) {
  SmallPtrSet<const Value *, 16> plainVariables;
  for (const Instruction &instruction : instructions(function)) {
    const auto *type = dyn_cast<PointerType>(instruction.getType());
    if (!type) continue;
    if (const auto *slot = dyn_cast<AllocaInst>(&instruction)) {
      if (slot->getAllocatedType()->isPointerTy() && isAllocaPromotable(slot))
        plainVariables.insert(slot);
    } else if (type->getAddressSpace() != AddressSpace::Private && !isLocalPointer(instruction)) {
      if (const auto *load = dyn_cast<LoadInst>(&instruction);
          load ? !plainVariables.contains(load->getPointerOperand())
               : isa<IntToPtrInst, ExtractValueInst, AtomicRMWInst>(instruction))
        return true;
    }
  }
  return false;
}

/// Whether a null pointer to `local` memory is written, or may come of a generic one.
bool mayHaveLocalNull(ArrayRef<Constant *> reached) {
  bool localNull = false, genericNull = false, fromLocal = false;
  const auto noteCast = [&](const Value &value) {
    if (const auto *cast = dyn_cast<AddrSpaceCastOperator>(&value)) {
      fromLocal |= isLocalPointer(*cast->getPointerOperand());
      localNull |= isLocalPointer(*cast);
    }
  };
  for (const Constant *constant : reached) {
    noteCast(*constant);
    if (const auto *function = dyn_cast<Function>(constant))
      for_each(instructions(*function), noteCast);
    if (const auto *null = dyn_cast<ConstantPointerNull>(constant)) {
      localNull |= isLocalPointer(*null);
      genericNull |= null->getType()->getAddressSpace() == AddressSpace::Generic;
    }
  }
  return localNull || (fromLocal && genericNull);
}

/// The flags about NaNs and infinities change only results that the program has promised away.
bool isRelaxed(const Instruction &instruction) {
  if (!isa<FPMathOperator>(instruction)) return false;
  FastMathFlags flags = instruction.getFastMathFlags();
  flags.setNoNaNs(false);
  flags.setNoInfs(false);
  return flags.any();
}

void readUses(const Function &kernel, KernelInfo &info) {
  const DataLayout &layout = kernel.getDataLayout();
  for (const GlobalVariable *variable : localVariables(kernel)) {
    info.localBytes = alignTo(info.localBytes, variable->getAlign().valueOrOne()) +
                      layout.getTypeAllocSize(variable->getValueType());
    info.uses.groups = true;
  }
  const SetVector<Constant *> reachable = reachedFrom(kernel);
  info.uses.localNull = mayHaveLocalNull(reachable.getArrayRef());
  for (const Constant *reached : reachable) {
    info.uses.storedPointers |= Operator::getOpcode(reached) == Instruction::IntToPtr;
    const auto *function = dyn_cast<Function>(reached);
    if (!function) continue;
    info.uses.storedPointers |= usesStoredPointers(*function);
    if (const auto primitive = asPrimitive(*function)) notePrimitive(*primitive, info.uses);
    info.uses.loops |= !function->hasFnAttribute(Attribute::NoInline) && mayLoop(*function);
    for (const Instruction &instruction : instructions(*function)) {
      info.uses.relaxedArithmetic |= isRelaxed(instruction);
      info.uses.synchronisation |= instruction.isAtomic() || instruction.isVolatile();
      if (const auto *call = dyn_cast<CallInst>(&instruction); call && call->isInlineAsm()) {
        // It may read the thread's place, wait for other threads, or take a number for an address.
        info.uses.inlinePtx = info.uses.groups = true;
        if (!call->doesNotAccessMemory())
          info.uses.synchronisation = info.uses.storedPointers = true;
      }
      if (const auto *slot = dyn_cast<AllocaInst>(&instruction);
          slot && slot->getAllocatedType()->isAggregateType())
        info.privateBytes += layout.getTypeAllocSize(slot->getAllocatedType());
    }
  }
}

KernelInfo readKernel(const Function &kernel, const IntegerArguments &integers) {
  KernelInfo info;
  info.name = kernel.getName();
  for (const Argument &argument : kernel.args()) {
    ArgumentInfo &slot = info.arguments.emplace_back(readArgument(argument));
    slot.isInteger = argument.getType()->isIntegerTy() && slot.size <= sizeof(uint64_t);
    slot.isIncrement = slot.isInteger && integers.increments.contains(&argument);
    slot.steersCode = slot.isInteger && integers.steering.contains(&argument);
    slot.offset = alignTo(info.argumentBytes, slot.alignment);
    info.argumentBytes = slot.offset + slot.size;
    info.uses.groups |= slot.kind == ArgumentKind::Local;
  }
  info.requiredGroupSize = readSize(kernel, "reqd_work_group_size");
  info.groupSizeHint = readSize(kernel, "work_group_size_hint");
  info.vectorTypeHint = readVectorTypeHint(kernel);
  info.requiredSubGroupSize = requiredSubGroupSize(kernel);
  if (const MDNode *count = kernel.getMetadata("required_num_sub_groups"))
    info.requiredSubGroupCount = numberAt(*count, 0);
  if (Metadata *flag = kernel.getParent()->getModuleFlag(edgeGroupsFlag))
    info.allowsEdgeGroups = mdconst::extract<ConstantInt>(flag)->isOne();
  readUses(kernel, info);
  return info;
}

} // namespace

std::vector<GlobalVariable *> localVariables(const Function &kernel) {
  std::vector<GlobalVariable *> variables;
  for (Constant *reached : reachedFrom(kernel))
    if (isa<GlobalVariable>(reached) && isLocalPointer(*reached))
      variables.push_back(cast<GlobalVariable>(reached));
  return variables;
}

std::optional<size_t> requiredSubGroupSize(const Function &kernel) {
  const MDNode *node = kernel.getMetadata("intel_reqd_sub_group_size");
  return node ? std::optional(numberAt(*node, 0)) : std::nullopt;
}

std::vector<KernelInfo> readKernelMetadata(const llvm::Module &module, const Target &target) {
  const IntegerArguments integers(module);
  std::vector<KernelInfo> kernels;
  // Nothing is changed through these pointers.
  const auto all = to_vector(make_pointer_range(const_cast<llvm::Module &>(module)));
  const auto operations = countOperations(calleesFirst(all));
  for (const Function &function : make_filter_range(module, isKernel))
    kernels.emplace_back(readKernel(function, integers)).operations = operations.lookup(&function);
  for (KernelInfo &kernel : kernels)
    kernel.subGroupSize = kernel.requiredSubGroupSize.value_or(target.defaultSubGroupSize);
  return kernels;
}

} // namespace weft
