#include "workgroup/passes.h"

#include "analysis/array_uses.h"
#include "workgroup/loop_builder.h"

#include <llvm/IR/InstIterator.h>

#include <map>

using namespace llvm;

namespace weft {
namespace {

/// Whether a barrier can come between the start of the alloca's life and an access.
bool livesAcrossBarrier(const ArrayUses &uses, const Function &kernel) {
  if (none_of(instructions(kernel), isBarrier)) return false;
  if (!uses.allVisible) return true;

  SmallVector<Instruction *> pending(uses.accesses.begin(), uses.accesses.end());
  append_range(pending, uses.blocks);
  SmallPtrSet<Instruction *, 32> seen;
  while (!pending.empty()) {
    Instruction *point = pending.pop_back_val();
    if (!seen.insert(point).second || is_contained(uses.lifetimes, point)) continue;
    if (isBarrier(*point)) return true;
    if (Instruction *previous = point->getPrevNode())
      pending.push_back(previous);
    else
      for (BasicBlock *from : predecessors(point->getParent()))
        pending.push_back(from->getTerminator());
  }
  return false;
}

/// The size in which the copies alternate: that of the commonest element accessed.
uint64_t chooseGranule(const ArrayUses &uses, const AllocaInst &slot) {
  std::map<uint64_t, unsigned> counts = {{4, 0}};
  for (Instruction *access : uses.accesses)
    ++counts[slot.getDataLayout().getTypeStoreSize(getLoadStoreType(access)->getScalarType())];
  return std::min(max_element(counts, less_second())->first, slot.getAlign().value());
}

/// Replaces a memcpy or memset by a loop of loads and stores of at most `granule` bytes.
void expand(MemIntrinsic &block, uint64_t granule) {
  const uint64_t length = cast<ConstantInt>(block.getLength())->getZExtValue();
  auto *copy = dyn_cast<MemCpyInst>(&block);
  const Align piece = commonAlignment(Align(granule), length), any(1);
  const auto isVolatile = [&](const Value *side) {
    return block.isVolatile() && side->getType()->getPointerAddressSpace() != AddressSpace::Private;
  };

  BasicBlock *before = block.getParent(), *after = before->splitBasicBlock(&block);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  Type *type = builder.getIntNTy(piece.value() * 8);
  if (length)
    emitLoop(builder, builder.getInt64(0), builder.getInt64(length), piece.value(), "byte",
             [&](Value *offset) {
               Value *value = copy ? builder.CreateAlignedLoad(
                                         type, builder.CreatePtrAdd(copy->getRawSource(), offset),
                                         any, isVolatile(copy->getRawSource()))
                                   : builder.CreateBitCast(
                                         builder.CreateVectorSplat(
                                             piece.value(), cast<MemSetInst>(block).getValue()),
                                         type);
               builder.CreateAlignedStore(value, builder.CreatePtrAdd(block.getRawDest(), offset),
                                          any, isVolatile(block.getRawDest()));
             });
  builder.CreateBr(after);
  block.eraseFromParent();
}

/// Rewrites the accesses to one alloca. Byte b of the copy numbered `index`, of `count` copies, is
/// at `(b / granule * count + index) * granule + b % granule`.
class Interleaver {
public:
  Interleaver(AllocaInst &slot, GlobalVariable &memory, uint64_t granule, Value *index,
              Value *count)
      : slot_(slot), memory_(memory), granule_(granule), index_(index), count_(count) {}

  /// `known` divides the offset of the access.
  void rewrite(Instruction &access, Align known) {
    Value *offset = offsets_.of(getLoadStorePointerOperand(&access));
    IRBuilder<> builder(&access);
    Type *type = getLoadStoreType(&access);
    const uint64_t size = slot_.getDataLayout().getTypeStoreSize(type);
    const Align piece = commonAlignment(std::min(known, Align(granule_)), size);
    const auto address = [&](uint64_t i) {
      return addressOf(builder, builder.CreateAdd(offset, builder.getInt64(i * piece.value())),
                       piece.value() == granule_);
    };

    auto *store = dyn_cast<StoreInst>(&access);
    const unsigned count = size / piece.value();
    if (count == 1) {
      access.setOperand(store ? 1 : 0, address(0));
      setLoadStoreAlignment(&access, piece);
      return;
    }

    auto *pieces = FixedVectorType::get(builder.getIntNTy(piece.value() * 8), count);
    Type *bits = type->isPointerTy() ? builder.getInt64Ty() : type;
    if (store) {
      Value *value = builder.CreateBitCast(
          builder.CreateBitOrPointerCast(store->getValueOperand(), bits), pieces);
      for (unsigned i = 0; i < count; ++i)
        builder.CreateAlignedStore(builder.CreateExtractElement(value, i), address(i), piece);
    } else {
      Value *value = PoisonValue::get(pieces);
      for (unsigned i = 0; i < count; ++i)
        value = builder.CreateInsertElement(
            value, builder.CreateAlignedLoad(pieces->getElementType(), address(i), piece), i);
      access.replaceAllUsesWith(
          builder.CreateBitOrPointerCast(builder.CreateBitCast(value, bits), type));
    }
    access.eraseFromParent();
  }

private:
  Value *addressOf(IRBuilderBase &builder, Value *offset, bool startsGranule) const {
    Value *start = startsGranule ? offset : builder.CreateAnd(offset, -granule_);
    Value *place = builder.CreateAdd(builder.CreateMul(start, count_),
                                     builder.CreateMul(index_, builder.getInt64(granule_)));
    if (!startsGranule) place = builder.CreateAdd(place, builder.CreateAnd(offset, granule_ - 1));
    return builder.CreatePtrAdd(&memory_, place);
  }

  AllocaInst &slot_;
  GlobalVariable &memory_;
  uint64_t granule_;
  Value *index_, *count_;
  ArrayOffsets offsets_;
};

void place(AllocaInst &slot, const WorkItemLayout &items) {
  Function &kernel = *slot.getFunction();
  const ArrayUses uses(slot);
  const bool perItem = livesAcrossBarrier(uses, kernel);
  for (IntrinsicInst *marker : uses.lifetimes) marker->eraseFromParent();

  IRBuilder<> builder(&slot);
  const uint64_t size = alignTo(*slot.getAllocationSize(slot.getDataLayout()), slot.getAlign());
  GlobalVariable &memory =
      createScratch(*kernel.getParent(), perItem ? Scope::WorkItem : Scope::Step,
                    ArrayType::get(builder.getInt8Ty(), size), slot.getAlign(), slot.getName());
  Value *index =
      perItem ? items.index(builder) : query(builder, items.variant, Primitive::StepIndex);

  if (uses.allVisible) {
    Value *count =
        perItem ? items.capacity(builder) : query(builder, items.variant, Primitive::StepSize);
    const uint64_t granule = chooseGranule(uses, slot);
    for (MemIntrinsic *block : uses.blocks) expand(*block, granule);
    Interleaver interleaver(slot, memory, granule, index, count);
    const ArrayUses expanded(slot);
    for (Instruction *access : expanded.accesses)
      interleaver.rewrite(*access, expanded.alignmentOf(*access));
    slot.replaceAllUsesWith(&memory); // for comparisons
  } else {
    slot.replaceAllUsesWith(builder.CreateGEP(memory.getValueType(), &memory, index));
  }
  slot.eraseFromParent();
}

} // namespace

void placePrivateMemory(Function &kernel, const WorkItemLayout &items) {
  SmallVector<AllocaInst *> slots;
  for (Instruction &instruction : instructions(kernel))
    if (auto *slot = dyn_cast<AllocaInst>(&instruction)) slots.push_back(slot);
  for (AllocaInst *slot : slots) place(*slot, items);
}

} // namespace weft
