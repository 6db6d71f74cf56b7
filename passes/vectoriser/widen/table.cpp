#include "vectoriser/widen/table.h"

#include "analysis/linear_address.h"
#include "common/primitives.h"
#include "common/retarget.h"
#include "thresholds.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicsX86.h>

using namespace llvm;

namespace weft {
namespace {

uint64_t bytesOf(const GlobalVariable &table) {
  return table.getDataLayout().getTypeAllocSize(table.getValueType());
}

/// The table that `load` reads, at a multiple of `size`.
GlobalVariable *tableOf(LoadInst &load, uint64_t size) {
  const LinearAddress address(load.getPointerOperand());
  auto *table = dyn_cast<GlobalVariable>(address.base);
  const auto isAligned = [&](uint32_t bytes) { return bytes % size == 0; };
  return table && table->isConstant() && table->hasDefinitiveInitializer() &&
                 isAligned(address.constant) && all_of(make_second_range(address.scales), isAligned)
             ? table
             : nullptr;
}

/// Its bytes, with zeros for padding and up to a whole register. None if it holds an address.
SmallVector<Constant *> asRegisters(GlobalVariable &table, unsigned lanes) {
  const uint64_t bytes = bytesOf(table);
  Type *byte = Type::getInt8Ty(table.getContext());
  SmallVector<uint32_t> words(alignTo(bytes, 4 * lanes) / 4);
  for (uint64_t at = 0; at < bytes; ++at) {
    const Constant *value = ConstantFoldLoadFromConst(table.getInitializer(), byte, APInt(64, at),
                                                      table.getDataLayout());
    if (const auto *known = dyn_cast_or_null<ConstantInt>(value))
      words[at / 4] |= known->getZExtValue() << at % 4 * 8;
    else if (!isa_and_nonnull<UndefValue>(value))
      return {};
  }
  SmallVector<Constant *> registers;
  for (size_t first = 0; first < words.size(); first += lanes)
    registers.push_back(
        ConstantDataVector::get(table.getContext(), ArrayRef(words).slice(first, lanes)));
  return registers;
}

/// The instruction reads only the low bits of an index, and each higher one chooses among
/// registers.
Value *selectWords(WideBuilder &builder, ArrayRef<Constant *> registers, Value *indices) {
  const unsigned lanes = builder.step.factor;
  if (registers.size() == 1)
    return builder.CreateIntrinsic(lanes == 16 ? Intrinsic::x86_avx512_permvar_si_512
                                               : Intrinsic::x86_avx2_permd,
                                   {registers.front(), indices});
  const size_t half = bit_ceil(registers.size()) / 2;
  Value *low = selectWords(builder, registers.take_front(half), indices);
  Value *high = selectWords(builder, registers.drop_front(half), indices);
  return builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(indices, half * lanes)), low,
                              high);
}

} // namespace

GlobalVariable *findShortTable(LoadInst &load, unsigned lanes) {
  const DataLayout &layout = load.getDataLayout();
  const uint64_t size = layout.getTypeStoreSize(load.getType()->getScalarType());
  if (load.getPointerAddressSpace() != AddressSpace::Constant || size > 4 ||
      (lanes != 8 && lanes != 16) || !load.getFunction()->hasFnAttribute(permutesMark))
    return nullptr;
  GlobalVariable *table = tableOf(load, size);
  const uint64_t registers = table ? divideCeil(bytesOf(*table), 4 * lanes) : 0;
  return registers * componentTypes(load.getType()).size() <= thresholds::permutesPerLane * lanes
             ? table
             : nullptr;
}

std::optional<Components> lookUpInTable(WideBuilder &builder, LoadInst &load,
                                        const LaneAddresses &addresses, unsigned part) {
  const unsigned lanes = builder.step.factor, count = componentTypes(load.getType()).size();
  GlobalVariable *table = addresses.hasOffsets() ? findShortTable(load, lanes) : nullptr;
  if (!table) return std::nullopt;
  Type *element = load.getType()->getScalarType();
  const uint64_t size = load.getDataLayout().getTypeStoreSize(element);
  const SmallVector<Constant *> registers = asRegisters(*table, lanes);
  if (registers.empty()) return std::nullopt;

  Components vectors;
  for (unsigned i = 0; i < count; ++i) {
    Value *offsets = builder.CreateFreeze(addresses.offsets(part, i * size));
    Value *words = selectWords(builder, registers, builder.CreateLShr(offsets, 2));
    if (size < 4)
      words = builder.CreateTrunc(
          builder.CreateLShr(words, builder.CreateShl(builder.CreateAnd(offsets, 3), 3)),
          builder.widen(builder.getIntNTy(8 * size)));
    vectors.push_back(builder.CreateBitCast(words, builder.widen(element)));
  }
  return vectors;
}

} // namespace weft
