#pragma once

#include "runtime/scheduler.h"
#include "weft/support/threads.h"

#include <unordered_map>

namespace weft {

/// The threads that make progress while no thread of the application waits.
///
///  - Runners drain queues.
///  - The watcher hands them a queue whose ready command has been left alone for a tick. So an
///    enqueue need wake nobody, and still its command runs. It ticks only while queues are in use.
///  - One thread calls event callbacks, in order, so that a slow one holds up no command.
class Background {
public:
  static Background &instance() { return perProcess<Background>(); }

  /// These two start the threads without which a queue or a callback could wait for ever, or throw
  /// CL_OUT_OF_RESOURCES.
  void add(Queue &queue);
  void expectCallbacks();

  void remove(Queue &queue);

  /// Has a runner drain `queue` now.
  void drain(Queue &queue);
  /// Tells the watcher that some queue has a ready command.
  void watch() {
    if (!watching_) wakeWatcher();
  }
  /// Takes the callbacks and has them called.
  void call(std::list<EventCallback> &callbacks);

private:
  struct Watched {
    uint64_t enqueued = 0, taken = 0; ///< As at the last tick.
    bool hadReady = false;
  };

  void request(Queue &queue);
  void wakeWatcher();
  bool tick();
  void idle(uint32_t seen);
  Ref<Queue> nextRequest();
  template <void (Background::*Loop)()> bool start(const char *name);
  bool startRunner();

  [[noreturn]] void runQueues();
  [[noreturn]] void watchQueues();
  [[noreturn]] void callCallbacks();

  AdaptiveMutex mutex_;
  std::unordered_map<Queue *, Watched> queues_;
  std::vector<Queue *> requests_; ///< Has capacity for every queue.
  std::list<EventCallback> callbacks_;
  size_t runners_ = 0, idleRunners_ = 0;
  bool hasWatcher_ = false, hasCaller_ = false;
  std::atomic<size_t> spinningRunners_{0};
  std::atomic<bool> watching_{false};
  EventCount runnerEvents_, watcherEvents_, callerEvents_;
};

} // namespace weft
