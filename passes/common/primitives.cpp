#include "common/primitives.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {
namespace {

constexpr std::pair<Primitive, StringRef> symbols[] = {
    {Primitive::WorkDimensions, "_Z12get_work_dimv"},
    {Primitive::GlobalSize, "_Z15get_global_sizej"},
    {Primitive::GlobalId, "_Z13get_global_idj"},
    {Primitive::GlobalOffset, "_Z17get_global_offsetj"},
    {Primitive::LocalSize, "_Z14get_local_sizej"},
    {Primitive::EnqueuedLocalSize, "_Z23get_enqueued_local_sizej"},
    {Primitive::LocalId, "_Z12get_local_idj"},
    {Primitive::GroupCount, "_Z14get_num_groupsj"},
    {Primitive::GroupId, "_Z12get_group_idj"},
    {Primitive::Barrier, "__weft_barrier"},
    {Primitive::PrintfBuffer, "__weft_printf_buffer"},
    {Primitive::AddressSpaceOf, "__weft_address_space_of"},
    {Primitive::SubGroupWidth, "__weft_sub_group_width"},
    {Primitive::SubGroupId, "__weft_sub_group_id"},
    {Primitive::SubGroupLane, "__weft_sub_group_lane"},
    {Primitive::SubGroupBallot, "__weft_sub_group_ballot"},
    {Primitive::SubGroupShuffle, "__weft_sub_group_shuffle"},
    {Primitive::SubGroupReduce, "weft.sub_group.reduce."},
    {Primitive::SubGroupScan, "weft.sub_group.scan."},
    {Primitive::SubGroupBarrier, "__weft_sub_group_barrier"},
    {Primitive::StepIndex, "weft.step.index"},
    {Primitive::StepSize, "weft.step.size"},
    {Primitive::RowRemainder, "weft.row.remainder"},
    {Primitive::LocalStart, "weft.local.start"},
    {Primitive::PrivateStart, "weft.private.start"},
    {Primitive::PrivateEnd, "weft.private.end"},
};

} // namespace

std::optional<Primitive> asPrimitive(const Function &function) {
  if (!function.isDeclaration() || function.isIntrinsic()) return std::nullopt;
  const StringRef name = function.getName();
  for (const auto &[primitive, symbol] : symbols)
    if (symbol.ends_with(".") ? name.starts_with(symbol) : name == symbol) return primitive;
  return std::nullopt;
}

std::optional<Primitive> calledPrimitive(const Value &value) {
  const auto *call = dyn_cast<CallBase>(&value);
  if (!call || !call->getCalledFunction()) return std::nullopt;
  return asPrimitive(*call->getCalledFunction());
}

SmallVector<std::pair<CallInst *, Primitive>> primitivesIn(Function &function) {
  SmallVector<std::pair<CallInst *, Primitive>> calls;
  for (Instruction &instruction : instructions(function))
    if (const auto primitive = calledPrimitive(instruction))
      calls.emplace_back(cast<CallInst>(&instruction), *primitive);
  return calls;
}

bool usesIdIn(const Function &function, unsigned dimension) {
  return any_of(instructions(function), [&](const Instruction &instruction) {
    const auto primitive = calledPrimitive(instruction);
    return (primitive == Primitive::LocalId || primitive == Primitive::GlobalId) &&
           queriedDimension(instruction) == dimension;
  });
}

StringRef symbolOf(Primitive primitive) {
  return find_if(symbols, [&](const auto &entry) { return entry.first == primitive; })->second;
}

bool takesDimension(Primitive primitive) {
  return primitive >= Primitive::GlobalSize && primitive <= Primitive::GroupId;
}

Function &declareQuery(Module &module, Primitive primitive) {
  LLVMContext &context = module.getContext();
  SmallVector<Type *, 1> parameters(takesDimension(primitive), Type::getInt32Ty(context));
  const StringRef symbol = symbolOf(primitive);
  auto &function =
      *cast<Function>(module
                          .getOrInsertFunction(symbol, FunctionType::get(Type::getInt64Ty(context),
                                                                         parameters, false))
                          .getCallee());
  makePure(function);
  return function;
}

CallInst *callQuery(IRBuilderBase &builder, Primitive primitive, unsigned dimension) {
  const SmallVector<Value *, 1> arguments(takesDimension(primitive), builder.getInt32(dimension));
  return builder.CreateCall(&declareQuery(*builder.GetInsertBlock()->getModule(), primitive),
                            arguments);
}

Value *answerForDimension(CallInst &call, function_ref<Value *(unsigned)> answer) {
  using enum Primitive;
  IRBuilder<> builder(&call);
  // Beyond the third dimension, sizes are 1 and ids are 0.
  Value *result = builder.getInt64(
      is_contained({GlobalSize, LocalSize, EnqueuedLocalSize, GroupCount}, *calledPrimitive(call)));
  Value *asked = call.getArgOperand(0);
  if (isa<ConstantInt>(asked))
    return queriedDimension(call) < 3 ? answer(queriedDimension(call)) : result;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    Value *isAsked = builder.CreateICmpEQ(asked, builder.getInt32(dimension));
    result = builder.CreateSelect(isAsked, answer(dimension), result);
  }
  return result;
}

void makePure(Function &query) {
  query.setNotConvergent();
  query.setDoesNotAccessMemory();
  query.setDoesNotThrow();
  query.setWillReturn();
  query.setSpeculatable();
}

unsigned queriedDimension(const Value &call) {
  return cast<ConstantInt>(cast<CallBase>(call).getArgOperand(0))->getZExtValue();
}

} // namespace weft
