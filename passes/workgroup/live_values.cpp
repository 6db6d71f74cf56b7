#include "workgroup/live_values.h"

#include "thresholds.h"
#include "verify/expect.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {
namespace {

constexpr StringLiteral carriedMark = "weft.carried";

/// For each value that is live across any barrier, the barriers across which it is.
using Crossings = MapVector<Instruction *, SmallBitVector>;

BasicBlock *blockOfUse(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  auto *phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

Crossings findCrossings(Function &kernel, ArrayRef<BarrierEdge> barriers) {
  DenseMap<BasicBlock *, unsigned> numbers;
  for (const auto &[number, barrier] : enumerate(barriers)) numbers[barrier.resume] = number;

  Crossings crossings;
  for (Instruction &value : instructions(kernel)) {
    SmallVector<BasicBlock *> pending(map_range(value.uses(), blockOfUse));
    SmallPtrSet<BasicBlock *, 16> liveIn;
    while (!pending.empty()) {
      BasicBlock *block = pending.pop_back_val();
      if (block == value.getParent() || !liveIn.insert(block).second) continue;
      if (const auto found = numbers.find(block); found != numbers.end())
        crossings.try_emplace(&value, barriers.size()).first->second.set(found->second);
      append_range(pending, predecessors(block));
    }
  }
  return crossings;
}

/// Makes each use of `value` take whichever came last: `value` itself or one of its `copies`.
void useNearest(Instruction &value, ArrayRef<Value *> copies) {
  SSAUpdater updater;
  updater.Initialize(value.getType(), value.getName());
  updater.AddAvailableValue(value.getParent(), &value);
  for (Value *copy : copies) updater.AddAvailableValue(cast<Instruction>(copy)->getParent(), copy);
  for (Use *use : to_vector(make_pointer_range(value.uses())))
    updater.RewriteUseAfterInsertions(*use);
}

/// What is computed from the step's size or from a work-item's place in it: the addresses in
/// private arrays. Each version of each region has a step of its own, so none may be carried.
SetVector<Value *> findStepValues(Function &kernel) {
  SetVector<Value *> values;
  for (const auto &[call, primitive] : primitivesIn(kernel))
    if (primitive == Primitive::StepIndex || primitive == Primitive::StepSize) values.insert(call);
  for (size_t i = 0; i < values.size(); ++i)
    for (User *user : values[i]->users())
      if (!cast<Instruction>(user)->mayReadOrWriteMemory()) values.insert(user);
  return values;
}

class Rematerialiser {
public:
  Rematerialiser(Function &kernel, function_ref<bool(const Value *)> isUniform)
      : isUniform_(isUniform), stepValues_(findStepValues(kernel)) {}

  bool isWorthRematerialising(Instruction &value) const {
    int budget = thresholds::rematerialisationBudget;
    return stepValues_.contains(&value) || (!isKept(value) && fits(value, budget));
  }

  Value *rematerialise(Value *value, BasicBlock &block) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || !isWorthRematerialising(*instruction)) return value;
    if (Value *known = copies_.lookup({value, &block})) return known;
    expect(!isa<PHINode>(value), "no phi of addresses in private arrays");
    Instruction *copy = instruction->clone();
    for (Use &operand : copy->operands()) operand = rematerialise(operand, block);
    copy->insertBefore(block.getTerminator()->getIterator());
    copy->setName(value->getName());
    return copies_[{value, &block}] = copy;
  }

private:
  bool isKept(const Instruction &value) const {
    return !calledPrimitive(value) && isUniform_(&value);
  }

  bool fits(Instruction &value, int &budget) const {
    if (isKept(value)) return true;
    if (const auto primitive = calledPrimitive(value)) return !isCollective(primitive);
    const bool cheap = value.getType()->isIntOrPtrTy() && !value.mayReadOrWriteMemory() &&
                       !isa<PHINode, FreezeInst>(value) && isSafeToSpeculativelyExecute(&value);
    if (!cheap || --budget < 0) return false;
    return all_of(value.operands(), [&](Value *operand) {
      return !isa<Instruction>(operand) || fits(*cast<Instruction>(operand), budget);
    });
  }

  function_ref<bool(const Value *)> isUniform_;
  const SetVector<Value *> stepValues_;
  DenseMap<std::pair<Value *, BasicBlock *>, Value *> copies_;
};

void rematerialiseCheapValues(Function &kernel, ArrayRef<BarrierEdge> barriers,
                              function_ref<bool(const Value *)> isUniform) {
  // All copies are made first, from the kernel as the analysis saw it.
  Rematerialiser rematerialiser(kernel, isUniform);
  MapVector<Instruction *, SmallVector<Value *>> copies;
  for (const auto &[value, crossed] : findCrossings(kernel, barriers))
    if (rematerialiser.isWorthRematerialising(*value))
      for (const unsigned barrier : crossed.set_bits())
        copies[value].push_back(rematerialiser.rematerialise(value, *barriers[barrier].resume));
  for (const auto &[value, made] : copies) useNearest(*value, made);
}

/// Gives each value a scratch variable. A phi shares one with its inputs where no barrier needs
/// both, so that a sum which grows in one region is not copied in the next.
class Slots {
public:
  Slots(const Crossings &crossings, function_ref<bool(const Value *)> isShared) {
    for (const auto &[value, crossed] : crossings) slots_[value] = {value, crossed};
    for (const auto &[value, crossed] : crossings) {
      if (isShared(value)) continue;
      SmallSetVector<Value *, 8> inputs;
      inputs.insert(value);
      for (size_t i = 0; i < inputs.size() && i < 16; ++i)
        if (auto *phi = dyn_cast<PHINode>(inputs[i])) inputs.insert_range(phi->incoming_values());
      for (Value *input : inputs)
        if (slots_.contains(input) && !isShared(input)) share(find(value), find(input));
    }
  }

  GlobalVariable &variableFor(Instruction &value, Scope scope, Type *type) {
    GlobalVariable *&variable = find(&value).variable;
    if (!variable)
      variable = &createScratch(*value.getModule(), scope, type,
                                value.getDataLayout().getABITypeAlign(type), value.getName());
    return *variable;
  }

private:
  struct Slot {
    Value *owner;
    SmallBitVector inUse;
    GlobalVariable *variable = nullptr;
  };

  Slot &find(Value *value) {
    Slot &slot = slots_.find(value)->second;
    return slot.owner == value ? slot : find(slot.owner);
  }

  static void share(Slot &a, Slot &b) {
    if (a.inUse.anyCommon(b.inUse)) return;
    a.inUse |= b.inUse;
    b.owner = a.owner;
  }

  DenseMap<Value *, Slot> slots_;
};

/// The values of which one copy serves the whole group.
SmallPtrSet<const Value *, 32> findShared(Function &kernel, const Crossings &crossings,
                                          ArrayRef<BarrierEdge> barriers,
                                          function_ref<bool(const Value *)> isUniform) {
  SmallBitVector divergent(barriers.size());
  for (const auto &[number, barrier] : enumerate(barriers))
    divergent[number] = barrier.kind == BarrierKind::Divergent;
  const LoopInfo loops = divergent.any() ? LoopInfo(DominatorTree(kernel)) : LoopInfo();
  SmallPtrSet<const Value *, 32> shared;
  for (const auto &[value, crossed] : crossings)
    if (isUniform(value) && !(crossed.anyCommon(divergent) && loops.getLoopFor(value->getParent())))
      shared.insert(value);
  return shared;
}

/// Keeps a value in a context array from its definition to its uses.
void demote(Instruction &value, const WorkItemLayout &items) {
  const auto uses = to_vector(make_pointer_range(value.uses()));
  Type *type = value.getType();
  Type *kept = type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(32) : type;
  GlobalVariable &variable =
      createScratch(*value.getModule(), Scope::WorkItem, kept,
                    value.getDataLayout().getABITypeAlign(kept), value.getName());
  IRBuilder<> builder(value.getParent(), *value.getInsertionPointAfterDef());
  const auto address = [&] { return builder.CreateGEP(kept, &variable, items.index(builder)); };
  Value *stored = builder.CreateSExt(&value, kept);
  builder.CreateStore(stored, address());
  // A phi needs the same value for each edge from one block.
  DenseMap<BasicBlock *, Value *> atEnds;
  for (Use *use : uses) {
    auto *user = cast<Instruction>(use->getUser());
    Value *once = nullptr;
    Value *&copy = isa<PHINode>(user) ? atEnds[blockOfUse(*use)] : once;
    if (!copy) {
      builder.SetInsertPoint(isa<PHINode>(user) ? blockOfUse(*use)->getTerminator() : user);
      copy = builder.CreateTrunc(builder.CreateLoad(kept, address(), value.getName()), type);
    }
    use->set(copy);
  }
}

/// Otherwise each value would be stored and loaded at each barrier that it crosses.
void demoteLongLivedValues(Function &kernel, ArrayRef<BarrierEdge> barriers,
                           const WorkItemLayout &items) {
  if (barriers.size() <= thresholds::manyCrossingsOfValue ||
      barriers.size() * kernel.getInstructionCount() <= thresholds::manyCrossings)
    return;
  const Crossings crossings = findCrossings(kernel, barriers);
  uint64_t total = 0;
  for (const auto &[value, crossed] : crossings) total += crossed.count();
  if (total <= thresholds::manyCrossings) return;
  // One with a use in nearly every region is loaded there anyway, and may then stay uniform.
  for (const auto &[value, crossed] : crossings)
    if (crossed.count() > thresholds::manyCrossingsOfValue &&
        !value->hasNUsesOrMore(crossed.count()))
      demote(*value, items);
}

void keepRemainingValues(Function &kernel, ArrayRef<BarrierEdge> barriers,
                         function_ref<bool(const Value *)> isUniform, const WorkItemLayout &items) {
  const Crossings crossings = findCrossings(kernel, barriers);
  expect(none_of(findStepValues(kernel),
                 [&](Value *value) { return crossings.contains(cast<Instruction>(value)); }),
         "no value that depends on the step to be carried across a barrier");
  const auto shared = findShared(kernel, crossings, barriers, isUniform);
  const auto isShared = [&](const Value *value) { return shared.contains(value); };
  Slots slots(crossings, isShared);
  MDNode *mark = MDNode::get(kernel.getContext(), {});

  // Loads go before the rematerialised values, which may use them.
  DenseMap<BasicBlock *, std::pair<Value *, Instruction *>> places;
  for (const BarrierEdge &barrier : barriers)
    for (BasicBlock *block : {barrier.arrive, barrier.resume}) {
      Instruction *first = &block->front();
      IRBuilder<> builder(first);
      places[block] = {items.index(builder), first};
    }

  for (const auto &[value, crossed] : crossings) {
    const Scope scope = isShared(value) ? Scope::Uniform : Scope::WorkItem;
    // `i1` values are kept in the width of a vector mask.
    Type *type = value->getType();
    Type *kept = type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(32) : type;
    GlobalVariable &variable = slots.variableFor(*value, scope, kept);
    IRBuilder<> builder(kernel.getContext());
    const auto addressIn = [&](BasicBlock *block) {
      const auto [index, place] = places.at(block);
      builder.SetInsertPoint(place);
      return scope == Scope::WorkItem ? builder.CreateGEP(kept, &variable, index) : &variable;
    };

    SmallVector<Value *> copies;
    for (const unsigned barrier : crossed.set_bits()) {
      Value *address = addressIn(barriers[barrier].arrive);
      builder.CreateStore(builder.CreateSExt(value, kept), address)->setMetadata(carriedMark, mark);
      LoadInst *load =
          builder.CreateLoad(kept, addressIn(barriers[barrier].resume), value->getName());
      load->setMetadata(carriedMark, mark);
      copies.push_back(kept == type ? load : builder.CreateIsNeg(load));
    }
    useNearest(*value, copies);
  }
}

} // namespace

bool splitInductions(ArrayRef<BarrierEdge> barriers, const ShapeInfo &shapes) {
  SetVector<const Loop *> loops;
  for (const BarrierEdge &barrier : barriers)
    for (const Loop *loop = shapes.schedule().loops().getLoopFor(barrier.arrive); loop;
         loop = loop->getParentLoop())
      loops.insert(loop);

  struct Induction {
    const Loop *loop;
    PHINode *phi;
  };
  SmallVector<Induction> inductions;
  for (const Loop *loop : loops)
    for (PHINode &phi : loop->getHeader()->phis()) {
      Value *next = phi.getIncomingValueForBlock(loop->getLoopLatch()), *step = nullptr;
      if (!shapes[&phi].isUniform() &&
          (match(next, m_c_Add(m_Specific(&phi), m_Value(step))) ||
           match(next, m_GEP(m_Specific(&phi), m_Value(step)))) &&
          shapes[step].isUniform())
        inductions.push_back({loop, &phi});
    }

  for (const auto &[loop, phi] : inductions) {
    BasicBlock *latch = loop->getLoopLatch(), *preheader = loop->getLoopPreheader();
    auto *next = cast<Instruction>(phi->getIncomingValueForBlock(latch));
    Value *step = next->getOperand(next->getOperand(0) == phi);
    IRBuilder<> builder(phi);
    auto *element = dyn_cast<GetElementPtrInst>(next);
    Type *type = element ? builder.getInt64Ty() : phi->getType();
    PHINode *counter = builder.CreatePHI(type, 2, phi->getName() + ".offset");
    builder.SetInsertPoint(next);
    counter->addIncoming(Constant::getNullValue(type), preheader);
    counter->addIncoming(builder.CreateAdd(counter, builder.CreateSExtOrTrunc(step, type)), latch);

    builder.SetInsertPoint(loop->getHeader()->getFirstInsertionPt());
    Value *start = phi->getIncomingValueForBlock(preheader);
    phi->replaceAllUsesWith(element
                                ? builder.CreateGEP(element->getSourceElementType(), start, counter)
                                : builder.CreateAdd(start, counter));
    phi->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(next);
  }
  return !inductions.empty();
}

void carryAcrossBarriers(Function &kernel, ArrayRef<BarrierEdge> barriers,
                         function_ref<bool(const Value *)> isUniform, const WorkItemLayout &items) {
  rematerialiseCheapValues(kernel, barriers, isUniform);
  demoteLongLivedValues(kernel, barriers, items);
  keepRemainingValues(kernel, barriers, isUniform, items);
}

void dropUnchangedValues(Function &region) {
  for (Instruction &instruction : make_early_inc_range(instructions(region))) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    if (!store || !store->hasMetadata(carriedMark)) continue;
    Value *value = store->getValueOperand();
    match(value, m_SExt(m_SpecificICmp(ICmpInst::ICMP_SLT, m_Value(value), m_Zero())));
    const auto *load = dyn_cast<LoadInst>(value);
    if (load && load->hasMetadata(carriedMark) &&
        getUnderlyingObject(load->getPointerOperand()) ==
            getUnderlyingObject(store->getPointerOperand()))
      store->eraseFromParent();
  }
}

} // namespace weft
