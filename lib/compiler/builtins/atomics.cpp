// Atomics and fences, as LLVM's atomic instructions on the pointer's own address space.
//
// There are two scopes: the work-group, for those that are narrower too, and LLVM's default for all
// that are wider.

#include "builtins/overload.h"
#include "common/primitives.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>

#include <array>

using namespace llvm;

namespace weft::builtins {
namespace {

using enum AtomicOrdering;

/// Emits an operation with the given ordering, and returns its result or null.
using Operation = function_ref<Value *(AtomicOrdering)>;

constexpr unsigned localMemoryFlag = 1;                // CLK_LOCAL_MEM_FENCE
constexpr unsigned deviceScope = 2, subGroupScope = 4; // of `memory_scope`

/// The values of `memory_order`, but for `memory_order_seq_cst`.
constexpr auto weakerOrders = std::to_array<std::pair<unsigned, AtomicOrdering>>(
    {{0, Monotonic}, {2, Acquire}, {3, Release}, {4, AcquireRelease}});

std::optional<AtomicRMWInst::BinOp> updateNamed(StringRef name, const ScalarType &type) {
  if (name == "xchg") return AtomicRMWInst::Xchg;
  if (type.isFloat()) return std::nullopt;
  return StringSwitch<std::optional<AtomicRMWInst::BinOp>>(name)
      .Cases({"add", "inc"}, AtomicRMWInst::Add)
      .Cases({"sub", "dec"}, AtomicRMWInst::Sub)
      .Case("and", AtomicRMWInst::And)
      .Case("or", AtomicRMWInst::Or)
      .Case("xor", AtomicRMWInst::Xor)
      .Case("min", type.isSigned() ? AtomicRMWInst::Min : AtomicRMWInst::UMin)
      .Case("max", type.isSigned() ? AtomicRMWInst::Max : AtomicRMWInst::UMax)
      .Default(std::nullopt);
}

/// Those of `cl_ext_float_atomics`. A difference is a sum too, which GPUs have an instruction for.
std::optional<AtomicRMWInst::BinOp> floatUpdateNamed(StringRef name) {
  return StringSwitch<std::optional<AtomicRMWInst::BinOp>>(name)
      .Case("xchg", AtomicRMWInst::Xchg)
      .Cases({"add", "sub"}, AtomicRMWInst::FAdd)
      .Case("min", AtomicRMWInst::FMin)
      .Case("max", AtomicRMWInst::FMax)
      .Default(std::nullopt);
}

/// The functions of OpenCL C 1.x, which order nothing.
bool defineLegacy(const Overload &overload, StringRef name) {
  IRBuilder<> &builder = overload.builder;
  if (name == "cmpxchg" && overload.has("ipii")) {
    Value *outcome = builder.CreateAtomicCmpXchg(overload.argument(0), overload.argument(1),
                                                 overload.argument(2), {}, Monotonic, Monotonic);
    return overload.returns(builder.CreateExtractValue(outcome, 0));
  }
  const auto update = updateNamed(name, *overload.signature.element);
  const bool isStep = name == "inc" || name == "dec";
  if (!update || !overload.has(isStep ? "ip" : "npn")) return false;
  Value *operand = isStep ? ConstantInt::get(overload.resultType(), 1) : overload.argument(1);
  return overload.returns(
      builder.CreateAtomicRMW(*update, overload.argument(0), operand, {}, Monotonic));
}

/// Ends the function with `operation` in each ordering. The switch folds once the call is inlined.
void emitForOrder(const Overload &overload, Value *order, Operation operation) {
  IRBuilder<> &builder = overload.builder;
  const auto emitCase = [&](AtomicOrdering ordering) {
    const IRBuilderBase::InsertPointGuard guard(builder);
    BasicBlock *block =
        BasicBlock::Create(builder.getContext(), toIRString(ordering), &overload.function);
    builder.SetInsertPoint(block);
    overload.returns(operation(ordering));
    return block;
  };
  SwitchInst *choice = builder.CreateSwitch(order, emitCase(SequentiallyConsistent));
  for (const auto &[value, ordering] : weakerOrders)
    choice->addCase(builder.getInt32(value), emitCase(ordering));
}

/// Whether the last argument is the scope of a work-item, a sub-group or a work-group.
Value *isWithinGroup(const Overload &overload) {
  IRBuilder<> &builder = overload.builder;
  Value *scope = overload.argument(overload.function.arg_size() - 1);
  Value *isBelowDevice = builder.CreateICmpULT(scope, builder.getInt32(deviceScope));
  return builder.CreateOr(isBelowDevice,
                          builder.CreateICmpEQ(scope, builder.getInt32(subGroupScope)));
}

/// Ends the function with what `emit` makes, in the work-group's scope if `isNarrow`.
void emitForScope(const Overload &overload, Value *isNarrow, function_ref<void()> emit) {
  LLVMContext &context = overload.builder.getContext();
  BasicBlock *narrow = BasicBlock::Create(context, "group", &overload.function);
  BasicBlock *wide = BasicBlock::Create(context, "device", &overload.function);
  overload.builder.CreateCondBr(isNarrow, narrow, wide);
  overload.builder.SetInsertPoint(narrow);
  emit();
  for (Instruction &instruction : instructions(overload.function))
    if (instruction.isAtomic())
      setAtomicSyncScopeID(&instruction, context.getOrInsertSyncScopeID(workGroupScope));
  overload.builder.SetInsertPoint(wide);
  emit();
}

/// A fence orders all memory, whatever its flags name. Those of OpenCL C 1.x need only reach the
/// group, but programs count on them between groups unless they are for local memory alone.
bool defineFence(const Overload &overload, StringRef name) {
  IRBuilder<> &builder = overload.builder;
  const auto fence = [&](AtomicOrdering ordering) {
    if (ordering != Monotonic) builder.CreateFence(ordering);
    return nullptr;
  };
  const auto isLocal = [&] {
    return builder.CreateICmpEQ(overload.argument(0), builder.getInt32(localMemoryFlag));
  };
  if (name == "atomic_work_item_fence" && overload.has("viii")) {
    Value *isNarrow = isWithinGroup(overload);
    emitForScope(overload, builder.CreateOr(isNarrow, isLocal()),
                 [&] { emitForOrder(overload, overload.argument(1), fence); });
    return true;
  }
  const AtomicOrdering ordering = StringSwitch<AtomicOrdering>(name)
                                      .Case("mem_fence", AcquireRelease)
                                      .Case("read_mem_fence", Acquire)
                                      .Case("write_mem_fence", Release)
                                      .Default(NotAtomic);
  if (ordering == NotAtomic || !overload.has("vi")) return false;
  emitForScope(overload, isLocal(), [&] { overload.returns(fence(ordering)); });
  return true;
}

/// One function of C11's kind, with or without `_explicit`.
class C11Function {
public:
  C11Function(const Overload &overload, bool isExplicit)
      : overload_(overload), isExplicit_(isExplicit) {}

  /// Defines the function as `operation`, if it has `shape` followed by `orderCount` orders and
  /// perhaps a scope.
  bool define(StringRef shape, unsigned orderCount, Operation operation) const {
    if (!isExplicit_)
      return overload_.has(shape) && overload_.returns(operation(SequentiallyConsistent));
    const std::string withOrders = shape.str() + std::string(orderCount, 'i');
    if (!overload_.has(withOrders) && !overload_.has(withOrders + 'i')) return false;

    const auto emit = [&] {
      emitForOrder(overload_, overload_.argument(shape.size() - 1), operation);
    };
    if (overload_.has(withOrders))
      emit();
    else
      emitForScope(overload_, isWithinGroup(overload_), emit);
    return true;
  }

private:
  const Overload &overload_;
  bool isExplicit_;
};

/// Stores `desired` if the object equals `*expected`, and otherwise reads it into `*expected`.
Value *emitCompareExchange(const Overload &overload, AtomicOrdering ordering) {
  IRBuilder<> &builder = overload.builder;
  Value *expected = overload.argument(1);
  Type *bits = builder.getIntNTy(overload.signature.element->bits);
  // The order on failure is no stronger than that on success, but may acquire where that releases.
  if (ordering == Release) ordering = AcquireRelease;
  Value *wanted = builder.CreateLoad(bits, expected);
  Value *outcome = builder.CreateAtomicCmpXchg(
      overload.argument(0), wanted, builder.CreateBitCast(overload.argument(2), bits), {}, ordering,
      AtomicCmpXchgInst::getStrongestFailureOrdering(ordering));
  Value *succeeded = builder.CreateExtractValue(outcome, 1);

  // After a success, `*expected` may already belong to another work-item.
  BasicBlock *failed = BasicBlock::Create(builder.getContext(), "failed", &overload.function);
  BasicBlock *done = BasicBlock::Create(builder.getContext(), "done", &overload.function);
  builder.CreateCondBr(succeeded, done, failed);
  builder.SetInsertPoint(failed);
  builder.CreateStore(builder.CreateExtractValue(outcome, 0), expected);
  builder.CreateBr(done);
  builder.SetInsertPoint(done);
  return succeeded;
}

bool defineC11(const Overload &overload, StringRef name) {
  IRBuilder<> &builder = overload.builder;
  const C11Function function(overload, name.consume_back("_explicit"));
  Value *object = overload.argument(0);

  // Loads and stores take the strongest order in place of one that is not valid for them.
  const auto load = [&](AtomicOrdering ordering) {
    LoadInst *value = builder.CreateLoad(overload.resultType(), object);
    value->setAtomic(ordering == Monotonic || ordering == Acquire ? ordering
                                                                  : SequentiallyConsistent);
    return value;
  };
  const auto store = [&](Value *value, AtomicOrdering ordering) {
    builder.CreateStore(value, object)
        ->setAtomic(ordering == Monotonic || ordering == Release ? ordering
                                                                 : SequentiallyConsistent);
    return nullptr;
  };

  if (name == "init" && overload.has("vpn")) {
    builder.CreateStore(overload.argument(1), object);
    return overload.returns();
  }
  if (name == "load") return function.define("np", 1, load);
  if (name == "store")
    return function.define("vpn", 1,
                           [&](auto order) { return store(overload.argument(1), order); });
  if (name == "flag_clear")
    return function.define("vp", 1, [&](auto order) { return store(builder.getInt32(0), order); });
  if (name == "flag_test_and_set")
    return function.define("ip", 1, [&](auto order) {
      return builder.CreateIsNotNull(
          builder.CreateAtomicRMW(AtomicRMWInst::Xchg, object, builder.getInt32(1), {}, order));
    });
  if (name == "compare_exchange_strong" || name == "compare_exchange_weak")
    return function.define("ippn", 2,
                           [&](auto order) { return emitCompareExchange(overload, order); });

  if (name == "exchange")
    name = "xchg";
  else if (!name.consume_front("fetch_"))
    return false;
  const bool isFloat = overload.signature.element->isFloat();
  const auto update =
      isFloat ? floatUpdateNamed(name) : updateNamed(name, *overload.signature.element);
  return update && function.define(isFloat ? "fpf" : "ipi", 1, [&](auto order) {
    Value *operand = overload.argument(1);
    if (isFloat && name == "sub") operand = builder.CreateFNeg(operand);
    return builder.CreateAtomicRMW(*update, object, operand, {}, order);
  });
}

} // namespace

bool defineAtomic(const Overload &overload) {
  StringRef name = overload.signature.name;
  if (!overload.signature.element || overload.function.arg_empty()) return false;
  if (defineFence(overload, name)) return true;
  if (name.consume_front("atom_")) return defineLegacy(overload, name);
  return name.consume_front("atomic_") &&
         (defineLegacy(overload, name) || defineC11(overload, name));
}

} // namespace weft::builtins
