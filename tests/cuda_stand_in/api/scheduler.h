#pragma once

#include "cuda_stand_in/failure.h"

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <vector>

namespace weft::standin {

using Clock = std::chrono::steady_clock;

/// A point in a stream.
struct Marker {
  bool reached = false;
  Clock::time_point time;
};

struct Work {
  std::function<void()> action;          ///< Runs without the driver's lock. May throw Failure.
  std::shared_ptr<const Marker> awaited; ///< Must be reached first.
  std::shared_ptr<Marker> marker;        ///< Is reached afterwards.
  Clock::time_point queued = Clock::now();
  unsigned overtaken = 0;
};

using Graph = std::vector<std::function<void()>>;

struct Stream {
  std::deque<Work> pending;
  std::shared_ptr<Graph> captured; ///< If not null, it takes the actions instead.
};

/// Runs the streams of one card on a thread of its own, in the order least likely to be expected:
/// nothing starts at once, and of the work that may start, the newest goes first. So a dependency
/// that was left out shows. All members need the driver's lock.
class Scheduler {
public:
  void submit(const std::shared_ptr<Stream> &stream, Work work);
  std::shared_ptr<const Marker> mark(const std::shared_ptr<Stream> &stream);
  bool idle() const { return busy_.empty(); }

  /// The first failure of an action. No other action runs while it is set.
  Result stickyError = Success;

  /// Whether the calling thread is one that runs streams.
  static bool onStreamThread();

private:
  [[noreturn]] void serve();
  std::shared_ptr<Stream> choose();
  void runNext(const std::shared_ptr<Stream> &stream);

  std::set<std::shared_ptr<Stream>> busy_;
  bool started_ = false;
};

/// A failure that a test asked for, which is no violation.
struct InjectedFailure {
  Result result;
};

} // namespace weft::standin
