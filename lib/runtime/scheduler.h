#pragma once

#include "runtime/object.h"
#include "weft/driver/driver.h"
#include "weft/support/threads.h"

#include <condition_variable>
#include <list>
#include <span>

namespace weft {

/// A callback of the application's that is waiting for an event's status, or for its turn.
struct EventCallback {
  using Function = void(CL_CALLBACK *)(cl_event, cl_int, void *);
  Function function;
  void *data;
  cl_int status;
  Ref<Event> event; ///< Set once the status has been reached.
};

/// A first-in, first-out list of events that never allocates. An event is in one at most.
class EventList {
public:
  bool empty() const { return !first_; }
  Event &front() const { return *first_; }
  void push(Event &event);
  Event &pop();

private:
  Event *first_ = nullptr, *last_ = nullptr;
};

/// An event's place in the graph, under the scheduler's lock.
struct Node {
  struct Edge {
    Event *dependent; ///< Cannot complete first, so it needs no hold.
    bool spreadsFailure;
    bool blocksIssue;
  };
  std::vector<Edge> edges;
  /// What keeps it from being ready: incomplete dependencies, and its own issue if that is early.
  size_t unmet = 0;
  /// What keeps it from being issued early: dependencies neither complete nor in a stream.
  size_t unissued = 0;
  bool issuesEarly = false;
  /// Its end, once it is in a stream; and the ends of its dependencies in other streams.
  std::shared_ptr<driver::Fence> fence;
  std::vector<std::shared_ptr<driver::Fence>> earlierFences;

  cl_int failure = CL_SUCCESS;
  bool followsAllEarlier = false;
  bool awaited = false; ///< A thread may be asleep until it completes.
  uint64_t serial = 0;
  std::list<EventCallback> callbacks;
  std::list<Ref<Event>>::iterator pendingEntry;
  Event *next = nullptr; ///< In an `EventList`.
};

/// A queue's part of the graph, under the scheduler's lock. The atomics may be read without it.
struct Backlog {
  std::list<Ref<Event>> pending; ///< Every incomplete command, oldest first.
  EventList ready;               ///< Those that any thread may take and run.
  Event *barrier = nullptr;      ///< The pending command that new ones must follow.
  size_t outsideStreams = 0;     ///< The pending commands that have no fence.
  unsigned running = 0, sleepingHelpers = 0;
  cl_int unreportedFault = CL_SUCCESS;
  /// That fault is of a launch that had no code. Its enqueue would have failed, had it waited, so
  /// an in-order queue runs nothing more until the application has heard of it.
  bool isHalted = false;

  std::atomic<bool> hasReady{false};
  std::atomic<bool> flushed{false};   ///< Until nothing is pending.
  std::atomic<bool> requested{false}; ///< A runner is on its way. The `Background` writes it.
  std::atomic<uint64_t> enqueued{0}, taken{0};
};

/// How a new command is ordered, besides its wait list.
struct Ordering {
  bool followsAllEarlier = false;
  bool precedesAllLater = false;
  bool blocking = false; ///< The caller is about to wait for it.
};

/// The event graph of one context.
///
/// A command is ready once its dependencies are complete. Whoever takes it runs it: a thread that
/// is waiting on its queue, or else the `Background`. On an asynchronous device a command is issued
/// early, as soon as its dependencies are in that device's streams, and running it means waiting
/// for its fence. A cancelled command takes the same path and does nothing, so failure spreads
/// without recursion. No driver, command or callback is called under the lock.
class Scheduler {
public:
  void enqueue(Event &event, std::span<const cl_event> waitList, Ordering ordering);
  /// Makes sure that the queue's commands start at once, though nobody waits.
  void flush(Queue &queue);
  /// The same, for a caller who asks for a status. It completes what a stream has done.
  void poll(Queue &queue);
  /// Returns once `event` is complete or has failed.
  void wait(Event &event);
  /// Waits for the commands that the queue has now.
  void finish(Queue &queue);
  /// Runs commands while the queue has ready ones.
  void drain(Queue &queue);
  /// The code of a command that has gone wrong in the queue since the last call, or CL_SUCCESS.
  /// A blocking command that the fault has cancelled gets that command's own status, as PyOpenCL
  /// would answer CL_OUT_OF_RESOURCES by trying again in silence.
  cl_int takeFault(Queue &queue, bool isForCommand = false);

  /// False if the event's status has been set before.
  bool completeUserEvent(Event &event, cl_int status);
  /// False, and the callback is not kept, if the event has already reached `callback.status`.
  bool addCallback(Event &event, EventCallback callback);

private:
  using Lock = std::unique_lock<AdaptiveMutex>;

  void link(Event &event, std::span<const cl_event> waitList, Ordering ordering);
  void depend(Event &event, Event &earlier, bool spreadsFailure);
  void meetIssue(Event &event, EventList &issuable);
  void meet(Event &event, const Queue *attended);
  void issueEarly(EventList &issuable, const Queue *attended, Lock &lock);
  static bool nextHasEnded(Queue &queue, Lock &lock);
  void runNext(Queue &queue, Lock &lock);
  void complete(Event &event, cl_int status, Lock &lock);
  void await(Event &event, bool wantsAll, Lock &lock);
  static bool leadsTo(const Event &earlier, const Event &event, unsigned &budget);
  void offer(Queue &queue, bool urgent);
  void flushLocked(Queue &queue);
  static void setStatus(Event &event, cl_int status);

  AdaptiveMutex mutex_;
  std::condition_variable_any changed_;
};

} // namespace weft
