#include "workgroup/regions.h"

#include "common/normal_form.h"
#include "common/sub_groups.h"
#include "vectoriser/widen/widen.h"
#include "verify/expect.h"
#include "weft/support/error.h"
#include "workgroup/live_values.h"
#include "workgroup/resumed_loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft {
namespace {

SmallVector<BarrierEdge> isolateBarriers(ArrayRef<Instruction *> calls) {
  SmallVector<BarrierEdge> barriers;
  // From the end, so that each instruction of a long block is moved only thrice.
  for (Instruction *call : reverse(calls)) {
    BasicBlock *arrive = call->getParent()->splitBasicBlock(call, "arrive");
    BasicBlock *resume = arrive->splitBasicBlock(call, "resume");
    resume->splitBasicBlock(call, "after.barrier");
    barriers.push_back({arrive, resume, kindOf(*call)});
  }
  std::ranges::reverse(barriers);
  return barriers;
}

/// Removes the phis that chose between paths from different barriers.
void foldTrivialPhis(Function &region) {
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock &block : region)
      for (PHINode &phi : make_early_inc_range(block.phis()))
        if (Value *only = phi.hasConstantValue()) {
          phi.replaceAllUsesWith(only);
          phi.eraseFromParent();
          changed = true;
        }
  }
}

bool hasLoops(const Function &region) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(region, backEdges);
  return !backEdges.empty();
}

class RegionFormer {
public:
  RegionFormer(Function &kernel, const WorkItemLayout &items, FunctionAnalysisManager &analyses)
      : kernel_(kernel), items_(items), analyses_(analyses) {}

  RegionGraph run() {
    if (any_of(instructions(kernel_), isBarrier)) separateRegions();
    if (items_.subGroupWidth) loops_.analyze(DominatorTree(kernel_));
    graph_.regions.push_back(extract(kernel_.getEntryBlock(), 0));
    for (const BarrierEdge &barrier : barriers_)
      graph_.regions.push_back(extract(*barrier.resume, graph_.regions.size()));
    graph_.items = items_;
    analyses_.clear(kernel_, kernel_.getName());
    kernel_.deleteBody();
    return std::move(graph_);
  }

private:
  void separateRegions() {
    const bool analysable = normalise(kernel_, analyses_);
    const auto calls =
        to_vector(make_pointer_range(make_filter_range(instructions(kernel_), isBarrier)));
    barriers_ = isolateBarriers(calls);
    for (const auto &[index, barrier] : enumerate(barriers_))
      regionAfter_[barrier.arrive] = index + 1;

    SmallPtrSet<const Value *, 32> uniform;
    bool convergent = analysable;
    if (analysable) {
      analyses_.invalidate(kernel_, PreservedAnalyses::none());
      if (splitInductions(barriers_, groupShapes(kernel_, analyses_)))
        analyses_.invalidate(kernel_, PreservedAnalyses::none());
      const ShapeInfo &shapes = groupShapes(kernel_, analyses_);
      for (const Instruction &value : instructions(kernel_))
        if (shapes[&value].isUniform()) uniform.insert(&value);
      for (const BarrierEdge &barrier : barriers_)
        if (barrier.kind == BarrierKind::Convergent)
          convergent &= shapes.schedule().isConvergent(*barrier.arrive);
    }
    for (Instruction *call : calls) call->eraseFromParent();
    carryAcrossBarriers(
        kernel_, barriers_, [&](const Value *value) { return uniform.contains(value); }, items_);
    if (!convergent) running_ = &createWord(Scope::WorkItem, "running");
    for (unsigned region = 1; region <= barriers_.size(); ++region) {
      if (startsIteration(region) && !looping_) looping_ = &createWord(Scope::WorkItem, "looping");
      if (barriers_[region - 1].kind == BarrierKind::Divergent)
        wanted_[region] = &createWord(Scope::Uniform, "wanted");
    }
    if (!wanted_.empty()) waitingAt_ = &createWord(Scope::WorkItem, "waiting.at");
  }

  GlobalVariable &createWord(Scope scope, StringRef name) const {
    return createScratch(*kernel_.getParent(), scope, Type::getInt32Ty(kernel_.getContext()),
                         Align(4), name);
  }

  Value *ownWord(IRBuilderBase &builder, GlobalVariable *words) const {
    return builder.CreateGEP(builder.getInt32Ty(), words, items_.index(builder));
  }

  bool startsIteration(unsigned region) const {
    return region && barriers_[region - 1].kind == BarrierKind::PerIteration;
  }

  bool usesKernel(const Instruction &user) const {
    return any_of(user.operands(), [&](const Value *operand) {
      return isa<Instruction>(operand) && cast<Instruction>(operand)->getFunction() == &kernel_;
    });
  }

  /// The region that follows `block`, if a region ends there.
  std::optional<unsigned> successorAt(BasicBlock &block) const {
    if (const unsigned region = regionAfter_.lookup(&block)) return region;
    return succ_empty(&block) ? std::optional(0u) : std::nullopt;
  }

  Region extract(BasicBlock &start, unsigned number) {
    Region region;
    if (number) region.barrier = start.getTerminator()->getDebugLoc();
    SetVector<BasicBlock *> blocks;
    blocks.insert(&start);
    for (size_t i = 0; i < blocks.size(); ++i) {
      const auto successor = successorAt(*blocks[i]);
      if (!successor)
        blocks.insert_range(successors(blocks[i]));
      else if (!is_contained(region.successors, *successor))
        region.successors.push_back(*successor);
    }

    const auto isPerIteration = [&](unsigned to) { return startsIteration(to); };
    if (any_of(region.successors, isPerIteration) && !all_of(region.successors, isPerIteration))
      region.defaultSuccessor = *find_if_not(region.successors, isPerIteration);
    region.wanted = wanted_.lookup(number);
    region.touchesDivergentBarrier = region.wanted || any_of(region.successors, [&](unsigned to) {
                                       return wanted_.contains(to);
                                     });

    Function *function =
        Function::Create(kernel_.getFunctionType(), Function::ExternalLinkage,
                         kernel_.getName() + ".region" + Twine(number), kernel_.getParent());
    function->setAttributes(kernel_.getAttributes());
    ValueToValueMapTy copies;
    for (const auto &[from, to] : zip(kernel_.args(), function->args())) {
      to.setName(from.getName());
      copies[&from] = &to;
    }
    for (BasicBlock *block : blocks) {
      BasicBlock *copy = CloneBasicBlock(block, copies, "", function);
      copies[block] = copy;
      for (PHINode &phi : copy->phis())
        phi.removeIncomingValueIf(
            [&](unsigned i) { return !blocks.contains(phi.getIncomingBlock(i)); }, false);
    }
    for (BasicBlock *block : blocks)
      for (Instruction &instruction : *cast<BasicBlock>(copies[block]))
        RemapInstruction(&instruction, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    for (BasicBlock *block : blocks)
      if (const auto successor = successorAt(*block))
        finish(*cast<BasicBlock>(copies[block]), region, number, *successor);

    expect(none_of(instructions(*function), [&](Instruction &user) { return usesKernel(user); }),
           "no value to be live across a barrier");
    foldTrivialPhis(*function);
    dropUnchangedValues(*function);
    if (hasCollectives(*function)) {
      const auto copyOf = [&](BasicBlock *block) {
        return cast_or_null<BasicBlock>(copies.lookup(block));
      };
      SmallVector<ResumedLoop> around;
      for (const Loop *loop = loops_.getLoopFor(&start); loop; loop = loop->getParentLoop())
        around.push_back({copyOf(loop->getHeader()), copyOf(loop->getLoopLatch())});
      enterThroughHeaders(*function, around, analyses_);
    }
    if (running_ && number) skipUnless(*function, running_);
    if (startsIteration(number)) skipUnless(*function, looping_);
    if (region.wanted) skipUnless(*function, waitingAt_, number);
    region.hasLoops = hasLoops(*function);
    region.main = {function, {.order = items_.order}};
    return region;
  }

  /// Ends a block of region `from` at which the work-item goes on to region `to`.
  void finish(BasicBlock &block, const Region &region, unsigned from, unsigned to) {
    const bool hasChoice = region.hasChoice();
    block.getTerminator()->eraseFromParent();
    IRBuilder<> builder(&block);
    if (hasChoice && !graph_.next) graph_.next = &createWord(Scope::Uniform, "next");
    GlobalVariable *wanted = wanted_.lookup(to);
    if (wanted)
      builder.CreateStore(builder.getInt32(1), wanted);
    else if (hasChoice && to != region.defaultSuccessor)
      builder.CreateStore(builder.getInt32(to), graph_.next);
    if (region.touchesDivergentBarrier)
      builder.CreateStore(builder.getInt32(wanted ? to : 0), ownWord(builder, waitingAt_));
    if (startsIteration(to) ? from != to : region.defaultSuccessor != 0)
      builder.CreateStore(builder.getInt32(startsIteration(to)), ownWord(builder, looping_));
    const bool starts = !from && to, stopsEarly = !to && hasChoice;
    if (running_ && (starts || stopsEarly))
      builder.CreateStore(builder.getInt32(starts), ownWord(builder, running_));
    builder.CreateRetVoid();
  }

  /// Leaves out the work-items whose word is zero, or is not `number` if that is given.
  void skipUnless(Function &region, GlobalVariable *words, unsigned number = 0) const {
    LLVMContext &context = region.getContext();
    BasicBlock *body = &region.getEntryBlock();
    BasicBlock *finished = BasicBlock::Create(context, "finished", &region);
    IRBuilder<>(finished).CreateRetVoid();
    IRBuilder<> builder(BasicBlock::Create(context, "entry", &region, body));
    Value *word = builder.CreateLoad(builder.getInt32Ty(), ownWord(builder, words));
    Value *runs = number ? builder.CreateICmpEQ(word, builder.getInt32(number))
                         : builder.CreateIsNotNull(word);
    builder.CreateCondBr(runs, body, finished, MDBuilder(context).createLikelyBranchWeights());
  }

  Function &kernel_;
  const WorkItemLayout &items_;
  FunctionAnalysisManager &analyses_;
  LoopInfo loops_; ///< Only if the kernel uses sub-groups.
  SmallVector<BarrierEdge> barriers_;
  DenseMap<const BasicBlock *, unsigned> regionAfter_;
  GlobalVariable *running_ = nullptr;   ///< Only if some work-items might return before a barrier.
  GlobalVariable *looping_ = nullptr;   ///< Whether a work-item is at a per-iteration barrier.
  GlobalVariable *waitingAt_ = nullptr; ///< The region that it waits for at a divergent barrier.
  DenseMap<unsigned, GlobalVariable *> wanted_; ///< `Region::wanted`, by region.
  RegionGraph graph_;
};

} // namespace

RegionGraph formRegions(Function &kernel, const WorkItemLayout &items,
                        FunctionAnalysisManager &analyses) {
  return RegionFormer(kernel, items, analyses).run();
}

void widenRegion(Region &region, const Variant &variant, FunctionAnalysisManager &analyses) {
  const VectorPlan plan = std::exchange(region.plan, {});
  if (!plan.main)
    throw weft::Error(CL_OUT_OF_RESOURCES, "a kernel cannot run in sub-groups, since {}",
                      plan.fallback ? "it has a value that does not fit vectors"
                                    : "its loops have no normal form");
  Function &scalar = *region.main.function;
  region.main = {&widen(scalar, *plan.main, variant, analyses), plan.main->step};
  if (plan.needsFallback(variant))
    region.fallback = {&widen(scalar, *plan.fallback, variant, analyses), plan.fallback->step};
  analyses.clear(scalar, scalar.getName());
  scalar.deleteBody();
}

} // namespace weft
