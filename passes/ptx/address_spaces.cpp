#include "ptx/passes.h"

#include "common/primitives.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace weft::ptx {
namespace {

unsigned mapSpace(unsigned space) {
  if (space == AddressSpace::Constant) return AddressSpace::Global;
  return space == AddressSpace::Generic ? AddressSpace::Private : space;
}

class Renumbering final : ValueMapTypeRemapper, ValueMaterializer {
public:
  explicit Renumbering(Module &module) : module_(module) {}

  void run() {
    for (GlobalVariable *variable : to_vector(make_pointer_range(module_.globals())))
      replace(*variable);
    for (Function *function : to_vector(make_pointer_range(module_))) replace(*function);

    for (GlobalVariable &variable : module_.globals())
      if (variable.hasInitializer()) variable.setInitializer(map(variable.getInitializer()));
    for (const auto &[variable, initialiser] : initialisers_)
      variable->setInitializer(map(initialiser));
    for (Function &function : module_) rewriteBody(function);

    for (GlobalValue *old : replaced_) {
      old->removeDeadConstantUsers();
      old->eraseFromParent();
    }
    for (Function &function : make_early_inc_range(module_))
      if (const auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*renamed);
        function.eraseFromParent();
      }
  }

private:
  Type *remapType(Type *type) override {
    if (Type *known = types_.lookup(type)) return known;
    Type *mapped = rebuild(type);
    return types_[type] = mapped;
  }

  Type *rebuild(Type *type) {
    LLVMContext &context = type->getContext();
    if (type->isPointerTy())
      return PointerType::get(context, mapSpace(type->getPointerAddressSpace()));
    if (const auto *opaque = dyn_cast<TargetExtType>(type)) return opaque->getLayoutType();

    const auto parts = map_to_vector(type->subtypes(), [&](Type *part) { return remapType(part); });
    if (equal(parts, type->subtypes())) return type;
    if (type->isArrayTy()) return ArrayType::get(parts[0], type->getArrayNumElements());
    if (type->isVectorTy()) return type->getWithNewType(parts[0]);
    if (const auto *record = dyn_cast<StructType>(type))
      return StructType::get(context, parts, record->isPacked());
    return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), type->isFunctionVarArg());
  }

  /// Makes the constants that LLVM's mapper would get wrong.
  Value *materialize(Value *value) override {
    if (isa<ConstantTargetNone>(value)) return Constant::getNullValue(remapType(value->getType()));
    auto *cast = dyn_cast<ConstantExpr>(value);
    if (!cast || cast->getOpcode() != Instruction::AddrSpaceCast) return nullptr;
    Type *type = remapType(cast->getType());
    // Clang writes NULL as a cast of the generic one.
    if (cast->getOperand(0)->isNullValue()) return Constant::getNullValue(type);
    return ConstantExpr::getPointerCast(map(cast->getOperand(0)), type);
  }

  Constant *map(Constant *constant) { return MapValue(constant, values_, RF_None, this, this); }

  void supersede(GlobalValue &old, GlobalValue &replacement) {
    replacement.takeName(&old);
    values_[&old] = &replacement;
    replaced_.push_back(&old);
  }

  void replace(GlobalVariable &old) {
    Type *type = remapType(old.getValueType());
    if (type == old.getValueType() && remapType(old.getType()) == old.getType()) return;
    auto *variable =
        new GlobalVariable(module_, type, old.isConstant(), old.getLinkage(), nullptr, "", &old,
                           old.getThreadLocalMode(), mapSpace(old.getAddressSpace()));
    variable->copyAttributesFrom(&old);
    if (old.hasInitializer()) initialisers_.emplace_back(variable, old.getInitializer());
    old.setInitializer(nullptr);
    supersede(old, *variable);
  }

  void replace(Function &old) {
    auto *type = cast<FunctionType>(remapType(old.getFunctionType()));
    if (type == old.getFunctionType()) return;
    Function *function = Function::Create(type, old.getLinkage(), "", module_);
    function->copyAttributesFrom(&old);
    function->splice(function->end(), &old);
    for (const auto &[from, to] : zip_equal(old.args(), function->args())) {
      to.takeName(&from);
      values_[&from] = &to;
    }
    supersede(old, *function);
    function->updateAfterNameChange(); // it may be an intrinsic
  }

  void rewriteBody(Function &function) {
    for (Instruction &instruction : instructions(function))
      RemapInstruction(&instruction, values_, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs,
                       this, this);
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (isa<AddrSpaceCastInst>(instruction) &&
          instruction.getType() == instruction.getOperand(0)->getType()) {
        instruction.replaceAllUsesWith(instruction.getOperand(0));
        instruction.eraseFromParent();
      }
  }

  Module &module_;
  DenseMap<Type *, Type *> types_;
  ValueToValueMapTy values_;
  SmallVector<std::pair<GlobalVariable *, Constant *>> initialisers_;
  SmallVector<GlobalValue *> replaced_;
};

} // namespace

void mapAddressSpaces(Module &module) { Renumbering(module).run(); }

} // namespace weft::ptx
