// The sub-group functions that take many types, and the work-group functions, which are made of
// those. kernel-lib/sub_groups.cl has the rest.

#include "builtins/overload.h"
#include "common/sub_groups.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace weft::builtins {
namespace {

/// What a name such as `scan_exclusive_min` asks for.
struct Fold {
  enum Kind { Reduce, Inclusive, Exclusive } kind;
  Operation operation;
  bool isLogical = false;

  static std::optional<Fold> parse(StringRef name, const ScalarType &type) {
    Fold fold{};
    if (name.consume_front("scan_inclusive_"))
      fold.kind = Inclusive;
    else if (name.consume_front("scan_exclusive_"))
      fold.kind = Exclusive;
    else if (!name.consume_front("reduce_"))
      return std::nullopt;
    name.consume_front("bitwise_"); // The translator's name for SPIR-V's OpGroupBitwise*KHR.
    fold.isLogical = name.consume_front("logical_");
    const auto operation = StringSwitch<std::optional<Operation>>(name)
                               .Case("add", Operation::Add)
                               .Case("mul", Operation::Multiply)
                               .Case("min", type.isSigned() ? Operation::SignedMin : Operation::Min)
                               .Case("max", type.isSigned() ? Operation::SignedMax : Operation::Max)
                               .Case("and", Operation::And)
                               .Case("or", Operation::Or)
                               .Case("xor", Operation::Xor)
                               .Default(std::nullopt);
    if (!operation || (type.isFloat() && (fold.isLogical || operation >= Operation::And)))
      return std::nullopt;
    fold.operation = *operation;
    return fold;
  }
};

class Collectives {
public:
  explicit Collectives(const Overload &overload)
      : overload_(overload), builder_(overload.builder), value_(overload.argument(0)),
        type_(value_->getType()) {}

  /// `name` is what follows `sub_group_`. Returns null if there is no such function.
  Value *forSubGroup(StringRef name) {
    const bool isClustered = name.consume_front("clustered_");
    everybody_ = !isClustered && !name.consume_front("non_uniform_") &&
                 (name == "broadcast" || name.starts_with("reduce") || name.starts_with("scan"));
    if (name == "all_equal") return takes(0) ? allEqual() : nullptr;
    if (overload_.resultType() != type_) return nullptr;
    if (const auto fold = parseFold(name); fold && takes(isClustered))
      return foldLanes(*fold, value_, isClustered ? overload_.argument(1) : nullptr);
    if (name == "broadcast_first" && takes(0)) return firstValue();
    Value *source = takes(1 + isClustered) ? sourceLane(name, isClustered) : nullptr;
    return source ? shuffle(value_, source) : nullptr;
  }

  /// `name` is what follows `intel_sub_group_`. The shuffles that shift take a second value, for
  /// lanes beyond the sub-group.
  Value *forIntelSubGroup(StringRef name) {
    const bool isUp = name == "shuffle_up";
    if (!isUp && name != "shuffle_down") return forSubGroup(name);
    if (overload_.function.getFunctionType() !=
        FunctionType::get(type_, {type_, type_, builder_.getInt32Ty()}, false))
      return nullptr;
    everybody_ = false;
    Value *lane = builder_.CreateBinOp(isUp ? Instruction::Sub : Instruction::Add,
                                       ask("get_sub_group_local_id"), overload_.argument(2));
    Value *own = shuffle(overload_.argument(isUp), lane);
    Value *beyond = shuffle(overload_.argument(!isUp), lane);
    return builder_.CreateSelect(builder_.CreateICmpULT(lane, ask("get_max_sub_group_size")), own,
                                 beyond);
  }

  /// `name` is what follows `work_group_`.
  Value *forWorkGroup(StringRef name) {
    if (overload_.resultType() != type_ || type_->isVectorTy()) return nullptr;
    if (name == "broadcast") return broadcastInGroup();
    const auto fold = parseFold(name == "all"   ? "reduce_logical_and"
                                : name == "any" ? "reduce_logical_or"
                                                : name);
    return fold && takes(0) ? foldGroup(*fold) : nullptr;
  }

private:
  /// Whether the value is followed by exactly `count` parameters, each of 32 bits.
  bool takes(unsigned count) const {
    return overload_.function.arg_size() == count + 1 &&
           all_of(drop_begin(overload_.function.args()),
                  [](const Argument &argument) { return argument.getType()->isIntegerTy(32); });
  }

  std::optional<Fold> parseFold(StringRef name) const {
    return type_->isVectorTy() ? std::nullopt : Fold::parse(name, *overload_.signature.element);
  }

  Value *ask(StringRef function) {
    Library &library = overload_.library;
    return emitCall(builder_, *library.import(*library.find({function}, 0)));
  }

  Value *call(Primitive primitive, Type *result, std::initializer_list<Value *> rest) {
    SmallVector<Value *> arguments{builder_.getInt32(everybody_)};
    arguments.append(rest);
    return callCollective(builder_, primitive, result, arguments);
  }

  Value *sourceLane(StringRef name, bool isClustered) {
    Value *given = overload_.argument(1);
    if (name == "broadcast" || name == "shuffle") return given;
    Value *lane = ask("get_sub_group_local_id");
    if (name == "shuffle_xor") return builder_.CreateXor(lane, given);
    if (name == "shuffle_up") return builder_.CreateSub(lane, given);
    if (name != "shuffle_down" && name != "rotate") return nullptr;
    Value *later = builder_.CreateAdd(lane, given);
    if (!isClustered) return later;
    Value *within = builder_.CreateSub(overload_.argument(2), builder_.getInt32(1));
    return builder_.CreateOr(builder_.CreateAnd(lane, builder_.CreateNot(within)),
                             builder_.CreateAnd(later, within));
  }

  Value *shuffle(Value *value, Value *lane) {
    return moveWords(builder_, value, [&](Value *word) {
      return call(Primitive::SubGroupShuffle, word->getType(), {word, lane});
    });
  }

  Value *firstValue() { return shuffle(value_, ask("__first_active_lane")); }

  Value *allEqual() {
    if (type_->isVectorTy()) return nullptr;
    Value *differs = builder_.CreateCmp(type_->isIntegerTy() ? CmpInst::ICMP_NE : CmpInst::FCMP_UNE,
                                        value_, firstValue());
    Value *lanes = call(Primitive::SubGroupBallot, builder_.getInt64Ty(),
                        {builder_.CreateZExt(differs, builder_.getInt32Ty())});
    return builder_.CreateZExt(builder_.CreateIsNull(lanes), builder_.getInt32Ty());
  }

  Value *foldLanes(const Fold &fold, Value *value, Value *clusterSize = nullptr) {
    if (fold.isLogical) value = builder_.CreateZExt(builder_.CreateIsNotNull(value), type_);
    Value *operation = builder_.getInt32(unsigned(fold.operation));
    Value *folded =
        fold.kind == Fold::Reduce
            ? call(Primitive::SubGroupReduce, type_,
                   {value, operation, clusterSize ? clusterSize : builder_.getInt32(wholeSubGroup)})
            : call(Primitive::SubGroupScan, type_,
                   {value, operation, builder_.getInt32(fold.kind == Fold::Inclusive)});
    return fold.isLogical ? builder_.CreateAnd(folded, 1) : folded;
  }

  /// The `local` memory of all work-group functions: a word to broadcast, one for a total, and one
  /// for each sub-group. A barrier stands between the reads of each and its next write.
  enum Slot { BroadcastSlot, TotalSlot, FirstSubGroupSlot };

  Value *slot(Slot first, Value *index = nullptr) {
    constexpr StringLiteral name = "weft.work_group.slots";
    Module &module = *overload_.function.getParent();
    GlobalVariable *slots = module.getNamedGlobal(name);
    if (!slots) {
      Type *type = ArrayType::get(builder_.getInt64Ty(),
                                  FirstSubGroupSlot + overload_.library.options().maxSubGroups);
      slots = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage,
                                 UndefValue::get(type), name, nullptr, GlobalValue::NotThreadLocal,
                                 AddressSpace::Local);
      slots->setAlignment(Align(8));
    }
    Value *start = builder_.CreateConstInBoundsGEP1_32(builder_.getInt64Ty(), slots, first);
    return index ? builder_.CreateInBoundsGEP(builder_.getInt64Ty(), start, index) : start;
  }

  void barrier() { callCollective(builder_, Primitive::Barrier, builder_.getVoidTy(), {}); }

  BasicBlock *createBlock() {
    return BasicBlock::Create(builder_.getContext(), "", &overload_.function);
  }

  void emitIf(Value *condition, function_ref<void()> body) {
    BasicBlock *then = createBlock(), *after = createBlock();
    builder_.CreateCondBr(condition, then, after);
    builder_.SetInsertPoint(then);
    body();
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
  }

  Value *broadcastInGroup() {
    Value *isSource = builder_.getTrue();
    for (Argument &id : drop_begin(overload_.function.args())) {
      if (!id.getType()->isIntegerTy(64)) return nullptr;
      Value *own =
          emitCall(builder_, declareQuery(*overload_.function.getParent(), Primitive::LocalId),
                   builder_.getInt32(id.getArgNo() - 1));
      isSource = builder_.CreateAnd(isSource, builder_.CreateICmpEQ(own, &id));
    }
    emitIf(isSource, [&] { builder_.CreateStore(value_, slot(BroadcastSlot)); });
    barrier();
    Value *shared = builder_.CreateLoad(type_, slot(BroadcastSlot));
    barrier();
    return shared;
  }

  /// Replaces each sub-group's total by that of those before it, and leaves the sum of all.
  void foldSubGroups(Operation operation) {
    Value *count = ask("get_num_sub_groups");
    BasicBlock *before = builder_.GetInsertBlock(), *loop = createBlock(), *after = createBlock();
    builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    PHINode *index = builder_.CreatePHI(count->getType(), 2), *total = builder_.CreatePHI(type_, 2);
    Value *address = slot(FirstSubGroupSlot, index);
    Value *newTotal = combine(builder_, operation, total, builder_.CreateLoad(type_, address));
    builder_.CreateStore(total, address);
    Value *next = builder_.CreateAdd(index, builder_.getInt32(1), "", true, true);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, count), loop, after);
    index->addIncoming(builder_.getInt32(0), before);
    index->addIncoming(next, loop);
    total->addIncoming(identityValue(operation, type_), before);
    total->addIncoming(newTotal, loop);
    builder_.SetInsertPoint(after);
    builder_.CreateStore(newTotal, slot(TotalSlot));
  }

  Value *foldGroup(const Fold &fold) {
    Value *own = slot(FirstSubGroupSlot, ask("get_sub_group_id"));
    Value *total = foldLanes({Fold::Reduce, fold.operation, fold.isLogical}, value_);
    emitIf(builder_.CreateIsNull(ask("get_sub_group_local_id")),
           [&] { builder_.CreateStore(total, own); });
    barrier();
    emitIf(builder_.CreateIsNull(ask("get_local_linear_id")),
           [&] { foldSubGroups(fold.operation); });
    barrier();
    if (fold.kind == Fold::Reduce) return builder_.CreateLoad(type_, slot(TotalSlot));

    Value *earlier = builder_.CreateLoad(type_, own);
    call(Primitive::SubGroupBarrier, builder_.getVoidTy(), {});
    return combine(builder_, fold.operation, earlier, foldLanes(fold, value_));
  }

  const Overload &overload_;
  IRBuilder<> &builder_;
  Value *value_;
  Type *type_;
  bool everybody_ = true;
};

} // namespace

bool defineCollective(const Overload &overload) {
  StringRef name = overload.signature.name;
  const bool isIntels = name.starts_with("intel_sub_group_") && name.consume_front("intel_");
  const bool forSubGroup = name.consume_front("sub_group_");
  const ScalarType *element = overload.signature.element;
  if ((!forSubGroup && !name.consume_front("work_group_")) || !element ||
      overload.function.arg_empty() ||
      overload.argument(0)->getType()->getScalarType() !=
          element->inIr(overload.builder.getContext()))
    return false;
  Collectives collectives(overload);
  Value *result = isIntels      ? collectives.forIntelSubGroup(name)
                  : forSubGroup ? collectives.forSubGroup(name)
                                : collectives.forWorkGroup(name);
  return result && overload.returns(result);
}

} // namespace weft::builtins
