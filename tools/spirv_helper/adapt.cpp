#include "adapt.h"

#include "aggregates.h"
#include "common/primitives.h"
#include "spirv/protocol.h"
#include "translator.h"
#include "weft/support/error.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <spirv/unified1/spirv.hpp>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::spirv {
namespace {

void checkKernel(Function *kernel, const std::string &name) {
  if (!kernel || kernel->isDeclaration() || kernel->getCallingConv() != CallingConv::SPIR_KERNEL)
    throw Error(CL_BUILD_PROGRAM_FAILURE, "kernel '{}' has no body, or has another name too", name);
  // The translator takes these from strings in the module.
  for (const StringRef kind : {"kernel_arg_type", "kernel_arg_type_qual"})
    if (const MDNode *list = kernel->getMetadata(kind);
        list && list->getNumOperands() != kernel->arg_size())
      kernel->setMetadata(kind, nullptr);
}

/// For messages and queries, where the module has no names.
void nameParameters(Function &kernel) {
  SmallVector<Metadata *> names;
  for (const Argument &parameter : kernel.args())
    names.push_back(MDString::get(
        kernel.getContext(), parameter.hasName() ? parameter.getName().str()
                                                 : fmt::format("arg{}", parameter.getArgNo())));
  kernel.setMetadata("kernel_arg_name", MDNode::get(kernel.getContext(), names));
}

void attachSubGroupCounts(const Module &module) {
  const NamedMDNode *modes = module.getNamedMetadata("spirv.ExecutionMode");
  if (!modes) return;
  for (const MDNode *mode : modes->operands())
    if (is_contained(
            {spv::ExecutionModeSubgroupsPerWorkgroup, spv::ExecutionModeSubgroupsPerWorkgroupId},
            mdconst::extract<ConstantInt>(mode->getOperand(1))->getZExtValue()))
      mdconst::extract<Function>(mode->getOperand(0))
          ->setMetadata("required_num_sub_groups",
                        MDNode::get(module.getContext(), mode->getOperand(2).get()));
}

void adaptVariable(GlobalVariable &variable) {
  if (variable.isDeclaration()) return;
  if (!variable.getAlign())
    variable.setAlignment(variable.getDataLayout().getABITypeAlign(variable.getValueType()));
  if (variable.hasCommonLinkage()) variable.setLinkage(GlobalValue::ExternalLinkage);
  if (variable.getAddressSpace() == AddressSpace::Local)
    variable.setInitializer(UndefValue::get(variable.getValueType()));
}

void replace(Instruction &instruction, Value *with) {
  if (with) instruction.replaceAllUsesWith(with);
  instruction.eraseFromParent();
}

/// LLVM allows the bounds of a lifetime only on a variable itself.
void dropIfMisplaced(CallInst &call) {
  if (call.isLifetimeStartOrEnd() && !isa<AllocaInst>(call.getArgOperand(0)))
    replace(call, nullptr);
}

/// SPIR-V does not forbid a copy to overlap, and LLVM's SPIR-V target writes `memmove` as one.
void allowOverlap(MemCpyInst &copy) {
  const Value *to = getUnderlyingObject(copy.getRawDest()),
              *from = getUnderlyingObject(copy.getRawSource());
  const unsigned toSpace = copy.getDestAddressSpace(), fromSpace = copy.getSourceAddressSpace();
  const auto isWholeVariable = [&](const Value *object) {
    const auto *slot = dyn_cast<AllocaInst>(object);
    const auto bytes = slot ? slot->getAllocationSize(copy.getDataLayout()) : std::nullopt;
    return bytes && match(copy.getLength(), m_SpecificInt(*bytes));
  };
  if (isWholeVariable(to) || isWholeVariable(from) ||
      (to != from && isIdentifiedObject(to) && isIdentifiedObject(from)) ||
      (toSpace != fromSpace && toSpace != AddressSpace::Generic &&
       fromSpace != AddressSpace::Generic))
    return;
  IRBuilder<>(&copy).CreateMemMove(copy.getRawDest(), copy.getDestAlign(), copy.getRawSource(),
                                   copy.getSourceAlign(), copy.getLength(), copy.isVolatile());
  replace(copy, nullptr);
}

/// Whole bytes for a Boolean or a vector of them. Widened, their bits would share bytes.
void widenBooleanAccess(IRBuilder<> &builder, Instruction &access) {
  Type *type = getLoadStoreType(&access);
  if (!type->isIntOrIntVectorTy(1)) return;
  const unsigned count = type->getPrimitiveSizeInBits();
  Type *bits = builder.getIntNTy(count), *bytes = builder.getIntNTy(alignTo(count, 8));
  Value *pointer = getLoadStorePointerOperand(&access);
  if (auto *store = dyn_cast<StoreInst>(&access)) {
    Value *value = builder.CreateZExt(builder.CreateBitCast(store->getValueOperand(), bits), bytes);
    builder.CreateAlignedStore(value, pointer, Align(1), access.isVolatile());
    return replace(access, nullptr);
  }
  Value *value = builder.CreateAlignedLoad(bytes, pointer, Align(1), access.isVolatile());
  replace(access, builder.CreateBitCast(builder.CreateTrunc(value, bits), type));
}

/// Makes a multiply-add of a sum or difference that is the only use of a product, as Clang does
/// within an expression.
void contract(IRBuilder<> &builder, Instruction &sum) {
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  for (const unsigned side : {0, 1}) {
    Value *a = nullptr, *b = nullptr, *c = sum.getOperand(1 - side);
    auto *product = dyn_cast<Instruction>(sum.getOperand(side));
    if (!product || product->getParent() != sum.getParent() ||
        !match(product, m_OneUse(m_FMul(m_Value(a), m_Value(b)))))
      continue;
    builder.setFastMathFlags(sum.getFastMathFlags() & product->getFastMathFlags());
    if (Value *&negated = side == 0 ? c : a; subtracts) negated = builder.CreateFNeg(negated);
    replace(sum, builder.CreateIntrinsic(Intrinsic::fmuladd, sum.getType(), {a, b, c}));
    return replace(*product, nullptr);
  }
}

/// SPIR-V has one operand for each block that leads here, and LLVM one for each edge.
void coverEveryEdge(PHINode &phi) {
  if (phi.getParent()->hasNPredecessors(phi.getNumIncomingValues())) return;
  DenseMap<BasicBlock *, Value *> values;
  for (const auto &[block, value] : zip(phi.blocks(), phi.incoming_values())) values[block] = value;
  phi.removeIncomingValueIf([](unsigned) { return true; }, /*DeletePHIIfEmpty=*/false);
  for (BasicBlock *from : predecessors(phi.getParent()))
    if (Value *value = values.lookup(from)) phi.addIncoming(value, from);
}

void adaptInstruction(Instruction &instruction, bool mayContract) {
  IRBuilder<> builder(&instruction);
  switch (instruction.getOpcode()) {
  case Instruction::Alloca: // The translator puts its temporaries wherever it needs them.
    if (BasicBlock &entry = instruction.getFunction()->getEntryBlock();
        instruction.getParent() != &entry)
      instruction.moveBefore(entry.begin());
    return;
  case Instruction::PHI: return coverEveryEdge(cast<PHINode>(instruction));
  case Instruction::FAdd:
  case Instruction::FSub:
    if (mayContract) contract(builder, instruction);
    return;
  case Instruction::Load:
  case Instruction::Store: return widenBooleanAccess(builder, instruction);
  case Instruction::Call:
    if (auto *copy = dyn_cast<MemCpyInst>(&instruction)) return allowOverlap(*copy);
    return dropIfMisplaced(cast<CallInst>(instruction));
  default: return;
  }
}

/// A producer's jump threading leaves branches that reach one block both directly and through an
/// empty one, which they share with others. LLVM keeps those. As selects, they let the vectoriser
/// see a plain `if` around them, which it can skip when no lane takes it.
void selectInsteadOfBranch(BasicBlock &block) {
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  if (!branch || !branch->isConditional()) return;
  for (const unsigned side : {0, 1}) {
    BasicBlock *detour = branch->getSuccessor(side), *join = branch->getSuccessor(1 - side);
    if (detour == join || !isa<BranchInst>(detour->front()) ||
        detour->getSingleSuccessor() != join || !detour->hasNPredecessorsOrMore(2))
      continue;
    IRBuilder<> builder(branch);
    for (PHINode &phi : join->phis()) {
      Value *taken = phi.getIncomingValueForBlock(side == 0 ? detour : &block);
      Value *other = phi.getIncomingValueForBlock(side == 0 ? &block : detour);
      phi.setIncomingValueForBlock(&block,
                                   builder.CreateSelect(branch->getCondition(), taken, other));
    }
    builder.CreateBr(join);
    return replace(*branch, nullptr);
  }
}

void adaptFunction(Function &function) {
  for_each(function, selectInsteadOfBranch);
  moveAggregatesThroughMemory(function);
  // Any function may lead to a barrier.
  function.setConvergent();
  if (function.getCallingConv() != CallingConv::SPIR_KERNEL)
    function.setCallingConv(CallingConv::SPIR_FUNC);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallInst>(user)) call->setCallingConv(CallingConv::SPIR_FUNC);

  // Before SPIR-V 1.4, OpImageWrite cannot say that its integers are unsigned.
  if (StringRef name = function.getName();
      function.isDeclaration() && name.consume_front("_Z12write_imagei"))
    function.setName(("_Z22__write_image_integers" + name).str());
}

/// Moves the translator's built-ins out of the way, and gives the module's own symbols their names
/// back, unless those are LLVM's.
void separateNames(Module &module, ArrayRef<std::string> imports) {
  const StringSet<> imported(llvm::from_range, imports);
  for (Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic() &&
        !imported.contains(function.getName()))
      function.setName((function.getName() + builtinSuffix).str());
  for (GlobalObject &object : module.global_objects())
    if (StringRef name = object.getName();
        name.consume_front(ownPrefix) && !name.starts_with("llvm."))
      object.setName(name.str());
}

} // namespace

void adaptModule(Module &module, ArrayRef<std::string> kernels, ArrayRef<std::string> imports) {
  StripDebugInfo(module);
  for (const std::string &name : kernels) {
    checkKernel(module.getFunction(name), name);
    nameParameters(*module.getFunction(name));
  }
  attachSubGroupCounts(module);
  const bool mayContract = module.getNamedMetadata("opencl.enable.FP_CONTRACT");
  while (!module.named_metadata_empty()) module.eraseNamedMetadata(&*module.named_metadata_begin());

  for_each(module.globals(), adaptVariable);
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      adaptInstruction(instruction, mayContract);
  for (Function &function : module)
    if (!function.isIntrinsic()) adaptFunction(function);
  separateNames(module, imports);
}

} // namespace weft::spirv
