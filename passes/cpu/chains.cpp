#include "cpu/chains.h"

#include "thresholds.h"

#include <llvm/IR/Instructions.h>

#include <numeric>

using namespace llvm;

namespace weft {
namespace {

bool isInput(const Instruction &instruction) {
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    return shuffle->isZeroEltSplat();
  return isa<LoadInst, GetElementPtrInst>(instruction) ||
         (isa<InsertElementInst>(instruction) && isa<UndefValue>(instruction.getOperand(0)));
}

} // namespace

Chains::Chains(ArrayRef<Instruction *> instructions, const VectorUnit &unit)
    : unit_(unit), layout_(instructions.front()->getDataLayout()) {
  const size_t longChain =
      std::max<size_t>(thresholds::shortestBatchedChain, instructions.size() / 64);
  const bool isLoop = isa<PHINode>(instructions.front());
  for (Instruction *instruction : instructions)
    classify(*instruction, isLoop ? SIZE_MAX : longChain);
  for (Instruction *phi : make_filter_range(instructions, IsaPred<PHINode>))
    for (Value *next : phi->operands())
      if (contains(phi) && contains(next)) chains_.unionSets(phi, cast<Instruction>(next));
}

void Chains::classify(Instruction &instruction, size_t longChain) {
  SmallVector<Instruction *, 4> joined;
  bool inTail = false;
  for (Value *operand : instruction.operands()) {
    auto *source = dyn_cast<Instruction>(operand);
    inTail |= tail.contains(source);
    if (chains_.contains(source) && !is_contained(joined, chains_.getLeaderValue(source)))
      joined.push_back(chains_.getLeaderValue(source));
  }
  const auto isLong = [&](Instruction *chain) { return lengths_.lookup(chain) >= longChain; };
  if (inTail || count_if(joined, isLong) > 1) {
    tail.insert(&instruction);
  } else if (joined.empty() && isInput(instruction)) {
    inputs.insert(&instruction);
  } else if (!joined.empty() || instruction.getType()->isVectorTy()) {
    size_t length = 1;
    chains_.insert(&instruction);
    for (Instruction *chain : joined) {
      length += lengths_.lookup(chain);
      chains_.unionSets(chain, &instruction);
    }
    lengths_[chains_.getLeaderValue(&instruction)] = length;
    work_.push_back(&instruction);
  }
}

unsigned Chains::registersOf(const Value &value) const {
  if (!value.getType()->isVectorTy()) return 0;
  return divideCeil(layout_.getTypeSizeInBits(value.getType()), unit_.bits);
}

/// The most registers that `list` needs at once. What it leaves for later is live to its end. An
/// input counts only between two uses, since one use can take it from memory.
unsigned Chains::pressure(ArrayRef<Instruction *> list) const {
  DenseMap<const Value *, std::pair<size_t, size_t>> spans;
  for (const auto &[position, instruction] : enumerate(list)) {
    spans[instruction] = {position, position};
    if (isa<PHINode>(instruction)) continue;
    for (Value *operand : instruction->operands())
      if (isa<PHINode>(operand) || inputs.contains(dyn_cast<Instruction>(operand)) ||
          spans.contains(operand))
        spans.try_emplace(operand, position, position).first->second.second = position;
  }
  const auto isLater = [&](User *user) { return isa<PHINode>(user) || !spans.contains(user); };
  for (Instruction *instruction : list)
    if (any_of(instruction->users(), isLater)) spans[instruction].second = list.size();

  std::vector<int> changes(list.size() + 1);
  for (const auto &[value, span] : spans) {
    changes[span.first] += int(registersOf(*value));
    changes[span.second] -= int(registersOf(*value));
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return *max_element(changes);
}

std::vector<Instructions> Chains::divide() const {
  const auto fits = [&](const Instructions &list) { return pressure(list) <= unit_.registers; };
  if (4 * tail.size() > work_.size() || fits(work_)) return {};
  // Chains are numbered as their arithmetic starts, since neighbours there tend to share inputs.
  DenseMap<Instruction *, unsigned> numbers;
  unsigned width = 0;
  for (Instruction *instruction :
       concat<Instruction *const>(make_filter_range(work_, std::not_fn(IsaPred<PHINode>)), work_))
    if (numbers.try_emplace(chains_.getLeaderValue(instruction), numbers.size()).second)
      width += registersOf(*instruction);

  for (unsigned count = 2;
       count <= numbers.size() && count * thresholds::fewestBatchRegisters <= width;
       count += count / 2) {
    std::vector<Instructions> batches(count);
    for (Instruction *instruction : work_)
      batches[numbers[chains_.getLeaderValue(instruction)] * count / numbers.size()].push_back(
          instruction);
    if (all_of(batches, fits)) return batches;
  }
  return {};
}

} // namespace weft
