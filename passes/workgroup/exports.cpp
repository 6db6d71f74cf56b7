#include "workgroup/exports.h"

#include "weft/abi/cpu.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {
namespace {

Function &defineExport(IRBuilderBase &builder, Function &loops, StringRef name, Type *result,
                       ArrayRef<Type *> parameters) {
  Function *function = Function::Create(FunctionType::get(result, parameters, false),
                                        Function::ExternalLinkage, name, loops.getParent());
  function->setDoesNotThrow();
  // They do next to nothing, and the code generator then skips most of its passes.
  function->addFnAttr(Attribute::NoInline);
  function->addFnAttr(Attribute::OptimizeNone);
  for (const Attribute &attribute : loops.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute()) function->addFnAttr(attribute);
  builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "entry", function));
  return *function;
}

/// Defines `cpu::RunGroups`, which unpacks the argument block.
void defineRunGroups(Function &loops, const KernelInfo &info, const ScratchLayout &layout) {
  IRBuilder<> builder(loops.getContext());
  Type *pointer = builder.getPtrTy(), *word = builder.getInt64Ty();
  Function &entry = defineExport(builder, loops, cpu::runGroupsSymbol, builder.getVoidTy(),
                                 {pointer, pointer, pointer, pointer, word, word});
  Value *block = entry.getArg(0), *localArguments = entry.getArg(2), *scratch = entry.getArg(3);
  if (layout.alignment() > maxAlignment)
    scratch = builder.CreatePtrAdd(
        scratch, builder.CreateAnd(builder.CreateNeg(builder.CreatePtrToInt(scratch, word)),
                                   layout.alignment().value() - 1));

  SmallVector<Value *> arguments;
  for (const ArgumentInfo &argument : info.arguments) {
    Type *type = loops.getArg(arguments.size())->getType();
    Value *slot = builder.CreatePtrAdd(block, builder.getInt64(argument.offset));
    if (argument.kind == ArgumentKind::Local)
      arguments.push_back(builder.CreateAddrSpaceCast(
          builder.CreatePtrAdd(localArguments, builder.CreateLoad(word, slot)), type));
    else if (argument.kind == ArgumentKind::Value && type->isPointerTy())
      arguments.push_back(slot);
    else
      arguments.push_back(builder.CreateAlignedLoad(type, slot, Align(argument.alignment)));
  }
  append_values(arguments, entry.getArg(1), entry.getArg(4), entry.getArg(5),
                builder.CreatePtrToInt(localArguments, word));
  for (const auto area :
       {ScratchLayout::LocalArea, ScratchLayout::StepArea, ScratchLayout::ItemArea})
    arguments.push_back(builder.CreateAddrSpaceCast(
        builder.CreatePtrAdd(scratch, builder.getInt64(layout.startOf(area))),
        loops.getArg(arguments.size())->getType()));
  builder.CreateCall(&loops, arguments);
  builder.CreateRetVoid();
}

void defineScratchBytes(Function &loops, const ScratchLayout &layout) {
  IRBuilder<> builder(loops.getContext());
  Function &function = defineExport(builder, loops, cpu::scratchBytesSymbol, builder.getInt64Ty(),
                                    {builder.getInt64Ty()});
  const uint64_t padding = layout.alignment().value() - maxAlignment;
  builder.CreateRet(
      builder.CreateAdd(layout.totalBytes(builder, function.getArg(0)), builder.getInt64(padding)));
}

void defineStepShape(Module &module, const RegionGraph &graph) {
  // A group must suit the steps of all its regions.
  Step step{.order = graph.regions.front().main.step.order};
  for (const Region &region : graph.regions) {
    step.factor = std::max(step.factor, region.main.step.width());
    step.rows = std::max(step.rows, region.main.step.rows);
  }
  std::array<uint32_t, 8> fields{
      step.order[0],     step.order[1], step.order[2], 1, 1, 1, graph.items.stridesOverRange,
      graph.items.doubts};
  fields[3 + step.order[0]] = step.width();
  fields[3 + step.order[1]] = step.rows;
  static_assert(sizeof fields == sizeof(cpu::StepShape));
  Constant *value = ConstantDataArray::get(module.getContext(), fields);
  module.insertGlobalVariable(new GlobalVariable(
      value->getType(), true, GlobalValue::ExternalLinkage, value, cpu::stepShapeSymbol));
}

} // namespace

void defineExports(Function &loops, const KernelInfo &info, const RegionGraph &graph,
                   const ScratchLayout &layout) {
  Module &module = *loops.getParent();
  for (const StringRef symbol :
       {cpu::runGroupsSymbol, cpu::scratchBytesSymbol, cpu::stepShapeSymbol})
    if (GlobalValue *namesake = module.getNamedValue(symbol)) namesake->setName(symbol + ".user");
  defineRunGroups(loops, info, layout);
  defineScratchBytes(loops, layout);
  defineStepShape(module, graph);
}

} // namespace weft
