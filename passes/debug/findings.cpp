#include "debug/findings.h"

#include "analysis/access.h"
#include "common/call_graph.h"
#include "common/primitives.h"
#include "common/synchronisation.h"
#include "vectoriser/plan/call_plan.h"
#include "vectoriser/widen/instruction.h"
#include "vectoriser/widen/table.h"
#include "workgroup/scratch.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {
namespace {

constexpr size_t searchLimit = 32;

/// The name of the built-in that the instruction is part of, if any.
StringRef builtinOf(const Instruction &instruction) {
  const DILocation *location = instruction.getDebugLoc();
  const DISubprogram *function = location ? location->getScope()->getSubprogram() : nullptr;
  return function && function->isArtificial() ? function->getName() : "";
}

/// The optimiser drops the line of what it moves or merges, but seldom those of all its operands.
const DILocation *locate(const Value &start) {
  SmallSetVector<const Value *, 8> near;
  near.insert(&start);
  for (size_t i = 0; i < near.size() && i < searchLimit; ++i)
    if (const auto *instruction = dyn_cast<Instruction>(near[i])) {
      if (const DILocation *location = inSource(instruction->getDebugLoc())) return location;
      near.insert_range(instruction->operand_values());
    }
  return nullptr;
}

/// A variable's name, without what Clang and Weft put before it and LLVM behind it.
std::string nameOf(const Value &object) {
  StringRef name = object.getName();
  if (scopeOf(object)) {
    name = name.split('.').second.split('.').first;
    return "the private array '" + name.str() + "'";
  }
  while (name.contains('.') && isDigit(name.back()) && all_of(name.rsplit('.').second, isDigit))
    name = name.rsplit('.').first;
  if (!isa<Argument, GlobalVariable>(object) || name.empty()) return "memory";
  return "'" + name.substr(name.rfind('.') + 1).str() + "'";
}

class Finder {
public:
  using Plans = SmallPtrSet<const CallPlan *, 8>;

  Finder(const ShapeInfo &shapes, FunctionAnalysisManager &analyses, Plans &seen)
      : shapes_(shapes), analyses_(analyses), seen_(seen) {}

  std::vector<Finding> run() {
    for (const Schedule::Node &node : shapes_.schedule().nodes()) {
      if (!node.block) continue;
      for (Instruction &instruction : *node.block) {
        // printf is reported as a `Reason`, so the code inside it is left out.
        if (builtinOf(instruction).contains("printf")) continue;
        if (isa<LoadInst, StoreInst>(instruction))
          access(instruction);
        else if (const auto *branch = dyn_cast<BranchInst>(&instruction))
          this->branch(*branch, node.loop);
        else if (calledSubroutine(instruction))
          call(instruction);
        else if (!isa<PHINode>(instruction) && !instruction.isTerminator())
          operation(instruction);
      }
    }
    // A loop's first test is a copy of its last, and says nothing new.
    erase_if(found_, [&](const Finding &finding) {
      return finding.sentence.starts_with("divergent branch") && loops_.contains(finding.location);
    });
    return std::move(found_);
  }

private:
  void add(const Instruction &at, std::string sentence, std::string hint) {
    found_.push_back({locate(at), std::move(sentence), std::move(hint)});
  }

  void branch(const BranchInst &branch, const Loop *loop) {
    const BasicBlock &block = *branch.getParent();
    if (branch.isUnconditional() || !builtinOf(branch).empty()) return;
    // Weft's own branches have no line.
    const DILocation *location = inSource(branch.getDebugLoc());
    if (const auto *test = dyn_cast<CmpInst>(branch.getCondition());
        test && inSource(test->getDebugLoc()))
      location = inSource(test->getDebugLoc());
    if (!location && branch.getModule()->getNamedMetadata("llvm.dbg.cu")) return;

    if (shapes_.isGuard(block)) {
      found_.push_back({location, "guard: tested once for all the lanes",
                        "nothing to change; only a step that it divides runs under a mask"});
    } else if (shapes_.diverges(block) && loop && loop->isLoopExiting(&block)) {
      loops_.insert(location);
      found_.push_back({location, "divergent loop: all lanes repeat it until the last one has left",
                        "give neighbouring work-items similar amounts of work, or bound the loop "
                        "by a value that they share"});
    } else if (shapes_.diverges(block)) {
      found_.push_back({location,
                        "divergent branch: each side runs under a mask if any lane takes it",
                        "let neighbouring work-items take the same side, and move what both sides "
                        "do out of it"});
    }
  }

  /// Whether something that makes `pointer` differ between lanes passes `test`.
  bool variesBy(const Value *pointer, function_ref<bool(const Instruction &)> test) const {
    SmallSetVector<const Value *, 8> sources;
    sources.insert(pointer);
    for (size_t i = 0; i < sources.size() && i < searchLimit; ++i) {
      const auto *source = dyn_cast<Instruction>(sources[i]);
      if (!source || shapes_[source].strided) continue;
      if (test(*source)) return true;
      sources.insert_range(source->operand_values());
    }
    return false;
  }

  std::string layoutHint(int64_t stride) const {
    if (stride && std::abs(stride) <= 64)
      return "give each field or channel an array of its own, or use one vector type for them all";
    return fmt::format("lay the data out so that the id of dimension {} is the last index, as in "
                       "a[k * n + id] rather than a[id * n + k]",
                       shapes_.step().order[0]);
  }

  void access(Instruction &access) {
    const Access how = classifyAccess(access, shapes_);
    const Value *pointer = getLoadStorePointerOperand(&access);
    const Value &object = *getUnderlyingObject(pointer, searchLimit);
    const bool reads = isa<LoadInst>(access);
    const auto say = [&](std::string_view where, std::string hint) {
      add(access,
          fmt::format("{}: neighbouring work-items {} {} {}", reads ? "gather" : "scatter",
                      reads ? "read" : "write", nameOf(object), where),
          std::move(hint));
    };
    const auto isProduct = [&](const Instruction &step) {
      return step.getOpcode() == Instruction::Mul &&
             all_of(step.operands(), [&](Value *factor) { return shapes_[factor].strided; });
    };

    if (how.pattern == Access::Scalarised) {
      if (access.isAtomic() || access.isVolatile())
        add(access,
            fmt::format("left scalar: {} access to {} runs lane by lane",
                        access.isAtomic() ? "an atomic" : "a volatile", nameOf(object)),
            "use a plain access unless another work-group changes the value meanwhile");
    } else if (how.pattern == Access::Interleaved || how.pattern == Access::Strided) {
      say(fmt::format("{} bytes apart", std::abs(how.stride)), layoutHint(how.stride));
    } else if (how.pattern != Access::Scattered ||
               (reads && findShortTable(cast<LoadInst>(access), shapes_.step().factor))) {
      return;
    } else if (how.guess) {
      add(access,
          fmt::format("possible {}: a test at run time finds whether neighbouring work-items {} "
                      "neighbouring elements of {}",
                      reads ? "gather" : "scatter", reads ? "read" : "write", nameOf(object)),
          "nothing to change if they mostly do, as with an index that is clamped at the edges");
    } else if (builtinOf(access).contains("_image")) {
      say("at unrelated pixels", "coordinates that are an id plus an offset need no gather");
    } else if (scopeOf(object)) {
      say("at different indices", "index a private array by a loop counter that all lanes share");
    } else if (variesBy(pointer, [](const Instruction &step) { return isa<LoadInst>(step); })) {
      say("at indices that come from memory",
          "if the data can be sorted or packed so that indices follow the ids, do that first");
    } else if (variesBy(pointer, isProduct)) {
      say("with a stride that is known only at run time", layoutHint(0));
    } else {
      say("at unrelated addresses", "make the index the id plus a value that all lanes share; "
                                    "avoid dividing or masking the id, and loops that diverge");
    }
  }

  void call(const Instruction &call) {
    const CallPlan *plan = planCall(call, shapes_, analyses_);
    if (const Function *callee = calledSubroutine(call); callee && isRetrying(*callee))
      add(call, "left scalar: this loop retries a compare-and-swap, and each lane runs it in turn",
          "combine the values of a group first, so that fewer work-items get here");
    else if (!plan || !plan->isWidened)
      add(call, "left scalar: this function is not inlined, and each lane calls it in turn",
          "pass it values rather than private pointers, or let it be inlined");
    else if (seen_.insert(plan).second)
      append_range(found_, Finder(plan->shapes, analyses_, seen_).run());
  }

  void operation(const Instruction &instruction) {
    if (calledPrimitive(instruction) || isa<FenceInst>(instruction)) return;
    const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    const bool varies = !instruction.getType()->isVoidTy() && !shapes_[&instruction].isExact();
    if (update && mergesLanes(*update, shapes_)) return;
    if (instruction.isAtomic()) {
      add(instruction, "left scalar: an atomic update runs lane by lane",
          instruction.getOperand(0)->getType()->getPointerAddressSpace() == AddressSpace::Local
              ? "in local memory it needs no lock, so this matters only in the hottest loop"
              : "collect the group's updates in local memory first, or let all lanes update one "
                "address");
    } else if (isa<MemIntrinsic>(instruction)) {
      add(instruction, "left scalar: a struct or array is copied or filled lane by lane",
          "read and write only the fields that are needed");
    } else if (varies && instruction.isIntDivRem() &&
               instruction.getType()->getScalarSizeInBits() > 32) {
      if (!isSafeToSpeculativelyExecute(&instruction) && !sharesDivisor(instruction, shapes_))
        add(instruction, "left scalar: a 64-bit division, whenever an operand passes 2^31",
            "divide int or uint values if they are wide enough; size_t has 64 bits");
    } else if (runsOncePerItem(instruction) || (varies && !hasVectorForm(instruction, shapes_))) {
      if (isa<ExtractElementInst, InsertElementInst>(instruction))
        add(instruction, "left scalar: a vector's component is chosen at run time",
            "name the component, or use select");
      else if (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction))
        add(instruction, "left scalar: the built-in's slow path, for very large arguments",
            "nothing to change unless such arguments are common; then reduce them first");
      else
        add(instruction,
            fmt::format("left scalar: the operation '{}' has no vector form",
                        isa<CallInst>(instruction)
                            ? cast<CallInst>(instruction).getCalledOperand()->getName().str()
                            : instruction.getOpcodeName()),
            "move it out of the kernel's hottest loop");
    }
  }

  const ShapeInfo &shapes_;
  FunctionAnalysisManager &analyses_;
  Plans &seen_;
  std::vector<Finding> found_;
  SmallPtrSet<const DILocation *, 4> loops_;
};

} // namespace

void markBuiltinCalls(Module &module) {
  LLVMContext &context = module.getContext();
  DenseMap<const Function *, DISubprogram *> builtins;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallInst>(&instruction);
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      DILocation *location = instruction.getDebugLoc();
      if (!location || !callee || callee->isIntrinsic() || callee->getSubprogram()) continue;
      DISubprogram *&builtin = builtins[callee];
      if (!builtin)
        builtin = DISubprogram::getDistinct(
            context, location->getFile(), demangle(callee->getName()), "", location->getFile(), 0,
            nullptr, 0, nullptr, 0, 0, DINode::FlagArtificial, DISubprogram::SPFlagDefinition,
            location->getScope()->getSubprogram()->getUnit());
      instruction.setDebugLoc(DILocation::get(context, 0, 0, builtin, location));
    }
}

const DILocation *inSource(const DILocation *location) {
  while (location && location->getScope()->getSubprogram()->isArtificial())
    location = location->getInlinedAt();
  return location && location->getLine() ? location : nullptr;
}

std::vector<Finding> findSlowCode(const ShapeInfo &shapes, FunctionAnalysisManager &analyses) {
  Finder::Plans seen;
  return Finder(shapes, analyses, seen).run();
}

std::vector<Finding> findKeptValues(const Function &region) {
  MapVector<const GlobalVariable *, const DILocation *> kept;
  for (const Instruction &instruction : instructions(region))
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
      if (const Value *object = getUnderlyingObject(store->getPointerOperand(), searchLimit);
          scopeOf(*object) == Scope::WorkItem) {
        const auto *variable = cast<GlobalVariable>(object);
        const bool isArray = variable->getValueType()->isArrayTy();
        if (const DILocation *&location = kept[variable]; !location)
          location = isArray ? locate(*store) : locate(*store->getValueOperand());
      }

  std::vector<Finding> found;
  for (const auto &[variable, location] : kept)
    if (const auto *array = dyn_cast<ArrayType>(variable->getValueType()))
      found.push_back({location,
                       fmt::format("kept across a barrier: {}, {} bytes for each work-item",
                                   nameOf(*variable), array->getNumElements()),
                       "declare it between the barriers that need it, or make it smaller"});
    else if (location) // Weft's own flags have none.
      found.push_back({location,
                       "kept across a barrier: this value is stored for each work-item, and "
                       "loaded again",
                       "compute it after the barrier if that is possible, or do more work between "
                       "barriers"});
  return found;
}

} // namespace weft
