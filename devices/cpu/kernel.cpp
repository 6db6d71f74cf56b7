#include "kernel.h"

#include "allocation.h"
#include "checked_launch.h"
#include "weft/support/error.h"
#include "weft/support/floating_point.h"

#include <fmt/format.h>

#include <cstring>

namespace weft::cpu {
namespace {

size_t aligned(size_t bytes) { return (bytes + maxAlignment - 1) / maxAlignment * maxAlignment; }

struct PreparedLaunch final : driver::PreparedLaunch {
  Kernel::Code *code = nullptr;
  RunGroups *runEdgeGroups = nullptr; ///< If `code` is only for groups of the full size.
  LaunchRange range{};
  size_t localArgumentBytes = 0, scratchBytes = 0;
  uint64_t context = 0;
  driver::Path path = driver::Path::Optimised;
  std::unique_ptr<Checks> checks; ///< Only in checked mode.
};

/// A thread's memory for the launch that it is in: the arguments, the local arguments, then the
/// scratch. It is kept for the context's next launch unless it is very large.
class Arena {
public:
  Arena() = default;
  Arena(const Arena &) = delete;
  // An exit handler may launch a kernel after the main thread's arena has been destroyed.
  ~Arena() { clear(); }

  /// A kernel that reads memory before writing it finds zeros, or what its own context left there.
  std::byte *reserve(size_t bytes, uint64_t context) {
    if (!memory_ || memory_->size() < bytes || context_ != context) {
      clear();
      memory_ = new Allocation(bytes, {context});
      context_ = context;
    }
    return data();
  }
  std::byte *data() const { return memory_->data(); }
  void trim() {
    if (memory_->size() > 16 << 20) clear();
  }

private:
  void clear() {
    delete memory_;
    memory_ = nullptr;
  }

  Allocation *volatile memory_ = nullptr;
  uint64_t context_ = 0;
};

thread_local Arena arena;

class GroupsTask final : public Task {
public:
  GroupsTask(const PreparedLaunch &launch, std::span<const std::byte> arguments,
             driver::Address printfBuffer)
      : runGroups_(launch.code->runGroups), runEdgeGroups_(launch.runEdgeGroups),
        range_(launch.range), arguments_(arguments), localOffset_(aligned(arguments.size())),
        scratchOffset_(localOffset_ + aligned(launch.localArgumentBytes)),
        arenaBytes_(scratchOffset_ + launch.scratchBytes), context_(launch.context),
        path_(launch.path) {
    range_.printfBuffer = reinterpret_cast<void *>(printfBuffer);
  }

  void enter() const override {
    try {
      std::ranges::copy(arguments_, arena.reserve(std::max(arenaBytes_, maxAlignment), context_));
    } catch (const Error &) {
      throw Error(CL_OUT_OF_RESOURCES, "cannot allocate a group's {} bytes of private memory",
                  arenaBytes_);
    }
  }
  void leave() const noexcept override { arena.trim(); }

  void run(uint64_t first, uint64_t end) const noexcept override {
    switch (path_) {
    case driver::Path::Perturbed: return runPerturbed(first, end);
    case driver::Path::RoundedUp: return runRounded(FE_UPWARD, first, end);
    case driver::Path::RoundedDown: return runRounded(FE_DOWNWARD, first, end);
    case driver::Path::Scalar: return runCleared(first, end);
    default: return runInOrder(first, end);
    }
  }

private:
  /// Memory that is read before it is written then differs in every bit from the perturbed run's.
  void runCleared(uint64_t first, uint64_t end) const {
    for (uint64_t group = first; group < end; ++group) {
      std::memset(arena.data() + localOffset_, 0, arenaBytes_ - localOffset_);
      runInOrder(group, group + 1);
    }
  }

  void runPerturbed(uint64_t first, uint64_t end) const {
    const auto [x, y, z] = range_.groupCount;
    for (uint64_t turn = first; turn < end; ++turn) {
      std::memset(arena.data() + localOffset_, 0xFF, arenaBytes_ - localOffset_);
      runInOrder(x * y * z - turn - 1, x * y * z - turn);
    }
  }

  void runRounded(int mode, uint64_t first, uint64_t end) const {
    const DefaultFloatingPoint floatingPoint;
    std::fesetround(mode);
    runCleared(first, end);
  }

  void runInOrder(uint64_t first, uint64_t end) const {
    std::byte *memory = arena.data();
    while (first < end) {
      const GroupRun run = runEdgeGroups_ ? runFrom(first, range_) : GroupRun{end, false};
      (run.atEdge ? runEdgeGroups_ : runGroups_)(memory, &range_, memory + localOffset_,
                                                 memory + scratchOffset_, first,
                                                 std::min(run.end, end));
      first = run.end;
    }
  }

  RunGroups *runGroups_, *runEdgeGroups_;
  LaunchRange range_;
  std::span<const std::byte> arguments_;
  size_t localOffset_, scratchOffset_, arenaBytes_;
  uint64_t context_;
  driver::Path path_;
};

Pool::Duration runChecked(Pool &pool, const PreparedLaunch &launch,
                          std::span<const std::byte> arguments, driver::Address printfBuffer,
                          Pool::Duration expected) {
  const std::vector<std::byte> block = Checks::widen(arguments);
  return launch.checks->run(
      pool, GroupsTask(launch, block, printfBuffer), launch.range, block,
      [] { return arena.data(); }, expected);
}

} // namespace

std::unique_ptr<driver::PreparedLaunch> Kernel::prepare(const driver::Launch &launch) {
  auto prepared = std::make_unique<PreparedLaunch>();
  const std::lock_guard lock(mutex_);
  LaunchPlan plan = planner_.plan(launch);
  if (!launch.reachable.empty() && !plan.variant.reference)
    plan.variant = checkedVariant(plan, launch.globalSize);
  prepared->code = &codeFor(plan.variant);
  if (plan.variant.checked)
    prepared->checks = std::make_unique<Checks>(info_, *prepared->code->loaded, launch);
  const Size3 localSize = plan.localSize
                              ? *plan.localSize
                              : planner_.chooseTile(launch, plan.variant, *prepared->code->step);
  prepared->context = launch.context;
  prepared->path = launch.path;
  prepared->localArgumentBytes = launch.localArgumentBytes;
  const size_t groupItems = localSize[0] * localSize[1] * localSize[2];
  prepared->scratchBytes = prepared->code->scratchBytes(groupItems);
  if (const auto variant = edgeVariant(plan, launch.globalSize)) {
    const Code &edges = codeFor(*variant);
    prepared->runEdgeGroups = edges.runGroups;
    prepared->scratchBytes = std::max(prepared->scratchBytes, edges.scratchBytes(groupItems));
  }

  if (prepared->scratchBytes > Variant::smallLimit)
    throw Error(CL_OUT_OF_RESOURCES,
                "a work-group of kernel '{}' needs {} bytes of private memory, and the limit is {}",
                info_.name, prepared->scratchBytes, Variant::smallLimit);

  LaunchRange &range = prepared->range;
  range.dimensions = launch.dimensions;
  range.variables = launch.variables;
  for (size_t axis = 0; axis < 3; ++axis) {
    range.globalOffset[axis] = launch.globalOffset[axis];
    range.globalSize[axis] = launch.globalSize[axis];
    range.localSize[axis] = localSize[axis];
    range.groupCount[axis] = (launch.globalSize[axis] - 1) / localSize[axis] + 1;
  }
  return prepared;
}

Kernel::Code &Kernel::codeFor(const Variant &variant) {
  for (Code &code : codes_)
    if (code.variant == variant) return code;

  const DefaultFloatingPoint floatingPoint;
  const auto start = driver::Clock::now();
  auto loaded = host_.compiler().load(module_.generate(info_, variant));
  auto *runGroups = reinterpret_cast<RunGroups *>(loaded->symbol(runGroupsSymbol));
  auto *scratchBytes = reinterpret_cast<ScratchBytes *>(loaded->symbol(scratchBytesSymbol));
  const auto *step = static_cast<const StepShape *>(loaded->symbol(stepShapeSymbol));
  if (!runGroups || !scratchBytes || !step)
    throw Error(CL_OUT_OF_RESOURCES, "the code of kernel '{}' has no entry point", info_.name);
  host_.inform(fmt::format(
      "{}code for kernel '{}' with local size {} took {:.1f} ms",
      variant.reference ? "scalar " : "", info_.name,
      variant.localSize[0] ? fmt::format("{}", fmt::join(variant.localSize, "x")) : "any",
      std::chrono::duration<double, std::milli>(driver::Clock::now() - start).count()));

  Code &code = codes_.emplace_back();
  code.variant = variant;
  code.loaded = std::move(loaded);
  code.runGroups = runGroups;
  code.scratchBytes = scratchBytes;
  code.step = step;
  return code;
}

void runLaunch(Pool &pool, const driver::PreparedLaunch &launch,
               std::span<const std::byte> arguments, driver::Address printfBuffer) {
  const KernelFloatingPoint floatingPoint;
  const auto &prepared = static_cast<const PreparedLaunch &>(launch);
  const auto product = [](const auto &size) { return size[0] * size[1] * size[2]; };
  const auto items = static_cast<double>(product(prepared.range.globalSize));
  std::atomic<double> &pace = prepared.code->nanosecondsPerItem;
  const Pool::Duration expected(items * pace.load(std::memory_order_relaxed));
  const Pool::Duration took = prepared.checks
                                  ? runChecked(pool, prepared, arguments, printfBuffer, expected)
                                  : pool.run(GroupsTask(prepared, arguments, printfBuffer),
                                             product(prepared.range.groupCount), expected);
  pace.store(took.count() / items, std::memory_order_relaxed);
}

} // namespace weft::cpu
