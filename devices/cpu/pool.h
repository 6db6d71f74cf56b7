#pragma once

#include "seating.h"
#include "weft/support/threads.h"

#include <array>
#include <mutex>
#include <vector>

namespace weft::cpu {

/// Work that divides into numbered units, such as the groups of a launch.
class Task {
public:
  /// Called on a thread before its first unit. A helper on which it throws stays out of the task.
  virtual void enter() const {}
  /// Called on that thread after its last.
  virtual void leave() const noexcept {}
  virtual void run(uint64_t first, uint64_t end) const noexcept = 0;

protected:
  ~Task() = default;
};

/// The threads that help whichever thread has a task. They start at the first task that can be
/// shared, spin briefly after each, and then sleep.
///
/// A task gets a *team*: the first threads, as many as its expected length pays for. Its owner
/// calls two of them, and each that joins calls two more. Each takes chunks from a share of its
/// own, which is the same in every such task, and then from the nearest shares that are unfinished.
/// If the task proves longer, its owner enlarges the team between two chunks, or the last helper
/// does, which looks in every millisecond while tasks keep coming.
class Pool {
public:
  using Duration = std::chrono::duration<double, std::nano>;

  /// It has a thread for each unit, of which one is the owner of a task.
  explicit Pool(Units units);
  Pool(const Pool &) = delete;
  /// Ends the helpers. No task may be running.
  ~Pool();

  /// Runs units [0, count), which one thread is expected to do in `expected`, and returns how long
  /// they would really have taken it. Any number of threads may call it at once. Helpers are in the
  /// default floating-point state, and the caller must be.
  Duration run(const Task &task, uint64_t count, Duration expected);

  /// The threads that so much work pays for.
  unsigned teamFor(Duration work) const;

  /// What sharing has cost so far.
  struct Counts {
    uint64_t helpersCalled = 0, sharesVisited = 0;
  };
  Counts counts() const;

private:
  struct alignas(128) Share {
    std::atomic<uint64_t> next{0};
    uint64_t end = 0;
  };

  /// Where one task at a time is open to helpers.
  struct alignas(128) TaskSlot {
    static constexpr uint32_t open = 1U << 31;
    std::atomic<bool> owned{false};
    std::atomic<uint32_t> state{0}; ///< `open`, plus the number of helpers inside.
    /// The threads below `called` may join. It grows to `team`, and that at most to `largestTeam`.
    std::atomic<unsigned> called{0}, team{0}, largestTeam{0};
    std::atomic<uint64_t> serial{0};
    EventCount emptied;

    const Task *task = nullptr;
    std::vector<Share> shares;
    std::vector<std::atomic<uint64_t>> unfinished; ///< A bit for each share.
    unsigned shareCount = 0;
    uint64_t largestChunk = 0;
    bool isLengthy = false; ///< Even for each thread of its team.

    bool lacksHelp() const { return (state & open) && called < largestTeam; }
    std::optional<unsigned> firstUnfinished(unsigned first, unsigned end) const;
    /// Calls `action` if the slot is open, and keeps its task from ending meanwhile.
    template <class Action> void ifOpen(Action action);
  };

  struct alignas(128) Worker {
    EventCount events;
    std::atomic<bool> isCalled{false}, isBusy{false};
    bool isAtHome = false;
    std::atomic<uint64_t> calls{0}, sharesVisited{0};
  };

  TaskSlot *takeSlot();
  void post(TaskSlot &slot, const Task &task, uint64_t count, Duration expected) const;
  void callHelpers(TaskSlot &slot);
  void enlarge(TaskSlot &slot, unsigned team);
  uint64_t workAlone(TaskSlot &slot, std::chrono::steady_clock::time_point start);
  std::optional<unsigned> nearestShare(const TaskSlot &slot, unsigned thread) const;
  uint64_t work(TaskSlot &slot, unsigned thread);
  static void close(TaskSlot &slot);

  void startHelpers();
  void help(unsigned thread);
  void join(TaskSlot &slot, unsigned thread);
  void takeSeat(const TaskSlot &slot, unsigned thread);
  void keepWatch(EventCount &events, uint32_t seen);

  Units units_;
  std::once_flag started_;
  pid_t process_ = 0; ///< The one that has the helpers.
  std::vector<Seat> seats_;
  std::vector<Worker> workers_;
  std::atomic<unsigned> threads_{0}; ///< With the owner, once the helpers have been started.
  std::atomic<unsigned> helpers_{0}; ///< Those that have not ended.
  std::atomic<bool> ending_{false};
  std::array<TaskSlot, 8> slots_;
  alignas(128) std::atomic<bool> watching_{false};
};

} // namespace weft::cpu
