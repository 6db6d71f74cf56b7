#include "effects/dependences.h"

#include "common/image_functions.h"
#include "common/primitives.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace weft {
namespace {

using enum Dependences::Source;

constexpr unsigned inexact = Rounding | Relaxation;

bool isGlobal(const Value &pointer) {
  const auto *type = dyn_cast<PointerType>(pointer.getType());
  return !type ||
         !is_contained({AddressSpace::Private, AddressSpace::Local}, type->getAddressSpace());
}

/// Contraction is decided alike for optimised code and the scalar path.
bool isRelaxed(const Instruction &instruction) {
  if (!isa<FPMathOperator>(instruction)) return false;
  FastMathFlags flags = instruction.getFastMathFlags();
  flags.setAllowContract(false);
  return flags.any();
}

bool nameHas(const Function &function, ArrayRef<StringRef> parts) {
  return any_of(parts, [&](StringRef part) { return function.getName().contains(part); });
}

/// Whether the least change of an operand can change the result by any amount.
bool hasThreshold(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return nameHas(*call->getCalledFunction(), {"floor", "ceil", "trunc", "round", "rint", "4step",
                                                "4sign", "fmod", "remainder", "logb", "fpclass"});
  const auto isReal = [](const Value *value) { return value->getType()->isFPOrFPVectorTy(); };
  return isa<FCmpInst, CastInst>(instruction) && isReal(instruction.getOperand(0)) &&
         !isReal(&instruction);
}

/// Whether it looks for the NaNs or infinities that its own flags rule out.
bool contradictsItsFlags(const Instruction &instruction) {
  const auto *test = dyn_cast<FCmpInst>(&instruction);
  if (!test || (!test->hasNoNaNs() && !test->hasNoInfs())) return false;
  const auto *limit = dyn_cast<Constant>(test->getOperand(1));
  return test->getOperand(0) == test->getOperand(1) ||
         is_contained({FCmpInst::FCMP_ORD, FCmpInst::FCMP_UNO}, test->getPredicate()) ||
         (limit && !limit->isZeroValue() && !limit->isFiniteNonZeroFP());
}

bool onlyMovesBits(const Instruction &instruction) {
  return instruction.isShift() || instruction.isBitwiseLogicOp() ||
         isa<BitCastInst, ZExtInst, TruncInst, PHINode, SelectInst, LoadInst, InsertElementInst,
             ExtractElementInst, ShuffleVectorInst>(instruction);
}

/// Whether what is left in memory is the same in any order of such operations.
bool commutes(const Instruction &atomic) {
  using enum AtomicRMWInst::BinOp;
  const auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  return update &&
         is_contained({Add, Sub, And, Or, Xor, Min, Max, UMin, UMax}, update->getOperation());
}

bool polls(const Instruction &access) {
  return !isa<StoreInst>(access) && (access.isAtomic() || access.isVolatile());
}

/// Whether repeating it makes progress by itself, as a compare-and-swap sum or a counter does.
bool advances(const Instruction &access) {
  if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access))
    return !isa<Constant>(exchange->getCompareOperand());
  const auto *update = dyn_cast<AtomicRMWInst>(&access);
  const auto *step = update ? dyn_cast<Constant>(update->getValOperand()) : nullptr;
  return step && !step->isNullValue() &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation());
}

const Value *addressOf(const Instruction &access) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(access) ? access.getOperand(0)
                                                       : getLoadStorePointerOperand(&access);
}

} // namespace

Dependences::Dependences(Function &kernel, bool acrossDevices)
    : acrossDevices_(acrossDevices), postDominators_(kernel) {
  cycles_.compute(kernel);
  settle(kernel);
  findRaces(kernel);
  settle(kernel);
  // Whatever is written under a lock may show who had it first.
  const bool hasLocks = takesLocks(kernel);
  waits = hasLocks || any_of(pollingCycles_, [&](const Cycle *cycle) { return mayWaitIn(*cycle); });
  if (hasLocks)
    for (auto &[object, written] : written_) written.sources |= Order;
}

const Dependences::Written *Dependences::writesTo(Object object) const {
  const auto entry = written_.find(object);
  return entry == written_.end() ? nullptr : &entry->second;
}

const Dependences::Access &Dependences::accessThrough(const Value &pointer) {
  const auto [entry, isNew] = accesses_.try_emplace(&pointer);
  Access &access = entry->second;
  if (!isNew) return access;
  SmallSetVector<const Value *, 8> origins;
  origins.insert(&pointer);
  for (size_t i = 0; i < origins.size(); ++i) {
    const Value *origin = origins[i];
    if (isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator, FreezeInst>(origin))
      origins.insert(cast<User>(origin)->getOperand(0));
    else if (isa<PHINode, SelectInst>(origin))
      origins.insert_range(
          drop_begin(cast<User>(origin)->operand_values(), isa<SelectInst>(origin)));
    else if (isa<Argument, GlobalVariable, AllocaInst>(origin) || calledPrimitive(*origin))
      access.objects.push_back(origin);
    else if (isa<ConstantData>(origin))
      continue;
    else if (isGlobal(*origin))
      access.objects.push_back(nullptr), followsStoredPointers = true;
    else
      access.isStoredLocalPointer = true;
  }
  return access;
}

void Dependences::add(unsigned &known, unsigned sources) {
  hasChanged_ |= (sources & ~known) != 0;
  known |= sources;
}

unsigned Dependences::read(const Value &pointer) {
  const Access &access = accessThrough(pointer);
  steersByRounding |= (sourcesOf(&pointer) & Threshold) != 0;
  unsigned sources = access.isStoredLocalPointer ? inAnyObject_ : 0;
  for (const Object object : access.objects) {
    if (!object) return inAnyObject_;
    for (const Written *written : {writesTo(object), writesTo(nullptr)})
      if (written) sources |= written->sources;
    if (!isGlobal(*object)) sources |= inAnyVariable_;
  }
  return sources;
}

void Dependences::write(const Instruction &instruction, const Value &pointer, unsigned sources,
                        Type *type) {
  const Access &access = accessThrough(pointer);
  steersByRounding |= (sourcesOf(&pointer) & Threshold) != 0;
  sources |= Id | reaching_.lookup(instruction.getParent());
  add(inAnyObject_, sources);
  if (access.isStoredLocalPointer) add(inAnyVariable_, sources);
  for (const Object object : access.objects) {
    add(written_[object].sources, sources);
    if (type) written_[object].types.insert(type);
  }
}

unsigned Dependences::inexactness(const Instruction &instruction) const {
  if (!instruction.getType()->isFPOrFPVectorTy()) return 0;
  if (isRelaxed(instruction)) return Relaxation;
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call) return acrossDevices_ && isa<BinaryOperator>(instruction) ? Rounding : 0;

  const Function &callee = *call->getCalledFunction();
  if (any_of(instructions(callee), isRelaxed)) return Relaxation;
  if (acrossDevices_)
    return nameHas(callee, {"native_", "half_", "fast_", "read_image"}) ? Relaxation : Rounding;
  return 0;
}

unsigned Dependences::visitCall(const CallInst &call, unsigned operands) {
  const Function &callee = *call.getCalledFunction();
  if (const auto primitive = asPrimitive(callee)) {
    const bool isUniform =
        is_contained({Primitive::WorkDimensions, Primitive::GlobalSize, Primitive::GlobalOffset,
                      Primitive::LocalSize, Primitive::EnqueuedLocalSize, Primitive::GroupCount},
                     *primitive);
    // What a sub-group gives depends on which of its work-items take part.
    return operands | (isUniform ? 0 : Id) |
           (isCollective(primitive) ? reaching_.lookup(call.getParent()) : 0);
  }
  // On a card, printf fails once its buffer is full.
  if (nameHas(callee, {"__weft_printf_"})) return acrossDevices_ ? Unspecified : 0;
  if (const auto image = ImageFunction::named(callee.getName()); image && callee.isDeclaration()) {
    if (image->job == ImageFunction::Write) write(call, *call.getArgOperand(0), operands, nullptr);
    return operands | (image->job == ImageFunction::Read ? read(*call.getArgOperand(0)) : 0);
  }
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
      intrinsic &&
      (intrinsic->isAssumeLikeIntrinsic() || intrinsic->getIntrinsicID() == Intrinsic::prefetch))
    return operands;

  const auto pointers = make_filter_range(call.args(), [&](const Use &use) {
    return use->getType()->isPointerTy() && !call.doesNotAccessMemory();
  });
  for (const Use &use : pointers)
    if (!call.onlyWritesMemory(use.getOperandNo())) operands |= read(*use);
  for (const Use &use : pointers)
    if (!call.onlyReadsMemory(use.getOperandNo())) write(call, *use, operands, nullptr);
  return operands;
}

unsigned Dependences::visitAtomic(const Instruction &atomic, unsigned operands) {
  const Value &pointer = *addressOf(atomic);
  write(atomic, pointer, operands | (commutes(atomic) ? 0 : Order),
        atomic.getOperand(1)->getType());
  return operands | read(pointer) | Id | Order | Polling;
}

/// Returns what the instruction's value depends on.
unsigned Dependences::visit(const Instruction &instruction, unsigned operands) {
  if (const auto *phi = dyn_cast<PHINode>(&instruction)) {
    for (const BasicBlock *from : phi->blocks())
      operands |= reaching_.lookup(from) | sourcesOf(from->getTerminator());
  } else if (const auto *load = dyn_cast<LoadInst>(&instruction)) {
    const Value &pointer = *load->getPointerOperand();
    const bool isShared = !all_of(accessThrough(pointer).objects, [](Object object) {
      return isa_and_present<AllocaInst>(object);
    });
    operands |= read(pointer) | (!load->isSimple() && isShared ? Polling : 0);
  } else if (const auto *store = dyn_cast<StoreInst>(&instruction)) {
    write(*store, *store->getPointerOperand(), operands | sourcesOf(store),
          store->getValueOperand()->getType());
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    operands = visitAtomic(instruction, operands);
  } else if (const auto *call = dyn_cast<CallInst>(&instruction)) {
    operands = visitCall(*call, operands);
  }

  if (!onlyMovesBits(instruction)) operands &= ~FloatBits;
  if (isa<BitCastInst>(instruction) && instruction.getOperand(0)->getType()->isFPOrFPVectorTy())
    operands |= FloatBits;
  const auto *test = dyn_cast<ICmpInst>(&instruction);
  if ((operands & Id) && (isa<SwitchInst>(instruction) || (test && test->isEquality())))
    operands |= OneItem;
  if ((operands & inexact) && hasThreshold(instruction)) operands |= Threshold;
  return operands | inexactness(instruction) | (contradictsItsFlags(instruction) ? Unspecified : 0);
}

/// The blocks that a branch decides on lie between its successors and its post-dominator.
void Dependences::branchOn(const BasicBlock &block, unsigned condition) {
  const DomTreeNode *join = postDominators_[&block]->getIDom();
  for (const BasicBlock *successor : successors(&block))
    for (const DomTreeNode *node = postDominators_[successor]; node && node != join;
         node = node->getIDom())
      add(reaching_[node->getBlock()], condition);
}

void Dependences::settle(Function &kernel) {
  const ReversePostOrderTraversal<Function *> blocks(&kernel);
  DenseMap<const BasicBlock *, unsigned> spread;
  do {
    hasChanged_ = false;
    for (const BasicBlock *block : blocks) {
      for (const Instruction &instruction : *block) {
        unsigned operands = 0;
        for (const Value *operand : instruction.operands()) operands |= sourcesOf(operand);
        const unsigned sources = visit(instruction, operands);
        add(values_[&instruction], sources);
      }

      const unsigned condition = sourcesOf(block->getTerminator());
      if (const unsigned all = condition | reaching_.lookup(block);
          std::exchange(spread[block], all) != all)
        branchOn(*block, all);
      const Cycle *cycle = cycles_.getCycle(block);
      if (!cycle ||
          all_of(successors(block), [&](const BasicBlock *next) { return cycle->contains(next); }))
        continue;
      steersByRounding |= (condition & Threshold) != 0;
      if (condition & Polling) pollingCycles_.insert(cycle);
    }
  } while (hasChanged_);
}

/// The two races that another order of the work-items may not show.
void Dependences::findRaces(const Function &kernel) {
  for (const Instruction &instruction : instructions(kernel)) {
    const Value *pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer || !isGlobal(*pointer)) continue;
    const auto &objects = accessThrough(*pointer).objects;
    if (any_of(objects, [](Object object) { return !object || !isGlobal(*object); })) continue;

    // All work-items update one place, as in `*sum += x[i]`.
    if (const auto *store = dyn_cast<StoreInst>(&instruction);
        store && !(sourcesOf(pointer) & Id) && (sourcesOf(store->getValueOperand()) & Id) &&
        !(reaching_.lookup(store->getParent()) & OneItem))
      values_[store] |= Order;
    // The kernel watches memory that only the host or another launch can change.
    if (const auto *load = dyn_cast<LoadInst>(&instruction);
        load && load->isAtomic() &&
        none_of(objects, [&](Object object) { return writesTo(object); }))
      values_[load] |= Unspecified;
  }
}

bool Dependences::mayWaitIn(const Cycle &cycle) {
  SmallPtrSet<Object, 4> polled, advanced;
  for (const BasicBlock *block : cycle.blocks())
    for (const Instruction &instruction : *block)
      if (const Value *pointer = addressOf(instruction); pointer && polls(instruction))
        (advances(instruction) ? advanced : polled).insert_range(accessThrough(*pointer).objects);
  return any_of(polled, [&](Object object) { return !advanced.contains(object); });
}

/// Whether the kernel waits on an object that it also writes outside such a loop, as in releasing a
/// lock. The loop of a compare-and-swap sum is no such thing.
bool Dependences::takesLocks(const Function &kernel) {
  SmallPtrSet<Object, 4> awaited, released;
  for (const Instruction &instruction : instructions(kernel)) {
    const Value *pointer = addressOf(instruction);
    if (!pointer) continue;
    const bool isWaiting = pollingCycles_.contains(cycles_.getCycle(instruction.getParent()));
    if (isWaiting ? polls(instruction) : !isa<LoadInst>(instruction))
      (isWaiting ? awaited : released).insert_range(accessThrough(*pointer).objects);
  }
  return any_of(awaited, [&](Object object) { return released.contains(object); });
}

} // namespace weft
