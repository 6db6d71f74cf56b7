#include "analysis/linear_address.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {

LinearAddress::LinearAddress(Value *pointer, function_ref<bool(Value *)> expand) : base(pointer) {
  int budget = 32;
  while (auto *element = dyn_cast<GetElementPtrInst>(base)) {
    SmallMapVector<Value *, APInt, 4> indices;
    APInt offset(64, 0);
    if (!expand(element) || !element->collectOffset(element->getDataLayout(), 64, indices, offset))
      break;
    constant += offset.getZExtValue();
    for (const auto &[index, scale] : indices) add(index, scale.getZExtValue(), expand, budget);
    base = element->getPointerOperand();
  }
}

void LinearAddress::add(Value *index, uint32_t scale, function_ref<bool(Value *)> expand,
                        int &budget) {
  const auto isWide = [](Value *value) { return value->getType()->getIntegerBitWidth() >= 32; };
  const auto addPart = [&](Value *part, uint32_t factor) {
    add(part, scale * factor, expand, budget);
  };
  Value *left = nullptr, *right = nullptr;
  uint64_t number = 0;
  if (isWide(index) && match(index, m_ConstantInt(number))) {
    constant += scale * number;
    return;
  }

  if (isWide(index) && --budget >= 0 && expand(index)) {
    if (match(index, m_CombineOr(m_ZExtOrSExt(m_Value(left)), m_Trunc(m_Value(left)))) &&
        isWide(left))
      return addPart(left, 1);
    if (match(index, m_And(m_Value(left), m_ConstantInt(number))) && uint32_t(number) == UINT32_MAX)
      return addPart(left, 1);
    if (match(index, m_Shl(m_Value(left), m_ConstantInt(number))) && number < 32)
      return addPart(left, 1u << number);
    if (match(index, m_Mul(m_Value(left), m_ConstantInt(number)))) return addPart(left, number);
    if (match(index, m_Add(m_Value(left), m_Value(right)))) {
      addPart(left, 1);
      return addPart(right, 1);
    }
  }
  scales[index] += scale;
}

int64_t advanceOf(Value *value, const Loop &loop) {
  auto *phi = dyn_cast<PHINode>(value);
  if (!phi || phi->getParent() != loop.getHeader()) return 0;
  const APInt *step = nullptr;
  Value *next = phi->getIncomingValueForBlock(loop.getLoopLatch());
  const bool counts = match(next, m_Add(m_Specific(phi), m_APInt(step))) ||
                      match(next, m_PtrAdd(m_Specific(phi), m_APInt(step)));
  return counts ? step->trySExtValue().value_or(0) : 0;
}

std::optional<uint32_t> LinearAddress::advanceIn(const Loop &loop) const {
  const auto isRegular = [&](Value *value) {
    return loop.isLoopInvariant(value) || advanceOf(value, loop);
  };
  if (!isRegular(base) || !all_of(make_first_range(scales), isRegular)) return std::nullopt;
  uint32_t advance = advanceOf(base, loop);
  for (const auto &[index, scale] : scales) advance += scale * advanceOf(index, loop);
  return advance;
}

bool LinearAddress::movesWith(const LinearAddress &other) const {
  return base == other.base && scales.size() == other.scales.size() &&
         all_of(scales, [&](const auto &term) {
           return other.scales.contains(term.first) &&
                  other.scales.lookup(term.first) == term.second;
         });
}

} // namespace weft
