#pragma once

#include "ready_launch.h"

/// The ways in which the pool runs the groups of a launch.
namespace weft::cpu {

/// A launch that is due, with the groups that it runs in.
struct DueLaunch {
  const ReadyLaunch &ready;
  std::span<const std::byte> arguments;
  LaunchRange range;

  uint64_t groups() const { return product(range.groupCount); }
};

/// The calling thread's memory for the task that it has entered.
std::byte *arenaOfThread();

/// Runs them in one code, and in that for the edges if there is one.
class GroupsTask final : public Task {
public:
  GroupsTask(const DueLaunch &launch, const Code &code);

  /// False if the code needs more scratch memory than a launch may have.
  bool fits() const { return arenaBytes_ - scratchOffset_ <= Variant::smallLimit; }

  void enter() const override;
  void leave() const noexcept override;
  void run(uint64_t first, uint64_t end) const noexcept override;
  /// For a thread that has entered another task of the launch. False if the memory is not there.
  bool tryToRun(uint64_t first, uint64_t end) const noexcept;

private:
  void runCleared(uint64_t first, uint64_t end) const;
  void runPerturbed(uint64_t first, uint64_t end) const;
  void runRounded(int mode, uint64_t first, uint64_t end) const;
  void runInOrder(uint64_t first, uint64_t end) const;

  const DueLaunch &launch_;
  RunGroups *runGroups_, *runEdgeGroups_ = nullptr;
  size_t localOffset_, scratchOffset_, arenaBytes_;
};

/// Runs groups in quick code until the full code is ready. A group keeps nothing in the arena once
/// it has ended, so each may have code of its own.
class SwitchingTask final : public Task {
public:
  explicit SwitchingTask(const DueLaunch &launch)
      : launch_(launch), quick_(launch, *launch.ready.quickCode) {}

  void enter() const override { quick_.enter(); }
  void leave() const noexcept override { quick_.leave(); }
  void run(uint64_t first, uint64_t end) const noexcept override;

private:
  const DueLaunch &launch_;
  GroupsTask quick_;
};

/// Times the holder of a trial. Once the challenger may compete, the two take stripes of the groups
/// in turn, until there is a winner to take the rest.
class TrialTask final : public Task {
public:
  TrialTask(const DueLaunch &launch, Trial &trial, Pool::Duration expected);
  TrialTask(const TrialTask &) = delete;
  ~TrialTask();

  void enter() const override { holder_.enter(); }
  void leave() const noexcept override { holder_.leave(); }
  void run(uint64_t first, uint64_t end) const noexcept override;

private:
  bool isFair() const;
  void runAlone(uint64_t first, uint64_t end) const;
  void runStripe(uint64_t first, uint64_t end) const;

  const DueLaunch &launch_;
  Trial &trial_;
  GroupsTask holder_;
  uint64_t number_, stripeGroups_;
  mutable std::atomic<double> nanosecondsPerGroup_;
  mutable std::atomic<bool> hasCompeted_{false};
};

} // namespace weft::cpu
