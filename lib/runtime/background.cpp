#include "runtime/background.h"

#include "runtime/event.h"

#include <thread>

namespace weft {
namespace {

using namespace std::chrono_literals;

constexpr auto tickLength = 1ms;
/// Enough for a queue on each of the smallest sub-devices.
const size_t maxRunners = 16 + std::thread::hardware_concurrency();
/// A runner would only contend with a thread that is doing nothing but enqueue. So the watcher
/// waits for such a burst to end, unless it has grown large.
constexpr uint64_t burstPerTick = 300, maxBurst = 1 << 15;

void requireThread(bool started) {
  if (!started) throw Error(CL_OUT_OF_RESOURCES, "the system refuses to start a thread");
}

} // namespace

/// It throws nothing, since the scheduler may be half way through a change.
template <void (Background::*Loop)()> bool Background::start(const char *name) {
  return startThread(name, [this] { (this->*Loop)(); });
}

bool Background::startRunner() {
  if (!start<&Background::runQueues>("weft-runner")) return false;
  ++runners_, ++idleRunners_;
  return true;
}

void Background::add(Queue &queue) {
  const std::lock_guard lock(mutex_);
  requireThread(runners_ > 0 || startRunner());
  requireThread(hasWatcher_ = hasWatcher_ || start<&Background::watchQueues>("weft-watcher"));
  if (requests_.capacity() <= queues_.size()) requests_.reserve(2 * queues_.size() + 1);
  queues_[&queue] = {};
}

void Background::remove(Queue &queue) {
  const std::lock_guard lock(mutex_);
  queues_.erase(&queue);
  std::erase(requests_, &queue);
}

void Background::expectCallbacks() {
  const std::lock_guard lock(mutex_);
  requireThread(hasCaller_ = hasCaller_ || start<&Background::callCallbacks>("weft-callbacks"));
}

void Background::drain(Queue &queue) {
  if (queue.backlog.requested) return;
  const std::lock_guard lock(mutex_);
  request(queue);
}

void Background::request(Queue &queue) {
  if (!queue.backlog.requested.exchange(true)) requests_.push_back(&queue);
  if (requests_.size() > idleRunners_ && runners_ < maxRunners) startRunner();
  runnerEvents_.notify(requests_.size() > spinningRunners_ ? 1 : 0);
}

/// Called by an idle runner, which stays idle only if the result is null.
Ref<Queue> Background::nextRequest() {
  const std::lock_guard lock(mutex_);
  while (!requests_.empty()) {
    Queue &queue = *requests_.front();
    requests_.erase(requests_.begin());
    queue.backlog.requested = false;
    if (Ref<Queue> held = Ref<Queue>::ifAlive(queue)) {
      --idleRunners_;
      return held;
    }
  }
  return {};
}

/// A request that relies on this runner's spinning holds the lock until it has notified it.
void Background::idle(uint32_t seen) {
  ++spinningRunners_;
  const bool notified = spinUntil(50us, [&] { return runnerEvents_.count() != seen; });
  {
    const std::lock_guard lock(mutex_);
    --spinningRunners_;
  }
  if (!notified) runnerEvents_.sleep(seen);
}

void Background::runQueues() {
  while (true) {
    const uint32_t seen = runnerEvents_.count();
    if (Ref<Queue> queue = nextRequest()) {
      queue->context().scheduler().drain(*queue);
      queue = {};
      const std::lock_guard lock(mutex_);
      ++idleRunners_;
    } else {
      idle(seen);
    }
  }
}

void Background::wakeWatcher() {
  const std::lock_guard lock(mutex_);
  watching_ = true;
  watcherEvents_.notify();
}

/// Returns whether any queue is in use.
bool Background::tick() {
  const std::lock_guard lock(mutex_);
  // Cleared before the queues are read, so that a command this tick misses notifies the watcher.
  watching_ = false;
  bool inUse = false;
  for (auto &[queue, watched] : queues_) {
    const bool hasReady = queue->backlog.hasReady;
    const uint64_t taken = queue->backlog.taken, enqueued = queue->backlog.enqueued;
    const bool inBurst = enqueued - watched.enqueued >= burstPerTick && enqueued - taken < maxBurst;
    if (hasReady && watched.hadReady && taken == watched.taken && !inBurst) request(*queue);
    inUse |= hasReady || taken != watched.taken;
    watched = {enqueued, taken, hasReady};
  }
  return watching_ = inUse;
}

void Background::watchQueues() {
  while (true) {
    const uint32_t seen = watcherEvents_.count();
    if (tick())
      std::this_thread::sleep_for(tickLength);
    else
      watcherEvents_.sleep(seen);
  }
}

void Background::call(std::list<EventCallback> &callbacks) {
  const std::lock_guard lock(mutex_);
  callbacks_.splice(callbacks_.end(), callbacks);
  callerEvents_.notify();
}

void Background::callCallbacks() {
  while (true) {
    const uint32_t seen = callerEvents_.count();
    std::list<EventCallback> due;
    {
      const std::lock_guard lock(mutex_);
      due.swap(callbacks_);
    }
    if (due.empty()) callerEvents_.sleep(seen);
    for (; !due.empty(); due.pop_front()) {
      const EventCallback &callback = due.front();
      callback.function(callback.event->handle(), callback.status, callback.data);
    }
  }
}

} // namespace weft
