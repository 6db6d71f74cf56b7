#include "checks/add_checks.h"

#include "checks/accesses.h"
#include "checks/provenance.h"
#include "checks/verbatim.h"
#include "common/sub_groups.h"
#include "workgroup/scratch.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {
namespace {

using checked::Action;
using checked::Mark;
using checked::State;

/// A longer access is marked by the driver, in a loop.
constexpr uint64_t maxCellsInLine = 4;

bool isWatched(const Instruction &atomic) {
  return atomic.isAtomic() && atomic.hasAtomicLoad() && !atomic.use_empty();
}

/// Whether an atomic read may be how a work-item takes a lock, or learns that another has finished.
bool mayAcquire(const Instruction &atomic) {
  if (!isWatched(atomic)) return false;
  if (const auto *load = dyn_cast<LoadInst>(&atomic))
    return isAcquireOrStronger(load->getOrdering());
  const auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  return !update || update->getOperation() == AtomicRMWInst::Xchg ||
         isAcquireOrStronger(update->getOrdering());
}

class Checker {
public:
  Checker(Function &kernel, const KernelInfo &info)
      : info_(info), accesses_(findAccesses(kernel)),
        code_(to_vector(make_pointer_range(instructions(kernel)))),
        builder_(kernel, hasCollectives(kernel)), pointers_(kernel, info, builder_) {}

  void run() {
    // All of these come first, since the tests may split blocks.
    const auto provenances = map_to_vector(
        accesses_, [&](const MemoryAccess &one) { return pointers_.follow(one.pointer); });

    pointers_.exposeVariables(
        any_of(accesses_, [&](auto &one) { return mayReach(one, PointerTracker::Stray); }));
    for (const auto &[access, provenance] : zip_equal(accesses_, provenances)) {
      checkBounds(access, provenance);
      checkAlignment(access, provenance);
    }
    for_each(code_, [&](Instruction *instruction) { leaveIfStopped(*instruction); });
    if (info_.uses.groups) {
      findActor();
      watchLocalMemory();
      watchBarriers();
    }
    builder_.defineTables(cellBytes_, subGroupWidth_);
  }

private:
  bool mayReach(const MemoryAccess &access, unsigned kinds) const {
    return pointers_.kindsOf(access.pointer) & kinds;
  }

  Value *siteOf(const MemoryAccess &access) {
    return builder_.getInt64(builder_.siteOf(access.action, access.instruction->getDebugLoc()));
  }

  void checkBounds(const MemoryAccess &access, const Provenance &from) {
    if (!mayReach(access, ~PointerTracker::Trusted)) return;
    builder_.SetInsertPoint(access.instruction);
    Value *bytes = builder_.CreateZExt(access.bytes, builder_.getInt64Ty());
    Value *limit = access.writes() ? from.writable : from.readable;
    // The number of offsets at which it fits. This seldom varies, so most tests are one compare.
    Value *room =
        builder_.CreateSelect(builder_.CreateICmpULT(limit, bytes), builder_.getInt64(0),
                              builder_.CreateSub(limit, builder_.CreateSub(bytes, one())));
    Value *outside = builder_.CreateICmpUGE(from.offset, room);
    if (access.bytes == builder_.getInt64(0) || !isa<Constant>(bytes))
      outside = builder_.CreateAnd(builder_.CreateIsNotNull(bytes), outside);
    if (outside == builder_.getFalse()) return;

    Value *arguments[] = {siteOf(access), builder_.item, from.object,
                          from.offset,    bytes,         from.origin};
    if (mayReach(access, PointerTracker::Stray))
      builder_.callIf(outside, offsetof(State, access), arguments);
    else
      builder_.failIf(outside, offsetof(State, access), arguments);
  }

  /// Tests the offset, not the address, since the kernel does not choose where an object lies.
  void checkAlignment(const MemoryAccess &access, const Provenance &from) {
    if (access.alignment == 1 || !mayReach(access, ~PointerTracker::Trusted)) return;
    builder_.SetInsertPoint(access.instruction);
    const uint64_t alignment = access.alignment.value();
    Value *offset = from.offset;
    if (mayReach(access, PointerTracker::Stray))
      offset = builder_.CreateSelect(
          builder_.CreateICmpEQ(from.object, builder_.getInt64(checked::Stray)),
          builder_.CreateAdd(from.origin, offset), offset);
    if (computeKnownBits(offset, access.instruction->getDataLayout()).countMinTrailingZeros() >=
        Log2(access.alignment))
      return;
    Value *isOff = builder_.CreateIsNotNull(builder_.CreateAnd(offset, alignment - 1));
    builder_.callIf(isOff, offsetof(State, misaligned),
                    {siteOf(access), builder_.item, from.object, offset,
                     builder_.CreateZExt(access.bytes, builder_.getInt64Ty()),
                     builder_.getInt64(alignment)});
  }

  Value *one() { return builder_.getInt64(1); }

  /// A work-item that has stopped at a fault never releases its lock or raises its flag.
  void leaveIfStopped(Instruction &read) {
    if (!isWatched(read) && !(isa<LoadInst>(read) && read.isVolatile())) return;
    const unsigned space = read.getOperand(0)->getType()->getPointerAddressSpace();
    if (space != AddressSpace::Global && space != AddressSpace::Generic) return;
    builder_.SetInsertPoint(&read);
    Value *flag = builder_.read(builder_.getPtrTy(), builder_.state, offsetof(State, fault));
    LoadInst *hasFault = builder_.CreateLoad(builder_.getInt8Ty(), flag);
    hasFault->setAtomic(AtomicOrdering::Monotonic);
    builder_.failIf(builder_.CreateIsNotNull(hasFault), offsetof(State, leave), {});
  }

  void findActor() {
    builder_.atEntry();
    Value *id = builder_.getInt64(0);
    for (const unsigned dimension : {2, 1, 0}) {
      Value *before = builder_.CreateMul(id, query(builder_, {}, Primitive::LocalSize, dimension));
      id = builder_.CreateAdd(before, query(builder_, {}, Primitive::LocalId, dimension));
    }
    isFirst_ = builder_.CreateIsNull(id);
    if (any_of(code_,
               [](auto *call) { return calledPrimitive(*call) == Primitive::SubGroupBarrier; })) {
      subGroupWidth_ = info_.subGroupSize;
      id = builder_.CreateLShr(id, Log2_32(subGroupWidth_));
    }
    actor_ = builder_.CreateShl(id, Mark::siteBits);
  }

  bool mayBeLocal(const MemoryAccess &access) const {
    const unsigned space = access.pointer->getType()->getPointerAddressSpace();
    return (space == AddressSpace::Local || space == AddressSpace::Generic) &&
           mayReach(access, PointerTracker::Local | PointerTracker::Stray);
  }

  static SmallVector<ByteRun, 2> runsOf(const MemoryAccess &access) {
    if (isa<LoadInst, StoreInst>(access.instruction) &&
        getLoadStoreType(access.instruction)->isVectorTy())
      return accessedByteRuns(*access.instruction);
    return {{0, cast<ConstantInt>(access.bytes)->getZExtValue()}};
  }

  void watchLocalMemory() {
    auto watched = to_vector(make_filter_range(accesses_, [&](const MemoryAccess &access) {
      return mayBeLocal(access) && !access.startsUpdate && !mayAcquire(*access.instruction);
    }));
    if (watched.empty()) return;
    for (const MemoryAccess &access : watched) {
      cellBytes_ =
          isa<ConstantInt>(access.bytes) ? std::min(cellBytes_, access.alignment.value()) : 1;
      if (cellBytes_ == 1) break;
      for (const auto [offset, bytes] : runsOf(access))
        cellBytes_ = std::gcd(cellBytes_, std::gcd(offset, bytes));
    }
    // Each goes right behind its instruction, so a copy's read must come last.
    for (const MemoryAccess &access : reverse(watched)) mark(access);

    // Work-items run one after another, so whatever one acquires lies among the marks made so far.
    const bool watchesAtomics = any_of(code_, [](auto *atomic) { return isWatched(*atomic); });
    for (Instruction *instruction : code_)
      if (mayAcquire(*instruction) || (watchesAtomics && isa<FenceInst>(instruction))) {
        builder_.SetInsertPoint(instruction);
        builder_.callIf(builder_.getTrue(), offsetof(State, forget), {});
      }
  }

  void mark(const MemoryAccess &access) {
    builder_.SetInsertPoint(access.instruction->getNextNode());
    Value *newMark = builder_.CreateOr(
        actor_, builder_.CreateOr(siteOf(access), access.writes() ? Mark::written : 0));
    Value *start =
        builder_.CreateAddrSpaceCast(access.pointer, builder_.getPtrTy(AddressSpace::Generic));
    const auto at = [&](uint64_t offset) {
      return builder_.CreatePtrAdd(start, builder_.getInt64(offset));
    };
    const auto askDriver = [&](Value *address, Value *bytes) {
      builder_.callIf(builder_.getTrue(), offsetof(State, touch),
                      {newMark, builder_.item, address, bytes});
    };
    if (!isa<ConstantInt>(access.bytes))
      return askDriver(start, builder_.CreateZExt(access.bytes, builder_.getInt64Ty()));

    const bool isLocal = pointers_.kindsOf(access.pointer) == PointerTracker::Local;
    for (const auto [offset, bytes] : runsOf(access)) {
      if (bytes > maxCellsInLine * cellBytes_)
        askDriver(at(offset), builder_.getInt64(bytes));
      else
        for (uint64_t cell = offset; cell < offset + bytes; cell += cellBytes_)
          builder_.touch(newMark, at(cell), cellBytes_, access.action, isLocal);
    }
  }

  void begin() {
    const auto address = [&](Primitive bound) { return query(builder_, {}, bound); };
    builder_.callIf(isFirst_, offsetof(State, begin),
                    {address(Primitive::LocalStart), address(Primitive::PrivateStart)});
  }

  void arrive(Instruction &end, uint64_t number) {
    builder_.SetInsertPoint(&end);
    Value *site = builder_.getInt64(number);
    builder_.callIf(builder_.CreateICmpNE(builder_.readState(offsetof(State, barrier)), site),
                    offsetof(State, arrive), {site, builder_.item});
  }

  void watchBarriers() {
    builder_.atEntry();
    begin();
    if (!info_.uses.barriers) return;
    const uint64_t end = builder_.addSite(Action::Return, nullptr);
    for (Instruction *instruction : code_) {
      if (isa<ReturnInst>(instruction)) arrive(*instruction, end);
      if (!isBarrier(*instruction)) continue;
      arrive(*instruction, builder_.addSite(Action::Barrier, instruction->getDebugLoc()));
      builder_.SetInsertPoint(instruction->getNextNode());
      begin();
    }
  }

  const KernelInfo &info_;
  const std::vector<MemoryAccess> accesses_;
  const SmallVector<Instruction *> code_; ///< The kernel's own.
  CheckBuilder builder_;
  PointerTracker pointers_;
  Value *isFirst_ = nullptr, *actor_ = nullptr;
  uint64_t cellBytes_ = sizeof(uint64_t);
  unsigned subGroupWidth_ = 0;
};

/// LLVM would give a pointer that is set on only some paths that value on all of them.
void clearPointerVariables(Function &kernel) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(kernel)))) {
    Value *named = match(instruction, m_Intrinsic<Intrinsic::lifetime_start>())
                       ? instruction->getOperand(0)
                       : instruction;
    if (auto *slot = dyn_cast<AllocaInst>(named); slot && slot->getAllocatedType()->isPointerTy())
      IRBuilder<>(instruction->getNextNode())
          .CreateStore(Constant::getNullValue(slot->getAllocatedType()), slot);
  }
}

/// Whether the integer is simple arithmetic on ids and arguments. That is made to wrap.
bool makeDefinite(Value *integer, unsigned depth = 0) {
  if (isa<ConstantInt, Argument>(integer) || calledPrimitive(*integer)) return true;
  auto *step = dyn_cast<Instruction>(integer);
  if (!step || depth == 4 || !isa<BinaryOperator, TruncInst, SExtInst, ZExtInst>(step))
    return false;
  step->dropPoisonGeneratingFlags();
  return !canCreateUndefOrPoison(cast<Operator>(step)) &&
         all_of(step->operands(), [&](Value *operand) { return makeDefinite(operand, depth + 1); });
}

/// An index that was never set may be anything, but must be the same in a test and its access.
void freezeIndices(Function &kernel) {
  for (Instruction &element : instructions(kernel))
    if (isa<GetElementPtrInst>(element))
      for (Use &index : drop_begin(element.operands()))
        if (!makeDefinite(index)) index = IRBuilder<>(&element).CreateFreeze(index);
}

} // namespace

KernelInfo addCheckArgument(Module &module, const KernelInfo &kernel) {
  Function &old = *module.getFunction(kernel.name);
  SmallVector<Type *> types(old.getFunctionType()->params());
  types.push_back(PointerType::get(module.getContext(), AddressSpace::Private));
  Function &wider = *Function::Create(FunctionType::get(old.getReturnType(), types, false),
                                      old.getLinkage(), "", &module);
  wider.copyAttributesFrom(&old);
  wider.setSubprogram(old.getSubprogram());
  wider.takeName(&old);
  wider.splice(wider.end(), &old);
  for (const auto &[from, to] : zip_first(old.args(), wider.args())) {
    to.takeName(&from);
    from.replaceAllUsesWith(&to);
  }
  old.eraseFromParent();

  KernelInfo info = kernel;
  constexpr size_t size = sizeof(State *);
  const size_t slot = checked::stateSlot(info.argumentBytes);
  info.arguments.push_back(
      {.kind = ArgumentKind::Buffer, .offset = slot, .size = size, .alignment = size});
  info.argumentBytes = slot + size;
  return info;
}

void addChecks(Function &kernel, const KernelInfo &info, FunctionAnalysisManager &analyses) {
  clearPointerVariables(kernel);
  promoteSafeVariables(kernel, analyses);
  freezeIndices(kernel);
  Checker(kernel, info).run();
  analyses.clear();
}

} // namespace weft
