#include "workgroup/passes.h"

#include "common/variables.h"
#include "weft/abi/cpu.h"
#include "workgroup/exports.h"
#include "workgroup/huge_kernels.h"
#include "workgroup/loop_builder.h"
#include "workgroup/scratch_layout.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {
namespace {

using Value3 = std::array<Value *, 3>;

/// The parameters of the loop function that follow the kernel's own.
enum Parameter {
  Range,
  FirstGroup,
  EndGroup,
  LocalStart, ///< The address of the local arguments, as a number.
  FirstArea,
  ParameterCount = FirstArea + ScratchLayout::AreaCount
};

class GroupLoopBuilder {
public:
  GroupLoopBuilder(Function &kernel, const RegionGraph &graph, const Variant &variant)
      : graph_(graph), variant_(variant), builder_(kernel.getContext()) {
    SmallVector<Type *> types(kernel.getFunctionType()->params());
    append_values(types, builder_.getPtrTy(), builder_.getInt64Ty(), builder_.getInt64Ty(),
                  builder_.getInt64Ty(), builder_.getPtrTy(AddressSpace::Local),
                  builder_.getPtrTy(), builder_.getPtrTy());
    function_ = Function::Create(FunctionType::get(builder_.getVoidTy(), types, false),
                                 Function::InternalLinkage, kernel.getName() + ".groups",
                                 kernel.getParent());
    function_->setAttributes(kernel.getAttributes());
    for (const auto &[from, to] :
         zip(graph.regions.front().main.function->args(), function_->args()))
      to.setName(from.getName());
    for (Argument &argument : drop_begin(function_->args(), kernel.arg_size()))
      if (argument.getType()->isPointerTy()) argument.addAttr(Attribute::NoAlias);
  }

  Function &build(const ScratchLayout &layout) {
    BasicBlock *entry = createBlock("entry");
    builder_.SetInsertPoint(entry);
    readRange();
    Value *items = builder_.CreateMul(builder_.CreateMul(enqueued_[0], enqueued_[1]), enqueued_[2]);
    findPrivateMemory(layout, items);
    createUniforms();
    emitGroups();
    builder_.CreateRetVoid();

    builder_.SetInsertPoint(entry->getTerminator());
    SmallVector<Value *> areas;
    for (unsigned area = 0; area < ScratchLayout::AreaCount; ++area)
      areas.push_back(parameter(FirstArea + area));
    layout.bind(builder_, areas, items);
    bindVariables(builder_, [&] {
      return readField(builder_.getPtrTy(AddressSpace::Global),
                       offsetof(cpu::LaunchRange, variables), "variables");
    });
    if (!pieces_.empty()) outlinePieces(pieces_);
    return *function_;
  }

private:
  Value *parameter(unsigned index) const {
    return function_->getArg(function_->arg_size() - ParameterCount + index);
  }

  BasicBlock *createBlock(const Twine &name) {
    return BasicBlock::Create(builder_.getContext(), name, function_);
  }

  Value *add(Value *a, Value *b) { return builder_.CreateAdd(a, b, "", /*HasNUW=*/true); }
  Value *add(Value *a, uint64_t b) { return add(a, builder_.getInt64(b)); }

  Value *readField(Type *type, size_t offset, const Twine &name) {
    return builder_.CreateLoad(
        type, builder_.CreateInBoundsPtrAdd(parameter(Range), builder_.getInt64(offset)), name);
  }

  void readRange() {
    using cpu::LaunchRange;
    for (unsigned d = 0; d < 3; ++d) {
      const auto read = [&](size_t field, StringRef name) {
        return readField(builder_.getInt64Ty(), field + d * sizeof(uint64_t), name + Twine(d));
      };
      if (d >= variant_.dimensions) {
        offset_[d] = builder_.getInt64(0);
        enqueued_[d] = globalSize_[d] = groupCount_[d] = builder_.getInt64(1);
        continue;
      }
      offset_[d] = variant_.zeroOffset ? builder_.getInt64(0)
                                       : read(offsetof(LaunchRange, globalOffset), "offset");
      enqueued_[d] = variant_.localSize[d] ? builder_.getInt64(variant_.localSize[d])
                                           : read(offsetof(LaunchRange, localSize), "local.size");
      globalSize_[d] = read(offsetof(LaunchRange, globalSize), "global.size");
      groupCount_[d] = read(offsetof(LaunchRange, groupCount), "groups");
    }
    dimensions_ = builder_.CreateTrunc(
        readField(builder_.getInt64Ty(), offsetof(LaunchRange, dimensions), "dimensions"),
        builder_.getInt32Ty());
    printfBuffer_ = readField(builder_.getPtrTy(AddressSpace::Global),
                              offsetof(LaunchRange, printfBuffer), "printf");
  }

  void findPrivateMemory(const ScratchLayout &layout, Value *items) {
    if (!function_->getParent()->getFunction(symbolOf(Primitive::PrivateStart))) return;
    const auto startOf = [&](ScratchLayout::Area area) {
      return builder_.CreatePtrToInt(parameter(FirstArea + unsigned(area)), builder_.getInt64Ty());
    };
    privateStart_ = startOf(ScratchLayout::StepArea);
    privateEnd_ = add(startOf(ScratchLayout::LocalArea), layout.totalBytes(builder_, items));
  }

  void createUniforms() {
    for (GlobalVariable &variable : function_->getParent()->globals())
      if (scopeOf(variable) == Scope::Uniform)
        uniforms_[&variable] =
            builder_.CreateAlloca(variable.getValueType(), nullptr, variable.getName());
  }

  /// Divides once to find the first group, and counts from there.
  void emitGroups() {
    Value3 counters;
    Value *rest = parameter(FirstGroup);
    const unsigned last = variant_.dimensions - 1;
    for (unsigned d = 0; last > 0 && d <= last; ++d) {
      counters[d] = builder_.CreateAlloca(builder_.getInt64Ty());
      builder_.CreateStore(d < last ? builder_.CreateURem(rest, groupCount_[d]) : rest,
                           counters[d]);
      rest = builder_.CreateUDiv(rest, groupCount_[d]);
    }

    emitLoop(builder_, parameter(FirstGroup), parameter(EndGroup), 1, "group", [&](Value *number) {
      Value *carry = builder_.getTrue();
      for (unsigned d = 0; d < 3; ++d) {
        if (d > last) {
          group_[d] = start_[d] = builder_.getInt64(0);
          size_[d] = builder_.getInt64(1);
          continue;
        }
        group_[d] = last == 0 ? number : countGroup(counters[d], d, carry);
        Value *before = builder_.CreateNUWMul(group_[d], enqueued_[d]);
        start_[d] = add(before, offset_[d]);
        // This changes nothing, but tells the optimiser that ids are not negative as `int`.
        if (variant_.smallIds) start_[d] = builder_.CreateAnd(start_[d], INT32_MAX);
        size_[d] = variant_.localSize[d]
                       ? enqueued_[d]
                       : builder_.CreateBinaryIntrinsic(Intrinsic::umin, enqueued_[d],
                                                        builder_.CreateSub(globalSize_[d], before));
      }
      extent_ = size_;
      if (graph_.items.isFlat)
        extent_ = {builder_.CreateNUWMul(builder_.CreateNUWMul(size_[0], size_[1]), size_[2]),
                   builder_.getInt64(1), builder_.getInt64(1)};
      emitRegions();
    });
  }

  /// Returns the group's id in one dimension, and counts it on if there is a carry.
  Value *countGroup(Value *counter, unsigned d, Value *&carry) {
    Value *id = builder_.CreateLoad(builder_.getInt64Ty(), counter, "group" + Twine(d));
    Value *next = add(id, builder_.CreateZExt(carry, builder_.getInt64Ty()));
    carry = builder_.CreateICmpEQ(next, groupCount_[d]);
    builder_.CreateStore(builder_.CreateSelect(carry, builder_.getInt64(0), next), counter);
    return id;
  }

  void emitRegions() {
    // Cleared, so that no value is live from one group to the next.
    for (const auto &[variable, slot] : uniforms_)
      builder_.CreateStore(Constant::getNullValue(slot->getAllocatedType()), slot);
    SmallVector<BasicBlock *> targets = {createBlock("group.end")};
    for (const auto &[number, region] : drop_begin(enumerate(graph_.regions)))
      targets.push_back(region.wanted ? nullptr : createBlock("region" + Twine(number)));
    const auto emitChoice = [&](auto &&successors) {
      SwitchInst *choice = builder_.CreateSwitch(readUniform(graph_.next), targets.front());
      for (const unsigned successor : successors)
        if (successor && targets[successor])
          choice->addCase(builder_.getInt32(successor), targets[successor]);
    };

    BasicBlock *stops = is_contained(targets, nullptr) ? createBlock("stops") : nullptr;
    for (const auto &[number, region] : enumerate(graph_.regions)) {
      if (region.wanted) continue;
      if (number) builder_.SetInsertPoint(targets[number]);
      if (region.hasChoice())
        builder_.CreateStore(builder_.getInt32(region.defaultSuccessor), uniforms_[graph_.next]);
      emitRegion(region);
      if (region.touchesDivergentBarrier)
        builder_.CreateBr(stops);
      else if (region.hasChoice())
        emitChoice(region.successors);
      else
        builder_.CreateBr(targets[region.successors.empty() ? 0 : region.successors.front()]);
    }
    if (stops) {
      emitWantedRegions(stops);
      emitChoice(seq<unsigned>(targets.size()));
    }
    builder_.SetInsertPoint(targets.front());
  }

  Value *readUniform(GlobalVariable *word) {
    return builder_.CreateLoad(builder_.getInt32Ty(), uniforms_[word]);
  }

  /// Repeats the regions that start at divergent barriers, until no work-item waits at any.
  void emitWantedRegions(BasicBlock *start) {
    builder_.SetInsertPoint(start);
    const auto regions = make_filter_range(graph_.regions, std::mem_fn(&Region::wanted));
    for (const Region &region : regions) {
      BasicBlock *wanted = createBlock("wanted"), *after = createBlock("stops");
      builder_.CreateCondBr(builder_.CreateIsNotNull(readUniform(region.wanted)), wanted, after);
      builder_.SetInsertPoint(wanted);
      builder_.CreateStore(builder_.getInt32(0), uniforms_[region.wanted]);
      emitRegion(region);
      builder_.CreateBr(after);
      builder_.SetInsertPoint(after);
    }
    Value *any = builder_.getInt32(0);
    for (const Region &region : regions) any = builder_.CreateOr(any, readUniform(region.wanted));
    BasicBlock *done = createBlock("stops.done");
    builder_.CreateCondBr(builder_.CreateIsNotNull(any), start, done);
    builder_.SetInsertPoint(done);
  }

  void emitRegion(const Region &region) {
    regionStart_ = createBlock("items");
    builder_.CreateBr(regionStart_);
    BasicBlock *loops = createBlock("items");
    IRBuilder<>(regionStart_).CreateBr(loops);
    builder_.SetInsertPoint(loops);
    graph_.items.isHuge ? emitPiece(region) : emitItemLoops(region);
  }

  void emitPiece(const Region &region) {
    emitItemLoops(region);
    BasicBlock *after = createBlock("piece.done");
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
    const auto blocks = make_range(regionStart_->getIterator(), after->getIterator());
    pieces_.push_back({to_vector(make_pointer_range(blocks)), region.hasLoops});
  }

  void emitItemLoops(const Region &region) {
    const Step &step = region.main.step;
    const auto [x, y, z] = step.order;
    Value3 id;
    const auto over = [&](unsigned dimension, unsigned stride, function_ref<void()> body) {
      emitLoop(builder_, builder_.getInt64(0), extent_[dimension], stride, "id" + Twine(dimension),
               [&](Value *counter) {
                 id[dimension] = counter;
                 body();
               });
    };
    over(z, 1, [&, x = x, y = y] {
      over(y, step.rows, [&] { over(x, step.width(), [&] { emitStep(region, id); }); });
    });
  }

  void emitStep(const Region &region, Value3 id) {
    if (!region.fallback) {
      splice(region.main, id);
      return;
    }

    const Step &step = region.main.step;
    const unsigned x = step.order[0], y = step.order[1];
    BasicBlock *fallback = createBlock("fallback"), *done = createBlock("step.done");
    MDNode *likely = MDBuilder(builder_.getContext()).createBranchWeights(15, 1);
    Value *end = add(id[x], step.width());
    if (sizeMultiple(variant_, x) < step.width()) {
      BasicBlock *whole = createBlock("step");
      Value *fits = builder_.CreateICmpULE(end, extent_[x]);
      end = builder_.CreateSelect(fits, end, extent_[x]);
      builder_.CreateCondBr(fits, whole, fallback, likely);
      builder_.SetInsertPoint(whole);
    }
    Value *accepted = splice(region.main, id);
    builder_.CreateCondBr(accepted, done, fallback, likely);

    builder_.SetInsertPoint(fallback);
    Value *const firstColumn = id[x], *const firstRow = id[y];
    emitLoop(builder_, builder_.getInt64(0), builder_.getInt64(step.rows), 1, "row",
             [&](Value *row) {
               id[y] = add(firstRow, row);
               emitLoop(builder_, firstColumn, end, region.fallback->step.width(), "column",
                        [&](Value *column) {
                          id[x] = column;
                          splice(*region.fallback, id);
                        });
             });
    builder_.CreateBr(done);
    builder_.SetInsertPoint(done);
  }

  Value *answer(const CallInst &call, Primitive primitive, const Step &step, const Value3 &id) {
    const unsigned d = takesDimension(primitive) ? queriedDimension(call) : step.order[0];
    switch (primitive) {
    case Primitive::WorkDimensions: return dimensions_;
    case Primitive::GlobalSize: return globalSize_[d];
    case Primitive::GlobalId:
      return builder_.CreateAdd(start_[d], id[d], "", true, variant_.smallIds);
    case Primitive::GlobalOffset: return offset_[d];
    case Primitive::LocalSize: return size_[d];
    case Primitive::EnqueuedLocalSize: return enqueued_[d];
    case Primitive::LocalId: return id[d];
    case Primitive::GroupCount: return groupCount_[d];
    case Primitive::GroupId: return group_[d];
    case Primitive::PrintfBuffer: return printfBuffer_;
    case Primitive::LocalStart: return parameter(LocalStart);
    case Primitive::PrivateStart: return privateStart_;
    case Primitive::PrivateEnd: return privateEnd_;
    case Primitive::StepIndex: return builder_.getInt64(0);
    case Primitive::StepSize: return builder_.getInt64(step.size());
    case Primitive::RowRemainder: return builder_.CreateNUWSub(extent_[d], id[d]);
    default: llvm_unreachable("barriers and sub-groups have been lowered");
    }
  }

  /// Uniform values are read before the work-item loops, so every step sees them as they were.
  void bindUniform(Instruction &access) {
    Value *pointer = getLoadStorePointerOperand(&access);
    if (!pointer) return;
    APInt offset(64, 0);
    Value *variable = pointer->stripAndAccumulateConstantOffsets(access.getDataLayout(), offset,
                                                                 /*AllowNonInbounds=*/true);
    AllocaInst *slot = uniforms_.lookup(dyn_cast<GlobalVariable>(variable));
    if (!slot) return;
    if (isa<LoadInst>(access)) access.moveBefore(regionStart_->begin());
    access.replaceUsesOfWith(pointer,
                             IRBuilder<>(&access).CreatePtrAdd(slot, builder_.getInt(offset)));
  }

  /// Moves the version's body here, for the step that starts at `id`. Returns whether it ran.
  Value *splice(const RegionVersion &version, const Value3 &id) {
    Function &body = *version.function;
    for (const auto &[from, to] : zip(body.args(), function_->args())) from.replaceAllUsesWith(&to);
    BasicBlock *after = createBlock("ran");
    PHINode *ran = IRBuilder<>(after).CreatePHI(builder_.getInt1Ty(), 2);
    for (Instruction &instruction : make_early_inc_range(instructions(body))) {
      if (const auto primitive = calledPrimitive(instruction)) {
        instruction.replaceAllUsesWith(
            answer(cast<CallInst>(instruction), *primitive, version.step, id));
        instruction.eraseFromParent();
      } else if (auto *end = dyn_cast<ReturnInst>(&instruction)) {
        ran->addIncoming(end->getReturnValue() ? end->getReturnValue() : builder_.getTrue(),
                         end->getParent());
        IRBuilder<>(end).CreateBr(after);
        end->eraseFromParent();
      } else if (isa<AllocaInst>(instruction)) {
        instruction.moveBefore(function_->getEntryBlock().begin());
      } else {
        bindUniform(instruction);
      }
    }
    builder_.CreateBr(&body.getEntryBlock());
    function_->splice(after->getIterator(), &body);
    body.eraseFromParent();
    builder_.SetInsertPoint(after);
    return ran;
  }

  const RegionGraph &graph_;
  const Variant &variant_;
  IRBuilder<> builder_;
  Function *function_;
  MapVector<GlobalVariable *, AllocaInst *> uniforms_;
  std::vector<Piece> pieces_;
  BasicBlock *regionStart_ = nullptr;
  Value *dimensions_ = nullptr, *printfBuffer_ = nullptr;
  Value *privateStart_ = nullptr, *privateEnd_ = nullptr;
  Value3 offset_{}, globalSize_{}, enqueued_{}, groupCount_{}; ///< Of the launch.
  Value3 group_{}, start_{}, size_{};                          ///< Of the current group.
  Value3 extent_{};                                            ///< Of its work-item loops.
};

} // namespace

Function &buildGroupLoops(Function &kernel, const RegionGraph &graph, const KernelInfo &info,
                          const Variant &variant) {
  const ScratchLayout layout(*kernel.getParent(), graph);
  Function &loops = GroupLoopBuilder(kernel, graph, variant).build(layout);
  kernel.eraseFromParent();
  defineExports(loops, info, graph, layout);
  return loops;
}

} // namespace weft
