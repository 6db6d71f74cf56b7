#pragma once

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
/// A task that is expected to be long is announced to all of them at once. Each takes chunks from a
/// share of its own, and then from the others' shares. A task that is expected to be short wakes
/// nobody. If it proves long, it is announced by its owner between two chunks, or by the first
/// helper, which looks in every millisecond while such tasks keep coming.
class Pool {
public:
  using Duration = std::chrono::duration<double, std::nano>;

  /// `threads` includes the owner of a task. Each helper first calls `setUp`.
  Pool(unsigned threads, std::function<void()> setUp);
  Pool(const Pool &) = delete;
  /// Ends the helpers. No task may be running.
  ~Pool();

  /// Runs units [0, count), which one thread is expected to do in `expected`, and returns how long
  /// they would really have taken it, or `expected` if that was not measured. Any number of threads
  /// may call it at once. Helpers are in the default floating-point state, and the caller must be.
  Duration run(const Task &task, uint64_t count, Duration expected);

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
    std::atomic<bool> announced{false};
    std::atomic<uint64_t> serial{0};
    EventCount emptied;

    const Task *task = nullptr;
    std::vector<Share> shares;
    unsigned shareCount = 0;
    uint64_t largestChunk = 0;
  };

  TaskSlot *takeSlot();
  void post(TaskSlot &slot, const Task &task, uint64_t count, unsigned shareCount) const;
  void announce(TaskSlot &slot);
  uint64_t workAlone(TaskSlot &slot, std::chrono::steady_clock::time_point start);
  uint64_t work(TaskSlot &slot, unsigned thread) const;
  static void close(TaskSlot &slot);

  void startHelpers();
  void help(unsigned thread);
  void join(TaskSlot &slot, unsigned thread) const;
  void keepWatch(uint32_t seen);

  unsigned threads_;
  std::function<void()> setUp_;
  std::once_flag started_;
  pid_t process_ = 0; ///< The one that has the helpers.
  std::atomic<unsigned> helpers_{0};
  std::atomic<bool> ending_{false};
  std::array<TaskSlot, 8> slots_;
  alignas(128) EventCount announcements_;
  EventCount watchEvents_; ///< The first helper sleeps on this one.
  alignas(128) std::atomic<bool> watching_{false};
};

} // namespace weft::cpu
