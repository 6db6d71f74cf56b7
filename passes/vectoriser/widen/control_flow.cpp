// Control flow: walks the schedule, keeps the masks and turns phis into variables.

#include "vectoriser/widen/widen.h"

#include "common/primitives.h"
#include "thresholds.h"
#include "vectoriser/widen/call.h"
#include "vectoriser/widen/guard_test.h"
#include "vectoriser/widen/instruction.h"
#include "verify/expect.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace weft {
namespace {

class Widener {
public:
  /// `called` is null for a region.
  Widener(Function &wide, Function &scalar, const ShapeInfo &shapes, const Packing &layouts,
          const CallPlan *called, FunctionAnalysisManager &analyses)
      : wide_(wide), scalar_(scalar), shapes_(shapes), schedule_(shapes.schedule()),
        called_(called), analyses_(analyses),
        builder_(wide, shapes, layouts, analyses.getResult<TargetIRAnalysis>(scalar)),
        states_(schedule_.nodes().size()) {}

  void run() {
    builder_.SetInsertPoint(builder_.createBlock("step"));
    if (called_)
      receiveArguments(builder_, *called_);
    else
      for (const auto &[from, to] : zip_equal(scalar_.args(), wide_.args()))
        builder_.defineScalar(&from, 0, &to);
    for (const auto &[index, node] : enumerate(schedule_.nodes())) prepare(index, node);
    if (builder_.step.partial) maskRowEnd();
    entryMask_ = builder_.mask;
    builder_.CreateBr(states_.front().start);

    for (const auto &[index, node] : enumerate(schedule_.nodes())) {
      builder_.SetInsertPoint(states_[index].start);
      if (node.block)
        emitBlock(index, *node.block);
      else
        emitLoopEnd(index, *node.loop);
    }

    DominatorTree dominators(wide_);
    PromoteMemToReg(variables_, dominators);
  }

private:
  using Variables = SmallVector<AllocaInst *, 4>;

  struct NodeState {
    BasicBlock *start = nullptr;
    /// Collects the lanes that arrive, if they are not simply those of an earlier node.
    Variables arrivals;
    /// The nodes whose variables are reset here, since every path to them passes this one.
    SmallVector<unsigned, 2> children;
    Mask mask;
    bool mayBeEmpty = false;
  };

  struct PhiVariables {
    Variables scalars;                 ///< By row.
    SmallVector<Variables, 1> vectors; ///< By part and component.
  };

  AllocaInst *createVariable(Type *type) {
    return variables_.emplace_back(builder_.createVariable(type));
  }

  Value *read(AllocaInst *variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  Components read(const Variables &variables) {
    return to_vector<4>(map_range(variables, [&](AllocaInst *one) { return read(one); }));
  }

  bool inheritsMask(const BasicBlock &block) const {
    const BasicBlock *parent = schedule_.parentOf(block);
    return (block.getSinglePredecessor() == parent && !shapes_.diverges(*parent)) ||
           schedule_.alwaysFollowsParent(block);
  }

  void prepare(unsigned index, const Schedule::Node &node) {
    NodeState &state = states_[index];
    state.start = BasicBlock::Create(wide_.getContext(),
                                     node.block ? node.block->getName() : "repeat", &wide_);
    const bool collects = node.block ? !node.waiting.empty() && !inheritsMask(*node.block)
                                     : schedule_.isDivergent(*node.loop);
    for (unsigned part = 0; collects && part < builder_.step.parts(); ++part)
      state.arrivals.push_back(createVariable(builder_.widen(builder_.getInt1Ty())));

    const BasicBlock *parent =
        node.block ? schedule_.parentOf(*node.block) : node.loop->getHeader();
    if (parent) states_[schedule_.indexOf(*parent)].children.push_back(index);
    if (!node.block) return;
    for (const PHINode &phi : node.block->phis()) {
      PhiVariables &variables = phis_[&phi];
      for (unsigned row = 0; builder_.hasScalar(&phi) && row < builder_.rowsOf(&phi); ++row)
        variables.scalars.push_back(createVariable(phi.getType()));
      variables.vectors.resize(builder_.partsOf(&phi));
      for (Variables &part : variables.vectors)
        if (builder_.packing.isPacked(&phi))
          part.push_back(createVariable(builder_.packedType(phi.getType())));
        else
          for (Type *type : componentTypes(phi.getType()))
            part.push_back(createVariable(builder_.widen(type)));
    }
  }

  void maskRowEnd() {
    Value *remainder =
        builder_.CreateTrunc(callQuery(builder_, Primitive::RowRemainder), builder_.getInt32Ty());
    for (unsigned part = 0; part < builder_.step.parts(); ++part)
      builder_.mask.push_back(builder_.CreateICmpSLT(
          builder_.stepVector(builder_.getInt32Ty(), builder_.columnOf(part), 1),
          builder_.CreateVectorSplat(builder_.step.factor, remainder)));
  }

  void findMask(unsigned index, const BasicBlock &block) {
    NodeState &state = states_[index];
    const Schedule::Node &node = schedule_.nodes()[index];
    const bool isHeader = node.loop && node.loop->getHeader() == &block;
    if (isHeader && schedule_.isDivergent(*node.loop)) {
      state.mask = read(states_[schedule_.endOf(*node.loop)].arrivals);
    } else if (!state.arrivals.empty()) {
      state.mask = read(state.arrivals);
      state.mayBeEmpty = true;
    } else if (isHeader || !node.waiting.empty()) {
      const NodeState &parent = states_[schedule_.indexOf(*schedule_.parentOf(block))];
      state.mask = parent.mask;
      state.mayBeEmpty = parent.mayBeEmpty;
    } else {
      // No lane waits at another node, so all the lanes of the loop or function are active.
      state.mask =
          node.loop ? states_[schedule_.indexOf(*node.loop->getHeader())].mask : entryMask_;
    }
    builder_.mask = state.mask;
  }

  static bool isSlow(const Instruction &instruction) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    return instruction.getOpcode() == Instruction::FDiv ||
           (call && call->getIntrinsicID() == Intrinsic::sqrt);
  }

  bool mayRunEmpty(const BasicBlock &block) const {
    const auto *branch = cast<BranchInst>(block.getTerminator());
    const bool entersLoop = schedule_.loops().getLoopDepth(branch->getSuccessor(0)) >
                            schedule_.loops().getLoopDepth(&block);
    if (entersLoop || (branch->isConditional() && !shapes_.diverges(block))) return false;
    const auto body = make_range(block.getFirstNonPHIIt(), branch->getIterator());
    return std::distance(body.begin(), body.end()) <= thresholds::cheapBlockSize &&
           all_of(body, [](const Instruction &instruction) {
             return !instruction.mayReadOrWriteMemory() && !isSlow(instruction) &&
                    isSafeToSpeculativelyExecute(&instruction);
           });
  }

  /// If no lane is active, branches to the next node at which lanes may be waiting.
  void skipIfEmpty(unsigned index, const BasicBlock &block) {
    BasicBlock *active = builder_.createBlock(block.getName() + ".active");
    expect(!schedule_.nodes()[index].waiting.empty(),
           "other lanes to wait where a block is skipped");
    const unsigned next = *schedule_.nodes()[index].waiting.begin();
    builder_.CreateCondBr(builder_.anyOf(builder_.mask), active, states_[next].start,
                          chanceOfEntering(block));
    builder_.SetInsertPoint(active);
    states_[index].mayBeEmpty = false;
  }

  /// The source's own hint, as on the rare paths of built-ins, or else that some lane is active.
  MDNode *chanceOfEntering(const BasicBlock &block) const {
    uint64_t taken = 3, skipped = 1;
    if (const BasicBlock *from = block.getSinglePredecessor();
        from && extractBranchWeights(*from->getTerminator(), taken, skipped) &&
        from->getTerminator()->getSuccessor(0) != &block)
      std::swap(taken, skipped);
    return MDBuilder(wide_.getContext()).createBranchWeights(taken, skipped);
  }

  /// Keeps what one iteration of a loop left in a variable from living on into the next.
  void reset(unsigned index) {
    for (AllocaInst *arrivals : states_[index].arrivals)
      builder_.CreateStore(Constant::getNullValue(arrivals->getAllocatedType()), arrivals);
    const BasicBlock *block = schedule_.nodes()[index].block;
    if (!block) return;
    const auto forget = [&](const Variables &variables) {
      for (AllocaInst *variable : variables)
        builder_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
    };
    for (const PHINode &phi : block->phis()) {
      forget(phis_[&phi].scalars);
      for_each(phis_[&phi].vectors, forget);
    }
  }

  void emitBlock(unsigned index, BasicBlock &block) {
    findMask(index, block);
    if (states_[index].mayBeEmpty && !mayRunEmpty(block)) skipIfEmpty(index, block);
    for (const PHINode &phi : block.phis()) {
      for (const auto &[row, variable] : enumerate(phis_[&phi].scalars))
        builder_.defineScalar(&phi, row, read(variable));
      for (const auto &[part, variables] : enumerate(phis_[&phi].vectors))
        builder_.defineVectors(&phi, part, read(variables));
    }
    for (const unsigned child : states_[index].children) reset(child);
    for (Instruction &instruction :
         make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator()))
      emitInstruction(instruction);

    auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch && called_)
      returnResult(builder_, cast<ReturnInst>(*block.getTerminator()));
    else if (!branch)
      builder_.CreateRet(builder_.getTrue());
    else if (branch->isUnconditional())
      takeTogether(block, *branch->getSuccessor(0));
    else if (shapes_.diverges(block))
      emitDivergentBranch(*branch);
    else
      emitUniformBranch(*branch);
  }

  void emitInstruction(Instruction &instruction) {
    CallPlan *call = planCall(instruction, shapes_, analyses_);
    if (!call || !call->isWidened) return widenInstruction(builder_, instruction);
    if (!call->wide) {
      call->wide = &declareWideSubroutine(*call);
      Widener(*call->wide, call->subroutine, call->shapes, call->layouts, call, analyses_).run();
    }
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
    widenCall(builder_, cast<CallInst>(instruction), *call);
  }

  /// Sends the work-items in `mask` along an edge: notes their arrival and sets their phis.
  void send(const BasicBlock &from, const BasicBlock &to, const Mask &mask) {
    const bool merges = schedule_.merges(from, to);
    const Loop *entered =
        schedule_.loops().isLoopHeader(&to) ? schedule_.loops().getLoopFor(&to) : nullptr;
    const unsigned target = entered ? schedule_.endOf(*entered) : schedule_.indexOf(to);
    for (const auto &[part, arrivals] : enumerate(states_[target].arrivals)) {
      Value *lanes =
          mask.empty() ? Constant::getAllOnesValue(arrivals->getAllocatedType()) : mask[part];
      builder_.CreateStore(merges ? builder_.CreateOr(read(arrivals), lanes) : lanes, arrivals);
    }

    for (const PHINode &phi : to.phis()) {
      Value *incoming = phi.getIncomingValueForBlock(&from);
      if (isa<UndefValue>(incoming)) continue;
      for (const auto &[row, variable] : enumerate(phis_[&phi].scalars))
        builder_.CreateStore(builder_.scalar(incoming, row), variable);
      for (unsigned part = 0; part < phis_[&phi].vectors.size(); ++part)
        assign(phi, part, incoming, merges && !mask.empty() ? mask[part] : nullptr);
    }
  }

  /// Sets one part of a phi, in the given lanes or else in all.
  void assign(const PHINode &phi, unsigned part, Value *incoming, Value *lanes) {
    const bool isPacked = builder_.packing.isPacked(&phi);
    if (isPacked && lanes) lanes = builder_.repeatLanes(lanes, phi.getType());
    const Components vectors =
        isPacked ? Components{builder_.packed(incoming, part)} : builder_.vectors(incoming, part);
    for (const auto &[variable, vector] : zip_equal(phis_[&phi].vectors[part], vectors))
      builder_.CreateStore(lanes ? builder_.CreateSelect(lanes, vector, read(variable)) : vector,
                           variable);
  }

  void takeTogether(const BasicBlock &from, const BasicBlock &to) {
    send(from, to, builder_.mask);
    builder_.CreateBr(states_[schedule_.next(from, &to)].start);
  }

  void emitUniformBranch(const BranchInst &branch) {
    const BasicBlock &block = *branch.getParent();
    BasicBlock *ifFalse = builder_.createBlock("else"), *ifTrue = builder_.createBlock("then");
    if (shapes_.isGuard(block)) {
      const GuardOutcome outcome = emitGuardTest(builder_, branch.getCondition());
      BasicBlock *divided = builder_.createBlock("divided"),
                 *notAll = builder_.createBlock("not.all");
      builder_.CreateCondBr(outcome.allTrue, ifTrue, notAll);
      IRBuilder<>(notAll).CreateCondBr(outcome.allFalse, ifFalse, divided);
      IRBuilder<>(divided).CreateRet(builder_.getFalse());
    } else {
      builder_.CreateCondBr(builder_.scalar(branch.getCondition(), 0), ifTrue, ifFalse,
                            branch.getMetadata(LLVMContext::MD_prof));
    }
    for (const auto &[edge, successor] :
         zip_equal(std::array{ifTrue, ifFalse}, successors(&block))) {
      builder_.SetInsertPoint(edge);
      takeTogether(block, *successor);
    }
  }

  void emitDivergentBranch(const BranchInst &branch) {
    const BasicBlock &block = *branch.getParent();
    const std::array<const BasicBlock *, 2> targets = {branch.getSuccessor(0),
                                                       branch.getSuccessor(1)};
    for (const BasicBlock *target : targets) {
      Mask mask;
      for (unsigned part = 0; part < builder_.step.parts(); ++part) {
        Value *lanes = builder_.vector(branch.getCondition(), part);
        if (target != targets.front()) lanes = builder_.CreateNot(lanes);
        // Not a plain `and`: the condition may be poison in the inactive lanes.
        mask.push_back(
            builder_.mask.empty() ? lanes : builder_.CreateLogicalAnd(builder_.mask[part], lanes));
      }
      send(block, *target, mask);
    }
    builder_.CreateBr(states_[schedule_.next(block, targets)].start);
  }

  void emitLoopEnd(unsigned index, const Loop &loop) {
    BasicBlock *header = states_[schedule_.indexOf(*loop.getHeader())].start;
    if (!schedule_.isDivergent(loop))
      builder_.CreateBr(header);
    else
      builder_.CreateCondBr(builder_.anyOf(read(states_[index].arrivals)), header,
                            states_[index + 1].start);
  }

  Function &wide_, &scalar_;
  const ShapeInfo &shapes_;
  const Schedule &schedule_;
  const CallPlan *called_;
  FunctionAnalysisManager &analyses_;
  WideBuilder builder_;
  std::vector<NodeState> states_;
  DenseMap<const PHINode *, PhiVariables> phis_;
  SmallVector<AllocaInst *, 64> variables_;
  Mask entryMask_;
};

} // namespace

Function &widen(Function &function, const VectorPlan::Version &version, const Variant &variant,
                FunctionAnalysisManager &analyses) {
  const Step &step = version.step;
  expect(step.size() <= Step::maxSize && isPowerOf2_32(step.size()),
         "a step of a power of two of work-items, whose mask fits a word");
  Function *wide = Function::Create(FunctionType::get(Type::getInt1Ty(function.getContext()),
                                                      function.getFunctionType()->params(), false),
                                    Function::ExternalLinkage,
                                    function.getName() + "." + Twine(step.factor) + "x" +
                                        Twine(step.interleave) + "x" + Twine(step.rows),
                                    function.getParent());
  wide->setAttributes(function.getAttributes());
  for (const auto &[from, to] : zip_equal(function.args(), wide->args()))
    to.setName(from.getName());
  Widener(*wide, function, stepShapes(function, step, variant, version.guards, analyses),
          version.layouts, nullptr, analyses)
      .run();
  return *wide;
}

} // namespace weft
