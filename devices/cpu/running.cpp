#include "running.h"

#include "tasks.h"
#include "weft/support/floating_point.h"

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;

/// A shorter launch has little to gain, and cannot be timed in parts.
constexpr auto worthTuning = 20us;
constexpr auto trifle = 2us;
constexpr uint64_t fewGroups = 32;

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

/// Calls `run` with the time that `code` is expected to take, and notes what it returns for next
/// time.
template <class Run> Pool::Duration paced(Code &code, const LaunchRange &range, Run run) {
  const auto items = static_cast<double>(product(range.globalSize));
  std::atomic<double> &pace = code.nanosecondsPerItem;
  const Pool::Duration took = run(Pool::Duration(items * pace.load(std::memory_order_relaxed)));
  pace.store(took.count() / items, std::memory_order_relaxed);
  return took;
}

Pool::Duration runChecked(Pool &pool, const DueLaunch &launch, Pool::Duration expected) {
  const std::vector<std::byte> block = Checks::widen(launch.arguments);
  const DueLaunch widened{launch.ready, block, launch.range};
  return launch.ready.checks->run(pool, GroupsTask(widened, *launch.ready.code), launch.range,
                                  block, arenaOfThread, expected);
}

/// Groups for the holder that suit the challenger too, if that is ready.
LaunchRange rangeForTrial(const ReadyLaunch &ready, const Trial &trial) {
  const Code &holder = *trial.holder, &challenger = *trial.challenger;
  if (!challenger.hasSucceeded()) return ready.rangeFor(holder.variant, *holder.step);
  StepShape step = *holder.step;
  for (size_t axis = 0; axis < 3; ++axis)
    step.size[axis] = std::max(step.size[axis], challenger.step->size[axis]);
  step.prefersLargeGroups |= challenger.step->prefersLargeGroups;
  Variant variant = holder.variant;
  variant.reversedChoices &= challenger.variant.reversedChoices;
  return ready.rangeFor(variant, step);
}

/// Whether the choice of its code and its groups would be a large part of its time.
bool isTrifling(const DueLaunch &launch) {
  const auto items = static_cast<double>(product(launch.range.globalSize));
  return launch.groups() <= fewGroups &&
         Pool::Duration(items * launch.ready.code->nanosecondsPerItem) < trifle;
}

void runTuned(Pool &pool, const DueLaunch &first) {
  const ReadyLaunch &ready = first.ready;
  const Tuner::Entry entry = ready.tuner->choose(first.arguments, product(first.range.localSize));
  ready.tuner->addTime(paced(*entry.code, first.range, [&](Pool::Duration expected) {
    const bool isTrial = entry.trial && expected >= worthTuning;
    DueLaunch launch{
        ready, first.arguments,
        isTrial ? rangeForTrial(ready, *entry.trial)
                : ready.rangeFor(entry.code->variant, *entry.code->step, pool.teamFor(expected))};
    launch.range.printfBuffer = first.range.printfBuffer;
    const GroupsTask task(launch, *entry.code);
    if (!task.fits()) return pool.run(GroupsTask(first, *ready.code), first.groups(), expected);
    return isTrial ? pool.run(TrialTask(launch, *entry.trial, expected), launch.groups(), expected)
                   : pool.run(task, launch.groups(), expected);
  }));
}

} // namespace

void runLaunch(Pool &pool, const driver::PreparedLaunch &prepared,
               std::span<const std::byte> arguments, driver::Address printfBuffer) {
  const KernelFloatingPoint floatingPoint;
  const auto &ready = static_cast<const ReadyLaunch &>(prepared);
  DueLaunch launch{ready, arguments, ready.range};
  launch.range.printfBuffer = reinterpret_cast<void *>(printfBuffer);
  if (ready.quickCode) {
    const Absence ofCode(ready.code.get()), ofEdgeCode(ready.edgeCode.get());
    paced(*ready.quickCode, launch.range, [&](Pool::Duration expected) {
      return pool.run(SwitchingTask(launch), launch.groups(), expected);
    });
    return;
  }
  const Absence ofBetterCode(ready.missedCode.get());
  if (ready.tuner && !isTrifling(launch)) return runTuned(pool, launch);
  paced(*ready.code, launch.range, [&](Pool::Duration expected) {
    return ready.checks ? runChecked(pool, launch, expected)
                        : pool.run(GroupsTask(launch, *ready.code), launch.groups(), expected);
  });
}

} // namespace weft::cpu
