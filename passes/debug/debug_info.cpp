#include "debug/debug_info.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace weft {
namespace {

/// `(i64 number, generic ptr address)`: where one of the pointers leads for this work-item.
constexpr StringLiteral pointSymbol = "weft.debug.point";

constexpr std::pair<Primitive, StringLiteral> ids[] = {{Primitive::GlobalId, "__global_id"},
                                                       {Primitive::LocalId, "__local_id"},
                                                       {Primitive::GroupId, "__group_id"}};
constexpr uint64_t idBytes = 3 * sizeof(uint64_t);

/// A location that stands for the whole of the call of a function that `location` is in.
DILocation *callOf(const DILocation &location) {
  DISubprogram *function = location.getScope()->getSubprogram();
  return DILocation::get(location.getContext(), function->getLine(), 0, function,
                         location.getInlinedAt());
}

DILocalVariable *describe(const DILocation &call, StringRef name, DIType *type) {
  return DILocalVariable::get(call.getContext(), call.getScope(), name, call.getFile(),
                              call.getLine(), type, 0, DINode::FlagZero, 0, nullptr);
}

bool isOpaque(Type *type) { return type->isTargetExtTy() || any_of(type->subtypes(), isOpaque); }

void setPointers(BasicBlock::iterator place, ArrayRef<Value *> addresses) {
  IRBuilder<> builder(place->getParent(), place);
  builder.SetCurrentDebugLocation({});
  Type *generic = builder.getPtrTy(AddressSpace::Generic);
  FunctionCallee point = place->getModule()->getOrInsertFunction(pointSymbol, builder.getVoidTy(),
                                                                 builder.getInt64Ty(), generic);
  for (const auto &[number, address] : enumerate(addresses))
    builder.CreateCall(point,
                       {builder.getInt64(number), builder.CreateAddrSpaceCast(address, generic)});
}

/// Gives each line an instruction that no pass removes, so that `return x;` and `break;` stop too.
void markLines(Function &kernel, Value *byte) {
  for (BasicBlock &block : kernel) {
    const DILocation *last = nullptr;
    for (Instruction &instruction : make_range(block.getFirstInsertionPt(), block.end())) {
      const DILocation *here = instruction.getDebugLoc();
      if (!here || !here->getLine() || instruction.isLifetimeStartOrEnd()) continue;
      if (last && last->getLine() == here->getLine() && last->getScope() == here->getScope() &&
          last->getInlinedAt() == here->getInlinedAt())
        continue;
      IRBuilder<> builder(&instruction);
      builder.CreateStore(builder.getInt8(0), byte, /*isVolatile=*/true);
      last = here;
    }
  }
}

/// gdb cannot step on from code that has no line, so that takes the line of its neighbours.
void fillInLines(Function &function, const DebugLoc &otherwise) {
  const auto hasLine = [](const Instruction &one) {
    return one.getDebugLoc() && one.getDebugLoc().getLine();
  };
  for (BasicBlock &block : function) {
    const auto first = find_if(block, hasLine);
    DebugLoc current = first == block.end() ? otherwise : first->getDebugLoc();
    for (Instruction &instruction : block) {
      if (hasLine(instruction)) current = instruction.getDebugLoc();
      instruction.setDebugLoc(current);
    }
    // The code generator would copy it to a block before a loop, where a breakpoint is hit once.
    block.getTerminator()->setDebugLoc({});
  }
}

} // namespace

DebugInfo::DebugInfo(const Function &kernel)
    : name_(kernel.getName()), kernel_(kernel.getSubprogram()) {
  kernel_->replaceLinkageName(nullptr);
}

void DebugInfo::keepVariables(Function &kernel, bool hasGroups) {
  const DataLayout &layout = kernel.getDataLayout();
  IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
  builder.SetCurrentDebugLocation({});
  AllocaInst *frame = builder.CreateAlloca(builder.getInt8Ty());
  const auto keepAt = [&](uint64_t offset, Value *value) {
    builder.CreateAlignedStore(value, builder.CreatePtrAdd(frame, builder.getInt64(offset)),
                               Align(1), /*isVolatile=*/true);
  };
  uint64_t frameBytes = std::size(ids) * idBytes;
  markLines(kernel, builder.CreatePtrAdd(frame, builder.getInt64(frameBytes++)));
  SmallVector<Value *> addresses{frame};
  DenseMap<Value *, unsigned> numbers;
  const auto pointerTo = [&](Value *address) {
    const auto [entry, isNew] = numbers.try_emplace(address, addresses.size());
    if (isNew) addresses.push_back(address);
    return entry->second;
  };

  SmallVector<DbgVariableRecord *> records;
  SetVector<DILocation *> calls;
  SetVector<std::pair<DILocation *, GlobalVariable *>> globals;
  for (Instruction &instruction : instructions(kernel)) {
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
      records.push_back(&record);
    if (!instruction.getDebugLoc()) continue;
    DILocation *call = callOf(*instruction.getDebugLoc());
    calls.insert(call);
    for (Value *operand : instruction.operands())
      if (auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(operand)))
        globals.insert({call, global});
  }

  for (DbgVariableRecord *record : records) {
    auto *slot =
        record->isDbgDeclare() ? dyn_cast_if_present<AllocaInst>(record->getAddress()) : nullptr;
    Variable variable{record->getVariable(), record->getDebugLoc(), 0, 0};
    record->eraseFromParent();
    if (!slot || isOpaque(slot->getAllocatedType())) continue;
    if (isAllocaPromotable(slot)) {
      variable.offset = std::exchange(frameBytes, frameBytes + *slot->getAllocationSize(layout));
      for (User *user : slot->users())
        if (auto *store = dyn_cast<StoreInst>(user)) {
          builder.SetInsertPoint(store);
          keepAt(variable.offset, store->getValueOperand());
        }
    } else {
      variable.pointer = pointerTo(slot);
    }
    variables_.push_back(variable);
  }
  frame->setAllocatedType(ArrayType::get(builder.getInt8Ty(), frameBytes));

  // Local and program-scope variables have no fixed address, so they become those of their users.
  for (const auto &[call, global] : globals)
    if (const auto *entry = cast_if_present<DIGlobalVariableExpression>(global->getMetadata("dbg"));
        entry && !entry->getVariable()->getName().empty())
      variables_.push_back(
          {describe(*call, entry->getVariable()->getName(), entry->getVariable()->getType()), call,
           pointerTo(global), 0});

  DIBuilder types(*kernel.getParent());
  DIType *idType = types.createArrayType(
      8 * idBytes, 0, types.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned),
      types.getOrCreateArray(types.getOrCreateSubrange(0, 3)));
  for (Instruction &slot : make_early_inc_range(drop_begin(kernel.getEntryBlock())))
    if (isa<AllocaInst>(slot)) slot.moveBefore(kernel.getEntryBlock().begin());
  const BasicBlock::iterator start = kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  builder.SetInsertPoint(start);
  builder.SetCurrentDebugLocation({});
  for (const auto &[index, id] : enumerate(ArrayRef(ids).take_front(hasGroups ? 3 : 1))) {
    for (const unsigned dimension : {0, 1, 2})
      keepAt(index * idBytes + dimension * sizeof(uint64_t),
             query(builder, {}, id.first, dimension));
    for (DILocation *call : calls)
      variables_.push_back({describe(*call, id.second, idType), call, 0, index * idBytes});
  }

  setPointers(start, addresses);
  for (Instruction &instruction : instructions(kernel))
    if (isBarrier(instruction)) setPointers(std::next(instruction.getIterator()), addresses);
}

void DebugInfo::separateRegions(const RegionGraph &graph) {
  LLVMContext &context = kernel_->getContext();
  loops_ = DISubprogram::getDistinct(
      context, kernel_->getFile(), name_ + "_work_groups", "", kernel_->getFile(), 0,
      DISubroutineType::get(context, DINode::FlagZero, 0, MDTuple::get(context, {})), 0, nullptr, 0,
      0, DINode::FlagArtificial, DISubprogram::SPFlagDefinition, kernel_->getUnit());

  const std::vector<Variable> originals = std::exchange(variables_, {});
  for (const Region &region : graph.regions) {
    DILocation *call = DILocation::getDistinct(context, kernel_->getLine(), 0, loops_);
    DenseMap<const MDNode *, MDNode *> copies;
    const auto inRegion = [&](const DebugLoc &location) -> DebugLoc {
      // A program may have been linked from parts with and without lines.
      if (!location || location->getInlinedAtScope()->getSubprogram() != kernel_) return {};
      return DILocation::get(context, location.getLine(), location.getCol(), location.getScope(),
                             DebugLoc::appendInlinedAt(location, call, context, copies));
    };
    for (Instruction &instruction : instructions(*region.main.function)) {
      // Rematerialised values would lead back to earlier lines, so only the marks count.
      const bool hasOwnLine = originals.empty() || instruction.isVolatile();
      instruction.setDebugLoc(hasOwnLine ? inRegion(instruction.getDebugLoc()) : DebugLoc());
      instruction.dropDbgRecords();
      updateLoopMetadataDebugLocations(
          instruction, [](Metadata *part) { return isa<DILocation>(part) ? nullptr : part; });
    }
    for (Variable variable : originals) {
      variable.location = inRegion(variable.location);
      if (variable.location) variables_.push_back(variable);
    }
  }
}

void DebugInfo::attach(Function &loops) {
  Module &module = *loops.getParent();
  for (Function &function : module) {
    if (&function != &loops) stripDebugInfo(function);
    if (!function.isDeclaration() && !variables_.empty())
      function.addFnAttr("frame-pointer", "all");
  }
  for (GlobalVariable &variable : module.globals()) variable.eraseMetadata(LLVMContext::MD_dbg);
  for (DICompileUnit *unit : module.debug_compile_units()) unit->replaceGlobalVariables(nullptr);
  loops.setSubprogram(loops_);

  const DebugLoc betweenItems = DILocation::get(module.getContext(), kernel_->getLine(), 0, loops_);
  DenseMap<uint64_t, AllocaInst *> pointers;
  if (Function *point = module.getFunction(pointSymbol))
    for (User *user : to_vector(point->users())) {
      auto *call = cast<CallInst>(user);
      AllocaInst *&pointer = pointers[cast<ConstantInt>(call->getArgOperand(0))->getZExtValue()];
      if (!pointer)
        pointer =
            new AllocaInst(call->getArgOperand(1)->getType(), 0, "", loops.getEntryBlock().begin());
      call->setDebugLoc(betweenItems);
      IRBuilder<>(call).CreateStore(call->getArgOperand(1), pointer, /*isVolatile=*/true);
      call->eraseFromParent();
    }

  DIBuilder describer(module);
  for (const Variable &variable : variables_)
    if (AllocaInst *pointer = pointers.lookup(variable.pointer))
      describer.insertDeclare(pointer, variable.description,
                              describer.createExpression(
                                  {dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, variable.offset}),
                              variable.location,
                              loops.getEntryBlock().getTerminator()->getIterator());

  if (!variables_.empty()) {
    fillInLines(loops, betweenItems);
    // The code generator then leaves the instructions in the order of their lines.
    loops.addFnAttr(Attribute::NoInline);
    loops.addFnAttr(Attribute::OptimizeNone);
  }
}

} // namespace weft
