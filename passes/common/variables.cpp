#include "common/variables.h"

#include "common/primitives.h"
#include "weft/driver/compiler.h"
#include "weft/driver/features.h"
#include "weft/support/error.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral offsetAttribute = "weft-block-offset";
/// Keeps the variables, which become external, apart from the library's symbols.
constexpr StringLiteral namePrefix = "variable.";

uint64_t bytesOf(const GlobalVariable &variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

Align alignmentOf(const GlobalVariable &variable) {
  return variable.getDataLayout().getPreferredAlign(&variable);
}

bool holdsConstantPointer(const Type *type) {
  return type->isPointerTy() ? type->getPointerAddressSpace() == AddressSpace::Constant
                             : any_of(type->subtypes(), holdsConstantPointer);
}

/// The variables of the block. Those that start as zeros come last, where it needs no contents.
SmallVector<GlobalVariable *> findMembers(llvm::Module &module) {
  // Compound constants are the links between a variable and those that its initialiser names.
  SetVector<Constant *> linked;
  const auto link = [&](Value *value) {
    if (isa<GlobalVariable, ConstantExpr, ConstantAggregate>(value))
      linked.insert(cast<Constant>(value));
  };
  bool storesConstantPointers = false;
  for (GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == AddressSpace::Global) {
      link(&variable);
      storesConstantPointers |= holdsConstantPointer(variable.getValueType());
    }
  // One kernel may then compare an address that another has taken.
  if (storesConstantPointers)
    for (GlobalVariable &variable : module.globals())
      if (!variable.hasGlobalUnnamedAddr()) link(&variable);
  for (size_t i = 0; i < linked.size(); ++i) {
    for_each(linked[i]->operand_values(), link);
    for_each(linked[i]->users(), link);
  }

  SmallVector<GlobalVariable *> members, zeros;
  for (GlobalVariable &variable : module.globals())
    if (linked.contains(&variable) && variable.hasInitializer() &&
        variable.getAddressSpace() != AddressSpace::Local)
      (variable.getInitializer()->isNullValue() ? zeros : members).push_back(&variable);
  members.append(zeros);
  return members;
}

/// Writes one variable's initialiser into the block.
class InitialiserWriter {
public:
  InitialiserWriter(const GlobalVariable &variable, VariableBlock &block)
      : variable_(variable), layout_(variable.getDataLayout()), block_(block) {}

  void write(const Constant &value, uint64_t offset) {
    if (value.isNullValue() || isa<UndefValue>(value)) return;
    if (const auto *array = dyn_cast<ConstantDataSequential>(&value))
      return writeBytes(array->getRawDataValues(), offset);
    if (isa<ConstantAggregate>(value)) return writeElements(value, offset);
    if (const auto *integer = dyn_cast<ConstantInt>(&value))
      return writeBits(integer->getValue(), offset);
    if (const auto *real = dyn_cast<ConstantFP>(&value))
      return writeBits(real->getValue().bitcastToAPInt(), offset);
    writeAddress(value, offset);
  }

private:
  void writeBytes(StringRef bytes, uint64_t offset) {
    block_.contents.resize(std::max(block_.contents.size(), offset + bytes.size()));
    copy(bytes, block_.contents.data() + offset);
  }

  void writeBits(const APInt &bits, uint64_t offset) {
    writeBytes(
        {reinterpret_cast<const char *>(bits.getRawData()), divideCeil(bits.getBitWidth(), 8)},
        offset);
  }

  void writeElements(const Constant &whole, uint64_t offset) {
    auto *record = dyn_cast<StructType>(whole.getType());
    for (const auto &[index, element] : enumerate(whole.operand_values())) {
      const TypeSize start = record ? layout_.getStructLayout(record)->getElementOffset(index)
                                    : layout_.getTypeAllocSize(element->getType()) * index;
      write(cast<Constant>(*element), offset + start.getFixedValue());
    }
  }

  /// A pointer, or an integer made of one: a number, or a variable's address plus a number.
  void writeAddress(const Constant &value, uint64_t offset) {
    APInt address(64, 0);
    const Value *base = &value;
    while (const auto *step = dyn_cast<ConstantExpr>(base)) {
      const auto *element = dyn_cast<GEPOperator>(step);
      if (element ? !element->accumulateConstantOffset(layout_, address) : !step->isCast()) break;
      base = step->getOperand(0);
    }

    const auto *target = dyn_cast<GlobalVariable>(base);
    const auto place = target ? blockOffsetOf(*target) : std::nullopt;
    if (layout_.getTypeStoreSize(value.getType()) != sizeof(uint64_t) ||
        (!place && !isa<ConstantInt, ConstantPointerNull>(base)))
      throw Error(CL_BUILD_PROGRAM_FAILURE,
                  "the initialiser of variable '{}' is not known before a kernel runs",
                  variable_.getName().drop_front(namePrefix.size()).str());
    if (place) block_.pointers.push_back(offset);
    const auto *number = dyn_cast<ConstantInt>(base);
    writeBits(address + (number ? number->getZExtValue() : place.value_or(0)), offset);
  }

  const GlobalVariable &variable_;
  const DataLayout &layout_;
  VariableBlock &block_;
};

} // namespace

std::optional<uint64_t> blockOffsetOf(const GlobalVariable &variable) {
  uint64_t offset = 0;
  if (!variable.hasAttribute(offsetAttribute) ||
      variable.getAttribute(offsetAttribute).getValueAsString().getAsInteger(10, offset))
    return std::nullopt;
  return offset;
}

void placeVariables(llvm::Module &module) {
  // LLVM's lists of `used` and annotated symbols would count as variables that point to them.
  for (GlobalVariable &list : make_early_inc_range(module.globals()))
    if (list.hasAppendingLinkage()) list.eraseFromParent();

  uint64_t end = 0;
  for (GlobalVariable *variable : findMembers(module)) {
    const uint64_t bytes = bytesOf(*variable), offset = alignTo(end, alignmentOf(*variable));
    if (variable->getAddressSpace() == AddressSpace::Global && bytes > maxVariableBytes)
      throw Error(CL_BUILD_PROGRAM_FAILURE,
                  "variable '{}' has {} bytes, but CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE is {}",
                  variable->getName().str(), bytes, maxVariableBytes);
    variable->addAttribute(offsetAttribute, utostr(offset));
    variable->setName((namePrefix + variable->getName()).str());
    variable->setLinkage(GlobalValue::ExternalLinkage);
    variable->setExternallyInitialized(!variable->isConstant());
    end = offset + std::max<uint64_t>(bytes, 1);
  }
}

VariableBlock readVariableBlock(const llvm::Module &module) {
  VariableBlock block;
  for (const GlobalVariable &variable : module.globals())
    if (const auto offset = blockOffsetOf(variable)) {
      block.bytes = std::max(block.bytes, *offset + bytesOf(variable));
      block.alignment = std::max(block.alignment, alignmentOf(variable).value());
      InitialiserWriter(variable, block).write(*variable.getInitializer(), *offset);
    }
  return block;
}

void bindVariables(IRBuilderBase &builder, function_ref<Value *()> loadBlock) {
  SmallVector<std::pair<GlobalVariable *, uint64_t>> members;
  for (GlobalVariable &variable : builder.GetInsertBlock()->getModule()->globals())
    if (const auto offset = blockOffsetOf(variable)) {
      variable.setInitializer(nullptr);
      members.emplace_back(&variable, *offset);
    }

  Value *block = nullptr;
  for (const auto &[variable, offset] : members) {
    variable->removeDeadConstantUsers();
    if (!variable->use_empty()) {
      if (!block) block = loadBlock();
      Value *address = builder.CreateAddrSpaceCast(
          builder.CreateInBoundsPtrAdd(block, builder.getInt64(offset), variable->getName()),
          variable->getType());
      convertUsersOfConstantsToInstructions({variable});
      variable->replaceAllUsesWith(address);
    }
    variable->eraseFromParent();
  }
}

} // namespace weft
