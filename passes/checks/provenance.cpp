#include "checks/provenance.h"

#include "checks/verbatim.h"
#include "common/primitives.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace weft {
namespace {

constexpr std::array fields{&Provenance::object, &Provenance::offset, &Provenance::readable,
                            &Provenance::writable, &Provenance::origin};

/// The pointer that this one is a cast of, or an offset from.
const Value *parentOf(const Value *pointer) {
  return isa<GEPOperator, AddrSpaceCastOperator, FreezeInst>(pointer)
             ? cast<User>(pointer)->getOperand(0)
             : nullptr;
}

bool isWeftsOwn(const Value *pointer) {
  return (isa<GlobalVariable>(pointer) && pointer->getName().starts_with("weft.")) ||
         calledPrimitive(*pointer) == Primitive::PrintfBuffer;
}

/// Collects the pointers that went into an integer, and says if it is one of them plus an offset.
bool isAddress(Value *integer, SmallVectorImpl<Value *> &pointers, unsigned depth = 0) {
  if (auto *address = dyn_cast<PtrToIntOperator>(integer)) {
    pointers.push_back(address->getPointerOperand());
    return true;
  }
  const auto *step = dyn_cast<Operator>(integer);
  if (!step || depth == 6 || !Instruction::isBinaryOp(step->getOpcode())) return false;
  const bool left = isAddress(step->getOperand(0), pointers, depth + 1);
  const bool right = isAddress(step->getOperand(1), pointers, depth + 1);
  if (step->getOpcode() == Instruction::Sub) return left;
  return (left || right) &&
         is_contained({Instruction::Add, Instruction::And, Instruction::Or}, step->getOpcode());
}

std::string describe(const Value &variable) {
  StringRef name;
  if (const auto *slot = dyn_cast<AllocaInst>(&variable)) {
    name = sourceNameOf(*slot);
  } else {
    // Clang puts a function's name before those of its variables, and LLVM numbers duplicates.
    StringRef rest = variable.getName();
    for (StringRef part; !rest.empty();)
      if (std::tie(part, rest) = rest.split('.'); !part.empty() && !isDigit(part.front()))
        name = part;
    if (variable.getName().starts_with(".str")) return "a string";
  }
  constexpr const char *spaces[] = {"private", "global", "constant", "local"};
  const std::string space = spaces[variable.getType()->getPointerAddressSpace() % 4];
  return name.empty() ? "a " + space + " variable"
                      : "the " + space + " variable '" + name.str() + "'";
}

} // namespace

PointerTracker::PointerTracker(Function &kernel, const KernelInfo &info, CheckBuilder &builder)
    : kernel_(kernel), info_(info), builder_(builder) {
  for ([[maybe_unused]] const uint64_t object : {checked::Nothing, checked::Stray})
    builder_.addObject("", 0, 0, false);
  findKinds();

  // Even one that this kernel never names: another may have left a pointer to it.
  for (GlobalVariable &variable : kernel.getParent()->globals()) {
    if (isWeftsOwn(&variable) || variable.isDeclaration()) continue;
    if (variable.getAddressSpace() != AddressSpace::Local || !variable.hasZeroLiveUses())
      escaping_.push_back(&variable);
  }
  for (Instruction &slot : kernel.getEntryBlock())
    if (isa<AllocaInst>(slot) && PointerMayBeCaptured(&slot, true)) escaping_.push_back(&slot);
}

unsigned PointerTracker::kindsOf(const Value *pointer) const {
  if (const auto found = kinds_.find(pointer); found != kinds_.end()) return found->second;
  if (const Value *parent = parentOf(pointer)) return kindsOf(parent);
  if (isa<PHINode, SelectInst>(pointer)) return 0; // so far
  if (isWeftsOwn(pointer)) return Trusted;
  if (const auto *argument = dyn_cast<Argument>(pointer);
      argument && info_.arguments[argument->getArgNo()].kind == ArgumentKind::Value)
    return Trusted;
  if (isa<ConstantPointerNull, UndefValue>(pointer)) return Other;
  if (!isa<Argument, GlobalVariable, AllocaInst>(pointer)) return Stray;
  return pointer->getType()->getPointerAddressSpace() == AddressSpace::Local ? Local : Other;
}

void PointerTracker::findKinds() {
  const ReversePostOrderTraversal<Function *> blocks(&kernel_);
  for (bool changed = true; changed;) {
    changed = false;
    for (const BasicBlock *block : blocks)
      for (const Instruction &pointer : *block) {
        if (!pointer.getType()->isPointerTy() ||
            !(parentOf(&pointer) || isa<PHINode, SelectInst>(pointer)))
          continue;
        unsigned kinds = 0;
        for (const Value *source : pointer.operands())
          if (source->getType()->isPointerTy()) kinds |= kindsOf(source);
        changed |= std::exchange(kinds_[&pointer], kinds) != kinds;
      }
  }
}

Provenance PointerTracker::follow(Value *pointer) {
  if (const auto found = known_.find(pointer); found != known_.end()) return found->second;
  const Provenance result = compute(pointer);
  return known_[pointer] = result;
}

Provenance PointerTracker::compute(Value *pointer) {
  if (auto *phi = dyn_cast<PHINode>(pointer)) return merge(*phi);
  if (auto *choice = dyn_cast<SelectInst>(pointer)) {
    const Provenance ifTrue = follow(choice->getTrueValue()),
                     ifFalse = follow(choice->getFalseValue());
    builder_.SetInsertPoint(choice);
    Provenance chosen{};
    for (const auto field : fields)
      chosen.*field = builder_.CreateSelect(choice->getCondition(), ifTrue.*field, ifFalse.*field);
    return chosen;
  }
  if (parentOf(pointer)) {
    Provenance moved = follow(cast<User>(pointer)->getOperand(0));
    if (auto *element = dyn_cast<GEPOperator>(pointer)) {
      isa<Instruction>(pointer) ? builder_.SetInsertPoint(cast<Instruction>(pointer))
                                : builder_.atEntry();
      moved.offset = builder_.CreateAdd(
          moved.offset, emitGEPOffset(&builder_, kernel_.getDataLayout(), element, true));
    }
    return moved;
  }

  const unsigned kind = kindsOf(pointer);
  if (kind == Trusted) return whole(checked::Nothing, UINT64_MAX, UINT64_MAX);
  if (kind == Stray) return ofStray(pointer);
  if (const auto *argument = dyn_cast<Argument>(pointer)) return ofArgument(*argument);
  return isa<GlobalVariable, AllocaInst>(pointer) ? ofVariable(*pointer)
                                                  : whole(checked::Nothing, 0, 0);
}

Provenance PointerTracker::merge(PHINode &phi) {
  builder_.SetInsertPoint(&phi);
  Provenance merged{};
  for (const auto field : fields)
    merged.*field = builder_.CreatePHI(builder_.getInt64Ty(), phi.getNumIncomingValues());
  known_[&phi] = merged;
  for (const auto &[pointer, from] : zip(phi.incoming_values(), phi.blocks())) {
    const Provenance incoming = follow(pointer);
    for (const auto field : fields)
      cast<PHINode>(merged.*field)->addIncoming(incoming.*field, from);
  }
  return merged;
}

Provenance PointerTracker::whole(uint64_t object, uint64_t readable, uint64_t writable) {
  Value *zero = builder_.getInt64(0);
  return {builder_.getInt64(object), zero, builder_.getInt64(readable), builder_.getInt64(writable),
          zero};
}

Provenance PointerTracker::ofArgument(const Argument &argument) {
  using checked::Bounds;
  const size_t slot = info_.arguments[argument.getArgNo()].offset;
  builder_.atEntry();
  Value *table =
      builder_.read(builder_.getPtrTy(), builder_.state, offsetof(checked::State, arguments));
  const auto read = [&](size_t field) {
    return builder_.read(builder_.getInt64Ty(), table,
                         slot / sizeof(void *) * sizeof(Bounds) + field);
  };
  return {builder_.getInt64(builder_.addObject("", 0, slot, false)), read(offsetof(Bounds, offset)),
          read(offsetof(Bounds, readable)), read(offsetof(Bounds, writable)), builder_.getInt64(0)};
}

Provenance PointerTracker::ofVariable(Value &variable) {
  const DataLayout &layout = kernel_.getDataLayout();
  const auto *global = dyn_cast<GlobalVariable>(&variable);
  const uint64_t bytes = global ? layout.getTypeAllocSize(global->getValueType())
                                : *cast<AllocaInst>(variable).getAllocationSize(layout);
  const bool isConstant = global && global->isConstant();
  return whole(builder_.addObject(describe(variable), bytes, 0, isConstant), bytes,
               isConstant ? 0 : bytes);
}

Provenance PointerTracker::ofStray(Value *pointer) {
  SmallVector<Value *, 2> sources;
  const bool hasSource = Operator::getOpcode(pointer) == Instruction::IntToPtr &&
                         isAddress(cast<User>(pointer)->getOperand(0), sources) &&
                         sources.size() == 1;
  Value *sourceOffset = hasSource ? follow(sources.front()).offset : nullptr;
  isa<Instruction>(pointer) ? builder_.SetInsertPoint(cast<Instruction>(pointer)->getNextNode())
                            : builder_.atEntry();

  const auto addressOf = [&](Value *any) {
    return builder_.CreatePtrToInt(any, builder_.getInt64Ty());
  };
  Provenance stray = whole(checked::Stray, 0, 0);
  stray.origin = addressOf(hasSource ? sources.front() : pointer);
  if (hasSource) {
    stray.origin = builder_.CreateSub(stray.origin, sourceOffset);
    stray.offset = builder_.CreateSub(addressOf(pointer), stray.origin);
  }
  return stray;
}

void PointerTracker::exposeVariables(bool hasStrays) {
  if (!hasStrays) erase_if(escaping_, [&](Value *one) { return kindsOf(one) != Local; });
  const auto objects =
      to_vector(map_range(escaping_, [&](Value *one) { return follow(one).object; }));
  builder_.atEntry();
  // Each work-item has private variables of its own. The others stay put while a thread runs.
  Value *isFirst = builder_.CreateIsNull(builder_.readState(offsetof(checked::State, exposed)));
  for (const auto &[variable, object] : zip_equal(escaping_, objects)) {
    const bool isPrivate = isa<AllocaInst>(variable);
    builder_.callIf(isPrivate ? builder_.getTrue() : isFirst, offsetof(checked::State, expose),
                    {object, variable, builder_.getInt64(isPrivate)});
  }
}

} // namespace weft
