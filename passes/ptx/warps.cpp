#include "ptx/passes.h"

#include "analysis/schedule.h"
#include "common/normal_form.h"
#include "common/sub_groups.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Scalar/StructurizeCFG.h>

using namespace llvm;

namespace weft::ptx {
namespace {

constexpr unsigned warpSize = 32;
/// As a member mask, this stands for all the threads that the warp has.
constexpr uint32_t wholeWarp = ~0U;

Value *vote(IRBuilderBase &builder, Value *members, Value *predicate) {
  return builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {members, predicate});
}

/// The member mask of the threads that run each block together.
class Members {
public:
  /// In structured code, threads that diverge reconverge before they go anywhere else.
  Members(Function &kernel, FunctionAnalysisManager &analyses) : builder_(kernel.getContext()) {
    if (!normalise(kernel, analyses)) return;
    StructurizeCFGPass().run(kernel, analyses);
    if (normalise(kernel, analyses)) schedule_.emplace(kernel);
  }

  Value *of(BasicBlock &block) {
    if (Value *known = masks_.lookup(&block)) return known;
    Value *mask = find(block);
    return masks_[&block] = mask;
  }

private:
  Value *find(BasicBlock &block) {
    if (block.isEntryBlock()) return builder_.getInt32(wholeWarp);
    builder_.SetInsertPoint(block.getFirstInsertionPt());
    if (!schedule_) return builder_.CreateIntrinsic(Intrinsic::nvvm_activemask, {});
    if (!schedule_->loops().isLoopHeader(&block) && schedule_->alwaysFollowsParent(block))
      return of(const_cast<BasicBlock &>(*schedule_->parentOf(block)));

    PHINode *mask = builder_.CreatePHI(builder_.getInt32Ty(), 2, "members");
    masks_[&block] = mask;
    for (BasicBlock *from : predecessors(&block)) mask->addIncoming(taking(*from, block), from);
    return mask;
  }

  Value *taking(BasicBlock &from, const BasicBlock &to) {
    Value *members = of(from);
    auto *branch = cast<BranchInst>(from.getTerminator());
    if (branch->isUnconditional()) return members;
    builder_.SetInsertPoint(branch);
    Value *condition = branch->getCondition();
    return vote(builder_, members,
                branch->getSuccessor(0) == &to ? condition : builder_.CreateNot(condition));
  }

  IRBuilder<> builder_;
  std::optional<Schedule> schedule_;
  DenseMap<const BasicBlock *, Value *> masks_;
};

/// Emits the instructions for one call of a collective primitive.
class CollectiveEmitter {
public:
  CollectiveEmitter(CallInst &call, Value *members, bool hasRedux)
      : builder_(&call), collective_{call}, members_(members), hasRedux_(hasRedux) {}

  Value *emit() {
    switch (collective_.primitive()) {
    case Primitive::SubGroupBallot:
      return builder_.CreateZExt(
          vote(builder_, members_, builder_.CreateIsNotNull(collective_.value())),
          builder_.getInt64Ty());
    case Primitive::SubGroupShuffle: return read(collective_.value(), collective_.lane());
    case Primitive::SubGroupReduce: return reduce();
    case Primitive::SubGroupScan: return scan();
    default: return builder_.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {members_});
    }
  }

private:
  Value *read(Value *value, Value *lane) {
    return moveWords(builder_, value, [&](Value *word) {
      return builder_.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                      {members_, word, lane, builder_.getInt32(warpSize - 1)});
    });
  }

  Value *lane() { return builder_.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}); }
  Value *present() { return vote(builder_, members_, builder_.getTrue()); }

  Value *lowest(Value *count) {
    Value *one = builder_.getInt32(1);
    return builder_.CreateSub(builder_.CreateShl(one, count), one);
  }

  /// The highest of `lanes`, or -1.
  Value *lastOf(Value *lanes) {
    return builder_.CreateSub(
        builder_.getInt32(warpSize - 1),
        builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, lanes, builder_.getFalse()));
  }

  Value *previousOf(Value *lanes) { return lastOf(builder_.CreateAnd(lanes, lowest(lane()))); }

  /// Each step doubles the number of `lanes` that a thread has taken in. If there are gaps, it asks
  /// its partner where to look next.
  Value *inclusiveScan(Value *lanes, unsigned span, bool hasGaps) {
    Value *value = collective_.value(), *partner = hasGaps ? previousOf(lanes) : nullptr;
    for (unsigned distance = 1; distance < span; distance *= 2) {
      if (!hasGaps) partner = builder_.CreateSub(lane(), builder_.getInt32(distance));
      Value *exists = builder_.CreateIsNotNeg(partner);
      Value *both = combine(builder_, collective_.operation(), read(value, partner), value);
      value = builder_.CreateSelect(exists, both, value);
      if (hasGaps) partner = builder_.CreateSelect(exists, read(partner, partner), partner);
    }
    return value;
  }

  bool hasGaps() const { return !isa<Constant>(members_); }

  /// One instruction reduces the integers of a warp, in any order, which gives the same result.
  /// Null if it has none for the operation.
  Value *redux() {
    using enum Operation;
    static constexpr std::pair<Operation, Intrinsic::ID> instructions[] = {
        {Add, Intrinsic::nvvm_redux_sync_add},       {SignedMin, Intrinsic::nvvm_redux_sync_min},
        {SignedMax, Intrinsic::nvvm_redux_sync_max}, {Min, Intrinsic::nvvm_redux_sync_umin},
        {Max, Intrinsic::nvvm_redux_sync_umax},      {And, Intrinsic::nvvm_redux_sync_and},
        {Or, Intrinsic::nvvm_redux_sync_or},         {Xor, Intrinsic::nvvm_redux_sync_xor}};
    const Operation operation = collective_.operation();
    const auto *found = find_if(instructions, [&](auto &one) { return one.first == operation; });
    Type *type = collective_.value()->getType();
    if (found == std::end(instructions) || !type->isIntegerTy() || type->getIntegerBitWidth() > 32)
      return nullptr;
    Value *word = builder_.CreateIntCast(collective_.value(), builder_.getInt32Ty(),
                                         operation == SignedMin || operation == SignedMax);
    return builder_.CreateTrunc(builder_.CreateIntrinsic(found->second, {word, members_}), type);
  }

  Value *reduce() {
    if (Value *whole = hasRedux_ && collective_.hasOneCluster(warpSize) ? redux() : nullptr)
      return whole;
    Value *lanes = present();
    if (collective_.hasOneCluster(warpSize))
      return read(inclusiveScan(lanes, warpSize, hasGaps()), lastOf(lanes));

    Value *size = collective_.clusterSize();
    Value *first = builder_.CreateAnd(lane(), builder_.CreateNeg(size));
    Value *cluster = builder_.CreateLShr(builder_.getInt32(wholeWarp),
                                         builder_.CreateSub(builder_.getInt32(warpSize), size));
    lanes = builder_.CreateAnd(lanes, builder_.CreateShl(cluster, first));
    const auto *known = dyn_cast<ConstantInt>(size);
    return read(inclusiveScan(lanes, known ? known->getZExtValue() : warpSize, true),
                lastOf(lanes));
  }

  Value *scan() {
    Value *inclusive = inclusiveScan(present(), warpSize, hasGaps());
    if (collective_.isInclusive()) return inclusive;
    Value *previous = previousOf(present()), *before = read(inclusive, previous);
    return builder_.CreateSelect(builder_.CreateIsNeg(previous),
                                 scanStart(collective_.operation(), before->getType()), before);
  }

  IRBuilder<> builder_;
  const Collective collective_;
  Value *members_;
  bool hasRedux_;
};

Value *answer(CallInst &call, Primitive primitive) {
  IRBuilder<> builder(&call);
  if (primitive == Primitive::SubGroupWidth) return builder.getInt64(warpSize);
  if (primitive == Primitive::SubGroupLane)
    return builder.CreateZExt(builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}),
                              call.getType());
  Value *linear = builder.getInt64(0);
  for (const unsigned d : {2, 1, 0}) {
    linear = builder.CreateNUWMul(linear, callQuery(builder, Primitive::LocalSize, d));
    linear = builder.CreateNUWAdd(linear, callQuery(builder, Primitive::LocalId, d));
  }
  return builder.CreateUDiv(linear, builder.getInt64(warpSize));
}

} // namespace

PreservedAnalyses lowerSubGroups(Function &kernel, const TargetMachine &machine,
                                 FunctionAnalysisManager &analyses) {
  unsigned architecture = 0;
  machine.getTargetCPU().substr(strlen("sm_")).getAsInteger(10, architecture);
  const auto needsMembers = [](const Instruction &instruction) {
    return isCollective(calledPrimitive(instruction)) &&
           !Collective{cast<CallInst>(instruction)}.isConvergent();
  };
  std::optional<Members> members;
  if (any_of(instructions(kernel), needsMembers)) members.emplace(kernel, analyses);

  for (Instruction *instruction : to_vector(make_pointer_range(instructions(kernel)))) {
    const auto primitive = calledPrimitive(*instruction);
    if (!primitive || !concernsSubGroups(*primitive)) continue;
    auto &call = cast<CallInst>(*instruction);
    Value *mask = members && needsMembers(call) ? members->of(*call.getParent())
                                                : IRBuilder<>(&call).getInt32(wholeWarp);
    call.replaceAllUsesWith(isCollective(primitive)
                                ? CollectiveEmitter(call, mask, architecture >= 80).emit()
                                : answer(call, *primitive));
    call.eraseFromParent();
  }
  return PreservedAnalyses::none();
}

} // namespace weft::ptx
