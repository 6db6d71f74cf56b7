#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

namespace weft {

class Job;

/// The process's threads for jobs.
class Jobs {
public:
  enum class Urgency {
    Part,       ///< Of a job that is running. It is left to that job unless a processor is idle.
    Awaited,    ///< A launch cannot run without it.
    Background, ///< These leave a processor to the application, if it has more than one.
  };

  /// Has a thread do the job in its turn. A job may be offered again with more urgency. False if
  /// the system refuses even one thread, so that only `Job::finish` will do it.
  virtual bool offer(const std::shared_ptr<Job> &job, Urgency urgency) = 0;
  /// How many more jobs could run now, with a processor each.
  virtual unsigned idle() = 0;
  /// Counts a job that is done by a thread which waits for it.
  virtual void countHelper(int change) = 0;

protected:
  ~Jobs() = default;
};

/// Work such as the generation of code, done once: by one of the `Jobs` threads, or by the first
/// thread that needs the result. If nobody holds it any more before it has begun, it never does.
class Job {
public:
  virtual ~Job() = default;

  bool hasBegun() const { return hasBegun_; }
  bool hasEnded() const { return hasEnded_; }
  bool hasFailed() const { return hasEnded_ && failure_; }
  bool hasSucceeded() const { return hasEnded_ && !failure_; }

  /// Does the work, unless another thread has begun it.
  void run() noexcept {
    if (hasBegun_.exchange(true)) return;
    try {
      work();
    } catch (const std::exception &) {
      failure_ = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    hasEnded_ = true;
    ended_.notify_all();
  }

  /// Waits for another thread to do it, and returns whether it has ended.
  bool waitFor(std::chrono::milliseconds patience) {
    const NotCancellable scope;
    std::unique_lock lock(mutex_);
    return ended_.wait_for(lock, patience, [&] { return hasEnded(); });
  }

  /// Does the work or waits for it, and throws what it threw.
  void finish() {
    if (!hasEnded()) {
      const NotCancellable scope;
      Jobs *const counter = hasBegun() ? nullptr : countedBy.load();
      if (counter) counter->countHelper(1);
      run();
      if (counter) counter->countHelper(-1);
      std::unique_lock lock(mutex_);
      ended_.wait(lock, [&] { return hasEnded(); });
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  /// Background jobs begin in the order of these: the launches that are running without its
  /// result, and how long those that have ended took.
  std::atomic<unsigned> runningWithout{0};
  std::atomic<uint64_t> nanosecondsLost{0};
  std::atomic<Jobs *> countedBy{nullptr};

protected:
  virtual void work() = 0;

private:
  /// A thread that has taken a command must see it through.
  class NotCancellable {
  public:
    NotCancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
    NotCancellable(const NotCancellable &) = delete;
    ~NotCancellable() { pthread_setcancelstate(before_, nullptr); }

  private:
    int before_ = 0;
  };

  std::atomic<bool> hasBegun_{false}, hasEnded_{false};
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable ended_;
};

} // namespace weft
