#include "link/checks.h"

#include "common/call_graph.h"
#include "common/kernel_metadata.h"
#include "common/primitives.h"

#include <fmt/core.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft {
namespace {

constexpr uint64_t maxConstantBytes = uint64_t{128} << 20;
/// What unrolling one loop may add, as in `Extent::operations`.
constexpr uint64_t maxUnrolled = 50'000;

/// A function with everything that it calls.
struct Extent {
  uint64_t operations = 0, callDepth = 0, loopDepth = 0, lanes = 0, variableBytes = 0;
  uint64_t inlinedOperations = 0; ///< With only the functions that must be inlined.
};

constexpr struct {
  uint64_t Extent::*measure;
  uint64_t limit;
  const char *what;
} limits[] = {
    {&Extent::inlinedOperations, maxOperations, "operations once its calls are inlined"},
    {&Extent::callDepth, 2048, "levels of calls"},
    {&Extent::loopDepth, 256, "levels of loops"},
    {&Extent::lanes, 1024, "elements in a vector"},
    // A launch has far lower limits, and its sums must not overflow before they are checked.
    {&Extent::variableBytes, uint64_t{1} << 32, "bytes in a private variable"},
};

/// The loop's operations once it and those in it are unrolled as far as their hints still say.
uint64_t limitUnrolling(Loop &loop, const DenseMap<const Loop *, uint64_t> &ownOperations) {
  uint64_t operations = ownOperations.lookup(&loop);
  for (Loop *inner : loop)
    operations = SaturatingAdd(operations, limitUnrolling(*inner, ownOperations));
  const int count = getIntLoopAttribute(&loop, "llvm.loop.unroll.count", 1);
  const uint64_t unrolled = SaturatingMultiply<uint64_t>(operations, count);
  if (unrolled - operations <= maxUnrolled &&
      !getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full"))
    return unrolled;
  // This is the hint of a bare `#pragma unroll`, which LLVM follows up to a size of its own.
  loop.setLoopID(nullptr);
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.enable", 1);
  return operations;
}

Extent measure(Function &function, const DenseMap<const Function *, Extent> &known) {
  const LoopInfo loops{DominatorTree(function)};
  DenseMap<const Loop *, uint64_t> ownOperations;
  Extent extent;
  for (BasicBlock &block : function) {
    const uint64_t loopDepth = loops.getLoopDepth(&block);
    uint64_t &inLoop = ownOperations[loops.getLoopFor(&block)];
    for (const Instruction &instruction : block) {
      const auto *call = dyn_cast<CallInst>(&instruction);
      Extent part = known.lookup(call ? call->getCalledFunction() : nullptr);
      if (const auto *vector = dyn_cast<FixedVectorType>(instruction.getType()))
        part.lanes = std::max<uint64_t>(part.lanes, vector->getNumElements());
      if (const auto *slot = dyn_cast<AllocaInst>(&instruction))
        part.variableBytes = *slot->getAllocationSize(function.getDataLayout());
      const uint64_t operations = std::max<uint64_t>(part.operations, isOperation(instruction));
      inLoop = SaturatingAdd(inLoop, operations);
      extent = {
          SaturatingAdd(extent.operations, operations),
          std::max(extent.callDepth, part.callDepth + 1),
          std::max(extent.loopDepth, part.loopDepth + loopDepth),
          std::max(extent.lanes, part.lanes),
          std::max(extent.variableBytes, part.variableBytes),
          SaturatingAdd(extent.inlinedOperations,
                        std::max<uint64_t>(part.inlinedOperations, isOperation(instruction)))};
    }
  }
  for (Loop *loop : loops) limitUnrolling(*loop, ownOperations);
  return extent;
}

void checkVariables(const Module &module, std::vector<std::string> &problems) {
  uint64_t constantBytes = 0;
  for (const GlobalVariable &variable : module.globals()) {
    const uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    if (variable.getAddressSpace() == AddressSpace::Global) continue;
    if (variable.getAddressSpace() != AddressSpace::Local)
      constantBytes = SaturatingAdd(constantBytes, bytes);
    else if (constexpr uint64_t limit = uint64_t{1} << 32; bytes > limit)
      problems.push_back(fmt::format("local variable '{}' has {} bytes, and the limit is {}",
                                     variable.getName().str(), bytes, limit));
  }
  if (constantBytes > maxConstantBytes)
    problems.push_back(fmt::format("the program's constants have {} bytes, and the limit is {}",
                                   constantBytes, maxConstantBytes));
}

} // namespace

std::vector<std::string> enforceProgramLimits(Module &module) {
  std::vector<std::string> problems;
  checkVariables(module, problems);

  DenseMap<const Function *, Extent> known;
  const auto functions = calleesFirst(to_vector(make_pointer_range(module)));
  const DenseSet<const Function *> inlineOnly = findInlineOnly(functions);
  for (Function *function : functions) {
    const Extent extent = measure(*function, known);
    known[function] = extent;
    if (!inlineOnly.contains(function)) known[function].inlinedOperations = 0;
    if (!isKernel(*function)) continue;
    for (const auto &[measure, limit, what] : limits)
      if (extent.*measure > limit)
        problems.push_back(
            fmt::format("kernel '{}' has more than {} {}", function->getName().str(), limit, what));
  }
  return problems;
}

} // namespace weft
