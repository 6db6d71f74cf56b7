#include "cpu/passes.h"

#include "common/call_graph.h"
#include "common/primitives.h"
#include "common/synchronisation.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft {
namespace {

const Value *withoutBitCasts(const Value *value) {
  while (isa<BitCastInst, FreezeInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

/// The loop's compare-and-swap, if it has one and otherwise only computes and loads from there.
/// Only that address may be a variable's.
AtomicCmpXchgInst *soleExchange(const Loop &loop) {
  AtomicCmpXchgInst *exchange = nullptr;
  SmallPtrSet<const Value *, 2> addresses;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block) {
      auto operands =
          drop_begin(instruction.operands(), isa<AtomicCmpXchgInst, LoadInst>(instruction));
      if (any_of(operands, IsaPred<ConstantExpr, ConstantAggregate, GlobalVariable>))
        return nullptr;
      if (auto *found = dyn_cast<AtomicCmpXchgInst>(&instruction); found && !exchange)
        addresses.insert((exchange = found)->getPointerOperand());
      else if (const auto *load = dyn_cast<LoadInst>(&instruction))
        addresses.insert(load->getPointerOperand());
      else if (instruction.mayReadOrWriteMemory() || calledPrimitive(instruction))
        return nullptr;
    }
  return exchange && addresses.size() == 1 && loop.isLoopInvariant(*addresses.begin()) &&
                 exchange->getPointerAddressSpace() != AddressSpace::Private
             ? exchange
             : nullptr;
}

class RetryMatcher {
public:
  RetryMatcher(const Loop &loop, const AtomicCmpXchgInst &exchange)
      : loop_(loop), exchange_(exchange), expected_(withoutBitCasts(exchange.getCompareOperand())) {
  }

  /// Whether it expects all the bits that the address held in this iteration or the last.
  bool expectsLastSeen() const {
    const auto *carried = dyn_cast<PHINode>(expected_);
    const Value *seen =
        carried && carried->getParent() == loop_.getHeader()
            ? withoutBitCasts(carried->getIncomingValueForBlock(loop_.getLoopLatch()))
            : expected_;
    return isFound(seen) || (isa<LoadInst>(seen) && loop_.contains(cast<LoadInst>(seen)));
  }

  /// Whether the loop can go on past `block` only if the exchange has failed.
  bool leavesOnSuccess(const BasicBlock &block) const {
    const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch || branch->isUnconditional()) return false;
    const auto way = onSuccess(branch->getCondition());
    return way && !loop_.contains(branch->getSuccessor(*way ? 0 : 1));
  }

private:
  bool isFound(const Value *value) const {
    return match(withoutBitCasts(value), m_ExtractValue<0>(m_Specific(&exchange_)));
  }

  /// The value of a condition after an exchange that has succeeded, if that decides it.
  std::optional<bool> onSuccess(const Value *condition, unsigned depth = 0) const {
    if (match(condition, m_ExtractValue<1>(m_Specific(&exchange_)))) return true;
    if (const auto *test = dyn_cast<ICmpInst>(condition); test && test->isEquality())
      for (const unsigned side : {0, 1})
        if (!test->getType()->isVectorTy() && isFound(test->getOperand(side)) &&
            withoutBitCasts(test->getOperand(1 - side)) == expected_)
          return test->getPredicate() == ICmpInst::ICMP_EQ;
    constexpr unsigned maxDepth = 4;
    const Value *a = nullptr, *b = nullptr;
    if (depth == maxDepth) return std::nullopt;
    if (match(condition, m_Not(m_Value(a)))) {
      const auto value = onSuccess(a, depth + 1);
      return value ? std::optional(!*value) : std::nullopt;
    }
    const bool isOr = match(condition, m_LogicalOr(m_Value(a), m_Value(b)));
    if ((isOr || match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))) &&
        (onSuccess(a, depth + 1) == isOr || onSuccess(b, depth + 1) == isOr))
      return isOr;
    return std::nullopt;
  }

  const Loop &loop_;
  const AtomicCmpXchgInst &exchange_;
  const Value *expected_;
};

SmallVector<Loop *> findRetryLoops(Function &kernel, FunctionAnalysisManager &analyses) {
  SmallVector<Loop *> found;
  for (Loop *loop : analyses.getResult<LoopAnalysis>(kernel).getLoopsInPreorder()) {
    const BasicBlock *latch = loop->getLoopLatch();
    const AtomicCmpXchgInst *exchange =
        loop->isInnermost() && latch ? soleExchange(*loop) : nullptr;
    if (!exchange) continue;
    const RetryMatcher matcher(*loop, *exchange);
    // The blocks are one chain, so that every iteration which goes on has passed them all.
    const auto isPlain = [&](const BasicBlock *block) {
      return count_if(successors(block),
                      [&](const BasicBlock *to) { return loop->contains(to); }) == 1;
    };
    if (matcher.expectsLastSeen() && all_of(loop->blocks(), isPlain) &&
        any_of(loop->blocks(),
               [&](const BasicBlock *block) { return matcher.leavesOnSuccess(*block); }))
      found.push_back(loop);
  }
  return found;
}

/// A subroutine may not name a variable that the launch places, so it gets the address as a value.
void passAddress(const Loop &loop, Function &kernel) {
  auto *address = dyn_cast<Constant>(soleExchange(loop)->getPointerOperand());
  if (!address) return;
  Value *copy = IRBuilder<>(kernel.getEntryBlock().getTerminator()).CreateFreeze(address);
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block) instruction.replaceUsesOfWith(address, copy);
}

} // namespace

bool hasRetryLoops(Function &kernel, FunctionAnalysisManager &analyses) {
  return !findRetryLoops(kernel, analyses).empty();
}

void outlineRetryLoops(Function &kernel, FunctionAnalysisManager &analyses) {
  std::vector<SmallVector<BasicBlock *>> bodies;
  for (const Loop *loop : findRetryLoops(kernel, analyses)) {
    passAddress(*loop, kernel);
    bodies.push_back(to_vector(loop->blocks()));
  }
  const CodeExtractorAnalysisCache cache(kernel);
  for (const auto &blocks : bodies)
    if (Function *retry = CodeExtractor(blocks).extractCodeRegion(cache)) {
      retry->addFnAttr(Attribute::NoInline);
      markSubroutine(*retry);
      markRetrying(*retry);
    }
}

} // namespace weft
