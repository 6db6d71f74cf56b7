#include "vectoriser/plan/cost_model.h"

#include "analysis/access.h"
#include "analysis/linear_address.h"
#include "common/call_graph.h"
#include "common/primitives.h"
#include "thresholds.h"
#include "vectoriser/plan/call_plan.h"
#include "vectoriser/widen/instruction.h"
#include "vectoriser/widen/table.h"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/IR/ProfDataUtils.h>

using namespace llvm;

namespace weft {
namespace {

double atomicWork(const AtomicRMWInst &update) {
  return update.getPointerAddressSpace() == AddressSpace::Local ? thresholds::localAtomicWork
                                                                : thresholds::globalAtomicWork;
}

class Estimator {
public:
  Estimator(const ShapeInfo &shapes, const VectorUnit &unit)
      : shapes_(shapes), step_(shapes.step()), unit_(unit), packing_(shapes, unit) {}

  double registers(Type *type) const { return unit_.splitRegisters(type, step_.factor); }

  /// With the source's own vectors in the target's registers.
  double scalarWork(const Instruction &instruction) const {
    Type *type = instruction.getType();
    return operationWork(instruction) * (type->isVectorTy() ? unit_.packedRegisters(type, 1) : 1);
  }

  static double operationWork(const Instruction &instruction) {
    if (isa<PHINode, GetElementPtrInst, ExtractElementInst, InsertElementInst, FreezeInst>(
            instruction) ||
        (instruction.isCast() && instruction.getType()->isIntOrPtrTy()))
      return 0;
    if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction)) return atomicWork(*update);
    return instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv
               ? thresholds::divisionWork
               : 1;
  }

  /// For one part, as if no other row shared it.
  double partWork(Instruction &instruction) const {
    if (isa<LoadInst, StoreInst>(instruction)) return accessWork(instruction);
    if (packing_.isPacked(&instruction))
      return packing_.workOf(instruction) * std::max(1.0, operationWork(instruction));
    const Shape shape = shapes_[&instruction];
    if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
      return mergesLanes(*update, shapes_) ? atomicWork(*update)
                                           : (atomicWork(*update) + 1) * step_.factor;
    if (runsOncePerItem(instruction)) return thresholds::scalarisedWork * step_.factor;
    if (instruction.isTerminator())
      return shapes_.diverges(*instruction.getParent()) ? thresholds::divergentBranchWork
                                                        : 1.0 / step_.interleave;
    if (shape.bits >= 32) return scalarWork(instruction) / step_.interleave;
    if (!isa<PHINode>(instruction) && !hasVectorForm(instruction, shapes_))
      return thresholds::scalarisedWork * step_.factor;
    Type *type =
        isa<CmpInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
    return isa<ShuffleVectorInst>(instruction) ? 0 : operationWork(instruction) * registers(type);
  }

  double packedRegisters(const Instruction &instruction) const {
    Type *type = instruction.getType();
    return type->isVectorTy() && packing_.isPacked(&instruction)
               ? unit_.packedRegisters(type, step_.factor)
               : 0;
  }

  bool differsByRow(const Instruction &instruction) const {
    return runsOncePerItem(instruction) || shapes_[&instruction].byRow ||
           any_of(instruction.operands(), [&](const Value *value) { return shapes_[value].byRow; });
  }

  /// What a loop carries must be in registers. What it only reads can be a memory operand.
  double pressure(const Loop &loop) const {
    double busy = shapes_.schedule().isDivergent(loop) ? 1 : 0;
    for (const PHINode &phi : loop.getHeader()->phis())
      if (packing_.isPacked(&phi))
        busy += packedRegisters(phi);
      else if (shapes_[&phi].bits < 32)
        busy += registers(phi.getType());
    return busy;
  }

private:
  double accessWork(Instruction &instruction) const {
    const Access access = classifyAccess(instruction, shapes_);
    Type *type = getLoadStoreType(&instruction);
    const bool isPacked = packing_.isPacked(&instruction);
    const double vectors = isPacked ? unit_.packedRegisters(type, step_.factor) : registers(type);
    const double transposing =
        isPacked ? packing_.workOf(instruction) : unit_.transposing(type, step_.factor);
    switch (access.pattern) {
    case Access::Uniform: return 1.0 / step_.interleave;
    case Access::Consecutive: return vectors + transposing;
    case Access::Reversed: return 2 * vectors;
    case Access::Interleaved: return thresholds::interleavedWork * vectors;
    case Access::Strided: return (thresholds::gatherWork - 1) * step_.factor + transposing;
    case Access::Scattered:
      if (auto *load = dyn_cast<LoadInst>(&instruction);
          load && !isPacked && findShortTable(*load, step_.factor))
        return thresholds::interleavedWork * vectors;
      return thresholds::gatherWork * step_.factor / (access.guess ? 2 : 1) + transposing;
    case Access::Scalarised: return thresholds::scalarisedWork * step_.factor;
    }
    llvm_unreachable("unknown pattern");
  }

  const ShapeInfo &shapes_;
  const Step &step_;
  const VectorUnit &unit_;
  const Packing packing_;
};

/// Whether LLVM's loop vectoriser can be expected to widen the loop of a single work-item: it has
/// no recurrence but counters and sums that may be reordered, and walks through memory in order.
bool isLoopVectorisable(Loop &loop) {
  if (loop.getNumBlocks() != 1) return false;
  return all_of(*loop.getHeader(), [&](Instruction &instruction) {
    if (auto *phi = dyn_cast<PHINode>(&instruction)) {
      RecurrenceDescriptor reduction;
      return advanceOf(phi, loop) || (RecurrenceDescriptor::isReductionPHI(phi, &loop, reduction) &&
                                      !reduction.hasExactFPMath());
    }
    if (!isa<LoadInst, StoreInst>(instruction)) return !instruction.mayReadOrWriteMemory();
    Type *type = getLoadStoreType(&instruction);
    const auto advance = LinearAddress(getLoadStorePointerOperand(&instruction)).advanceIn(loop);
    return !instruction.isVolatile() && !instruction.isAtomic() && !type->isVectorTy() &&
           (advance == type->getScalarSizeInBits() / 8 ||
            (advance == 0u && isa<LoadInst>(instruction)));
  });
}

/// Whether a load gives the address that it reads in a later iteration, as in a walk down a tree.
bool chasesPointers(const Instruction &instruction, const Loop &loop) {
  const auto *load = dyn_cast<LoadInst>(&instruction);
  if (!load) return false;
  constexpr size_t maxChain = 32;
  SmallSetVector<const Value *, maxChain> sources;
  sources.insert(load->getPointerOperand());
  for (size_t i = 0; i < sources.size() && i < maxChain; ++i)
    if (const auto *source = dyn_cast<Instruction>(sources[i]); source && loop.contains(source))
      sources.insert_range(source->operand_values());
  return sources.contains(load);
}

int64_t bytesStreamedBy(Instruction &instruction, const ShapeInfo &shapes) {
  if (!isa<LoadInst>(instruction) || getLoadStoreAddressSpace(&instruction) != AddressSpace::Global)
    return 0;
  const Access access = classifyAccess(instruction, shapes);
  return access.pattern == Access::Consecutive ? access.stride : 0;
}

/// Whether the source says that `block` hardly ever runs.
bool isCold(const BasicBlock &block) {
  const BasicBlock *from = block.getSinglePredecessor();
  uint64_t first = 0, second = 0;
  if (!from || !extractBranchWeights(*from->getTerminator(), first, second)) return false;
  return from->getTerminator()->getSuccessor(0) == &block ? first * 100 < second
                                                          : second * 100 < first;
}

} // namespace

VectorUnit::VectorUnit(const TargetTransformInfo &target)
    : bits(target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector)),
      registers(target.getNumberOfRegisters(target.getRegisterClassForType(/*Vector=*/true))) {}

double VectorUnit::splitRegisters(Type *type, unsigned lanes) const {
  double count = 0;
  for (const Type *component : componentTypes(type)) {
    const unsigned size = component->isPointerTy() ? 64 : component->getScalarSizeInBits();
    count += std::max(1.0, double(size) * lanes / bits);
  }
  return count;
}

double VectorUnit::packedRegisters(Type *type, unsigned lanes) const {
  return std::max(1.0, double(type->getPrimitiveSizeInBits().getFixedValue()) * lanes / bits);
}

double VectorUnit::transposing(Type *type, unsigned lanes) const {
  return splitRegisters(type, lanes) * Log2_32_Ceil(componentTypes(type).size());
}

Cost::Cost(const ShapeInfo &shapes, const VectorUnit &unit, FunctionAnalysisManager &analyses) {
  const Estimator estimator(shapes, unit);
  const Schedule &schedule = shapes.schedule();
  const Step &step = shapes.step();
  DenseMap<const Loop *, double> workByLoop;
  const Loop *hottest = nullptr;
  for (const Schedule::Node &node : schedule.nodes()) {
    if (!node.block) continue;
    double frequency = isCold(*node.block) ? 0 : 1, waste = 1;
    for (const Loop *loop = node.loop; loop; loop = loop->getParentLoop()) {
      frequency *= thresholds::loopTrips;
      if (schedule.isDivergent(*loop)) waste = thresholds::divergenceWaste;
    }

    const double workBefore = vectorWork;
    // LLVM's loop vectoriser is credited with half the width, since the loop may be short.
    const double ownLanes = node.loop && isLoopVectorisable(*node.loop) ? unit.lanes() / 2.0 : 1;
    for (Instruction &instruction : *node.block) {
      callsSubroutines |= calledSubroutine(instruction) != nullptr;
      if (const CallPlan *call = planCall(instruction, shapes, analyses)) {
        scalarWork += frequency * call->scalarWork;
        vectorWork += frequency * waste * call->plannedWork;
        continue;
      }
      const double work = estimator.partWork(instruction);
      const double sharers = step.factor * (estimator.differsByRow(instruction) ? 1 : step.rows);
      scalarWork += frequency * estimator.scalarWork(instruction) / ownLanes;
      if (node.loop && chasesPointers(instruction, *node.loop))
        scalarWork += frequency * thresholds::loadLatency;
      vectorWork += frequency * waste * work / sharers;
      workByLoop[node.loop] += frequency * work;
      widestPacked = std::max(widestPacked, estimator.packedRegisters(instruction));
      if (!node.loop) streamedBytes = std::max(streamedBytes, bytesStreamedBy(instruction, shapes));
      const double length = std::min(work, 2.0 * step.factor);
      size += length;
      if (instruction.getType()->getScalarSizeInBits() == 64) doubleWordShare += length;
      if (const auto *call = dyn_cast<IntrinsicInst>(&instruction);
          call && call->getIntrinsicID() == Intrinsic::fma)
        multiplyAdds += frequency / step.factor;
    }
    if (waste > 1) divergentShare += vectorWork - workBefore;
    if (workByLoop.lookup(node.loop) > workByLoop.lookup(hottest)) hottest = node.loop;
  }
  multiplyAdds /= vectorWork;
  doubleWordShare /= size;
  divergentShare /= vectorWork;
  if (!hottest) return;
  pressure = estimator.pressure(*hottest);
  for (const BasicBlock *block : hottest->blocks())
    loopLoads |= any_of(*block, [](const Instruction &found) { return isa<LoadInst>(found); });
}

} // namespace weft
