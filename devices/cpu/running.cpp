#include "running.h"

#include "allocation.h"
#include "weft/support/error.h"
#include "weft/support/floating_point.h"

#include <cstring>

namespace weft::cpu {
namespace {

size_t aligned(size_t bytes) { return (bytes + maxAlignment - 1) / maxAlignment * maxAlignment; }

uint64_t product(const std::array<uint64_t, 3> &size) { return size[0] * size[1] * size[2]; }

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
      // A launch that changes its code keeps what it has if there is no more.
      auto *larger = new Allocation(bytes, {context});
      clear();
      memory_ = larger;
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
  GroupsTask(const ReadyLaunch &launch, std::span<const std::byte> arguments,
             driver::Address printfBuffer)
      : GroupsTask(launch, arguments, printfBuffer, *launch.code, launch.edgeCode.get(),
                   launch.scratchBytes) {}

  GroupsTask(const ReadyLaunch &launch, std::span<const std::byte> arguments,
             driver::Address printfBuffer, const Code &code, const Code *edgeCode,
             size_t scratchBytes)
      : runGroups_(code.runGroups), runEdgeGroups_(edgeCode ? edgeCode->runGroups : nullptr),
        range_(launch.range), arguments_(arguments), localOffset_(aligned(arguments.size())),
        scratchOffset_(localOffset_ + aligned(launch.localArgumentBytes)),
        arenaBytes_(scratchOffset_ + scratchBytes), context_(launch.context), path_(launch.path) {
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

/// Runs groups in quick code until the full code is ready. A group keeps nothing in the arena once
/// it has ended, so each may have code of its own.
class SwitchingTask final : public Task {
public:
  SwitchingTask(const ReadyLaunch &launch, std::span<const std::byte> arguments,
                driver::Address printfBuffer)
      : launch_(launch), arguments_(arguments), printfBuffer_(printfBuffer),
        quick_(launch, arguments, printfBuffer, *launch.quickCode, nullptr, launch.scratchBytes),
        firstFullGroup_(launch.mixesCode ? (product(launch.range.groupCount) + 1) / 2 : 0) {}

  void enter() const override { quick_.enter(); }
  void leave() const noexcept override { quick_.leave(); }

  void run(uint64_t first, uint64_t end) const noexcept override {
    for (; first < end && (first < firstFullGroup_ || !launch_.hasFullCode()); ++first)
      quick_.run(first, first + 1);
    if (first < end && !runFull(first, end)) quick_.run(first, end);
  }

private:
  /// False if the full code needs more memory than there is.
  bool runFull(uint64_t first, uint64_t end) const try {
    const size_t scratchBytes = launch_.fullScratchBytes();
    if (scratchBytes > Variant::smallLimit) return false;
    const GroupsTask full(launch_, arguments_, printfBuffer_, *launch_.code, launch_.edgeCode.get(),
                          scratchBytes);
    full.enter();
    full.run(first, end);
    return true;
  } catch (const std::exception &) {
    return false;
  }

  const ReadyLaunch &launch_;
  std::span<const std::byte> arguments_;
  driver::Address printfBuffer_;
  GroupsTask quick_;
  uint64_t firstFullGroup_;
};

/// Tells a job, if there is one, that a launch runs without its code for as long as this lasts.
class Absence {
public:
  explicit Absence(Job *job) : job_(job) {
    if (!job_) return;
    start_ = driver::Clock::now();
    ++job_->runningWithout;
  }
  Absence(const Absence &) = delete;
  ~Absence() {
    if (!job_) return;
    job_->nanosecondsLost += std::chrono::nanoseconds(driver::Clock::now() - start_).count();
    --job_->runningWithout;
  }

private:
  Job *job_;
  driver::Clock::time_point start_;
};

Pool::Duration runChecked(Pool &pool, const ReadyLaunch &launch,
                          std::span<const std::byte> arguments, driver::Address printfBuffer,
                          Pool::Duration expected) {
  const std::vector<std::byte> block = Checks::widen(arguments);
  return launch.checks->run(
      pool, GroupsTask(launch, block, printfBuffer), launch.range, block,
      [] { return arena.data(); }, expected);
}

} // namespace

void runLaunch(Pool &pool, const driver::PreparedLaunch &launch,
               std::span<const std::byte> arguments, driver::Address printfBuffer) {
  const KernelFloatingPoint floatingPoint;
  const auto &ready = static_cast<const ReadyLaunch &>(launch);
  const uint64_t groups = product(ready.range.groupCount);
  const auto items = static_cast<double>(product(ready.range.globalSize));
  std::atomic<double> &pace = (ready.quickCode ? ready.quickCode : ready.code)->nanosecondsPerItem;
  const Pool::Duration expected(items * pace.load(std::memory_order_relaxed));
  Pool::Duration took;
  if (ready.checks) {
    took = runChecked(pool, ready, arguments, printfBuffer, expected);
  } else if (ready.quickCode) {
    const Absence ofCode(ready.code.get()), ofEdgeCode(ready.edgeCode.get());
    took = pool.run(SwitchingTask(ready, arguments, printfBuffer), groups, expected);
  } else {
    const Absence ofBetterCode(ready.missedCode.get());
    took = pool.run(GroupsTask(ready, arguments, printfBuffer), groups, expected);
  }
  pace.store(took.count() / items, std::memory_order_relaxed);
}

} // namespace weft::cpu
