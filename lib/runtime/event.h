#pragma once

#include "runtime/queue.h"

namespace weft {

/// A command and its status, or a user event. The context's `Scheduler` moves it along.
class Event : public Object<_cl_event> {
public:
  static constexpr std::string_view noun = "event";

  /// Nanoseconds, if it is profiled.
  struct Times {
    cl_ulong queued = 0, submitted = 0, started = 0, ended = 0;
  };

  /// A user event.
  explicit Event(Context &context);
  Event(Queue &queue, cl_command_type type, std::unique_ptr<Command> command, bool isBlocking);

  Context &context() const { return *context_; }
  /// Null for a user event.
  Queue *queue() const { return queue_.get(); }
  cl_command_type commandType() const { return type_; }
  cl_int status() const { return status_.load(std::memory_order_acquire); }
  bool isDone() const { return status() <= CL_COMPLETE; }
  /// Whether its queue was profiling when it was enqueued.
  bool isProfiled() const { return isProfiled_; }
  /// Only once it is complete.
  const Times &times() const { return times_; }

  void addCallback(cl_int status, EventCallback::Function function, void *data);
  void abandon();
  /// Returns whether all of the events, which share a context, have succeeded.
  static bool waitForAll(std::span<const cl_event> handles);

private:
  friend class Scheduler;
  friend class EventList;

  void reach(cl_int status);
  /// Puts the command in an asynchronous stream, after `earlier`, and sets `end`. If the device is
  /// short of memory, it does neither, and `run` tries again.
  cl_int issueEarly(std::span<const std::shared_ptr<driver::Fence>> earlier,
                    std::shared_ptr<driver::Fence> &end) noexcept;
  std::shared_ptr<driver::Fence>
  putInStream(std::span<const std::shared_ptr<driver::Fence>> earlier);
  void leaveLane() noexcept;
  /// Takes a ready command to its end, and returns its final status.
  cl_int run() noexcept;
  void runHere();
  void awaitStream();
  cl_int reportFailure() const noexcept;

  Ref<Context> context_;
  Ref<Queue> queue_;
  cl_command_type type_;
  std::atomic<cl_int> status_;
  bool isProfiled_ = false;
  bool isTimed_ = false; ///< For profiling or for the timeline.
  /// Its own end matters, even if the application has no reference to it.
  std::atomic<bool> isWatched_{false};
  std::unique_ptr<Command> command_;
  bool lacksCode_ = false;      ///< As `Command::lacksCode`, once it has run.
  Queue::Lane *lane_ = nullptr; ///< Set once it has been issued early.
  std::unique_ptr<driver::Fence> startFence_;
  std::shared_ptr<driver::Fence> end_;
  Times times_;
  Node node_;
};

} // namespace weft
