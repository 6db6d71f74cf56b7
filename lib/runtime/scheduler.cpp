#include "runtime/scheduler.h"

#include "runtime/background.h"
#include "runtime/event.h"

namespace weft {
namespace {

using namespace std::chrono_literals;

/// How many commands of an out-of-order queue the background runs at once.
unsigned maxOverlap(const Queue &queue) {
  return std::clamp(queue.device().properties().computeUnits, 2U, 8U);
}

/// Otherwise the later of two commands on an asynchronous device must wait for the other's fence.
bool shareAStream(const Event &a, const Event &b) {
  return a.queue() == b.queue() && a.queue()->inOrder();
}

/// The device then needs no thread of the host's to get on.
bool isAllInOneStream(const Queue &queue) {
  return queue.inOrder() && queue.backlog.outsideStreams == 0;
}

/// Whether this thread has the stack that `driver::Stream` promises. A fibre's is unknown.
bool hasStackToSpare() {
  thread_local const auto stack = [] {
    void *low = nullptr;
    size_t size = 0;
    if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &low, &size);
      pthread_attr_destroy(&attributes);
    }
    return std::pair(reinterpret_cast<uintptr_t>(low), size);
  }();
  const uintptr_t room = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack.first;
  return room >= (1 << 20) && room <= stack.second;
}

} // namespace

void EventList::push(Event &event) {
  event.node_.next = nullptr;
  (first_ ? last_->node_.next : first_) = &event;
  last_ = &event;
}

Event &EventList::pop() { return *std::exchange(first_, first_->node_.next); }

void Scheduler::enqueue(Event &event, std::span<const cl_event> waitList, Ordering ordering) {
  Queue &queue = *event.queue();
  Node &node = event.node_;
  Lock lock(mutex_);
  node.pendingEntry = queue.backlog.pending.emplace(queue.backlog.pending.end(), event);
  node.serial = queue.backlog.enqueued + 1;
  queue.backlog.enqueued.store(node.serial, std::memory_order_relaxed);
  node.unmet = node.unissued = 1;
  ++queue.backlog.outsideStreams;
  std::exception_ptr failure;
  try {
    link(event, waitList, ordering);
  } catch (const std::bad_alloc &) {
    // Some edges may already lead here, so the event stays, cancelled.
    node.failure = CL_OUT_OF_HOST_MEMORY;
    failure = std::current_exception();
  }

  if (node.issuesEarly) {
    EventList issuable;
    meetIssue(event, issuable);
    issueEarly(issuable, &queue, lock);
  } else {
    meet(event, &queue);
  }
  if (!ordering.blocking || failure) offer(queue, false);
  if (failure) std::rethrow_exception(failure);
}

void Scheduler::link(Event &event, std::span<const cl_event> waitList, Ordering ordering) {
  Queue &queue = *event.queue();
  Backlog &backlog = queue.backlog;
  for (cl_event handle : waitList) {
    auto &earlier = static_cast<Event &>(*handle);
    depend(event, earlier, true);
    // A thread that waits for `event` works for this queue only.
    if (earlier.queue() && earlier.queue() != &queue && !earlier.isDone()) {
      earlier.isWatched_ = true;
      flushLocked(*earlier.queue());
    }
  }
  if (backlog.isHalted) event.node_.failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (backlog.barrier) depend(event, *backlog.barrier, false);
  if (ordering.followsAllEarlier && !queue.inOrder()) {
    for (auto entry = std::next(backlog.pending.rbegin()); entry != backlog.pending.rend();
         ++entry) {
      depend(event, **entry, false);
      if ((*entry)->node_.followsAllEarlier) break;
    }
    event.node_.followsAllEarlier = true;
  }
  if (ordering.precedesAllLater || queue.inOrder()) backlog.barrier = &event;
}

void Scheduler::depend(Event &event, Event &earlier, bool spreadsFailure) {
  Node &node = event.node_;
  if (earlier.isDone()) {
    if (spreadsFailure && earlier.status() < 0)
      node.failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return;
  }
  const bool inStream = node.issuesEarly && earlier.node_.fence &&
                        &earlier.queue()->device() == &event.queue()->device();
  if (inStream && !shareAStream(earlier, event)) node.earlierFences.push_back(earlier.node_.fence);
  const bool blocksIssue = node.issuesEarly && !inStream;
  // `issueEarly` adds the fences that are still to come, and has nobody to report a failure to.
  if (const size_t awaited = node.unissued - 1 + blocksIssue;
      node.earlierFences.size() + awaited > node.earlierFences.capacity())
    node.earlierFences.reserve(2 * (node.earlierFences.size() + awaited));
  earlier.node_.edges.push_back({&event, spreadsFailure, blocksIssue});
  ++node.unmet;
  node.unissued += blocksIssue;
}

void Scheduler::meetIssue(Event &event, EventList &issuable) {
  if (--event.node_.unissued == 0) issuable.push(event);
}

/// `attended` is the queue whose ready commands the caller will see to.
void Scheduler::meet(Event &event, const Queue *attended) {
  if (--event.node_.unmet > 0) return;
  Queue &queue = *event.queue();
  if (event.node_.failure == CL_SUCCESS) setStatus(event, CL_SUBMITTED);
  queue.backlog.ready.push(event);
  queue.backlog.hasReady = true;
  if (&queue != attended) offer(queue, true);
}

void Scheduler::issueEarly(EventList &issuable, const Queue *attended, Lock &lock) {
  while (!issuable.empty()) {
    Event &event = issuable.pop();
    Node &node = event.node_;
    if (node.failure == CL_SUCCESS) {
      setStatus(event, CL_SUBMITTED);
      --event.queue()->backlog.outsideStreams;
      lock.unlock();
      std::shared_ptr<driver::Fence> fence;
      const cl_int status = event.issueEarly(node.earlierFences, fence);
      lock.lock();
      node.fence = std::move(fence);
      if (status != CL_SUCCESS) node.failure = status;
      if (!node.fence) { // All that follow it wait for the host.
        ++event.queue()->backlog.outsideStreams;
        flushLocked(*event.queue());
      }
    }
    for (Node::Edge &edge : node.edges) {
      Event &dependent = *edge.dependent;
      if (!node.fence || !edge.blocksIssue ||
          &dependent.queue()->device() != &event.queue()->device())
        continue;
      if (!shareAStream(event, dependent)) dependent.node_.earlierFences.push_back(node.fence);
      edge.blocksIssue = false;
      meetIssue(dependent, issuable);
    }
    meet(event, attended);
  }
}

void Scheduler::runNext(Queue &queue, Lock &lock) {
  Backlog &backlog = queue.backlog;
  Event &event = backlog.ready.pop();
  backlog.taken.store(backlog.taken + 1, std::memory_order_relaxed);
  if (backlog.ready.empty())
    backlog.hasReady.store(false, std::memory_order_relaxed);
  else
    Background::instance().watch(); // If this one proves long, the next overlaps it.
  if (event.node_.failure == CL_SUCCESS) setStatus(event, CL_RUNNING);

  ++backlog.running;
  lock.unlock();
  const cl_int status = event.run();
  lock.lock();
  --backlog.running;
  if (status != CL_SUCCESS && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    backlog.unreportedFault = status;
  backlog.isHalted |= event.lacksCode_ && queue.inOrder();
  complete(event, status, lock);
}

void Scheduler::complete(Event &event, cl_int status, Lock &lock) {
  Node &node = event.node_;
  Queue *queue = event.queue();
  setStatus(event, status);
  if (node.awaited) changed_.notify_all();

  EventList issuable;
  for (const Node::Edge &edge : std::exchange(node.edges, {})) {
    if ((edge.spreadsFailure || (queue && queue->backlog.isHalted)) && status < 0)
      edge.dependent->node_.failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (edge.blocksIssue) meetIssue(*edge.dependent, issuable);
    meet(*edge.dependent, queue);
  }

  Ref<Event> last;
  if (queue) {
    Backlog &backlog = queue->backlog;
    if (!node.fence) --backlog.outsideStreams;
    if (backlog.barrier == &event) backlog.barrier = nullptr;
    last = std::move(*node.pendingEntry);
    backlog.pending.erase(node.pendingEntry);
    if (backlog.pending.empty()) backlog.flushed.store(false, std::memory_order_relaxed);
  }
  if (node.fence || !node.earlierFences.empty()) {
    auto fences = std::pair(std::move(node.fence), std::move(node.earlierFences));
    lock.unlock(); // Destroying a fence calls the driver.
    fences = {};
    last = {};
    lock.lock();
  }
  issueEarly(issuable, queue, lock);
}

void Scheduler::setStatus(Event &event, cl_int status) {
  if (status == event.status()) return;
  event.reach(status);
  std::list<EventCallback> &callbacks = event.node_.callbacks, due;
  for (auto entry = callbacks.begin(); entry != callbacks.end();) {
    const auto callback = entry++;
    if (status > callback->status) continue;
    if (status < 0) callback->status = status;
    callback->event = event;
    due.splice(due.end(), callbacks, callback);
  }
  if (!due.empty()) Background::instance().call(due);
}

/// Finds a thread to run the ready commands that the caller leaves behind.
void Scheduler::offer(Queue &queue, bool urgent) {
  const Backlog &backlog = queue.backlog;
  if (backlog.ready.empty()) return;
  if (backlog.sleepingHelpers)
    changed_.notify_all();
  else if ((urgent || backlog.flushed) && backlog.running < maxOverlap(queue))
    Background::instance().drain(queue);
  else
    Background::instance().watch();
}

void Scheduler::flushLocked(Queue &queue) {
  if (queue.backlog.pending.empty()) return;
  queue.backlog.flushed = true;
  offer(queue, true);
}

void Scheduler::flush(Queue &queue) {
  if (queue.backlog.flushed) return;
  const Lock lock(mutex_);
  if (!isAllInOneStream(queue)) flushLocked(queue);
}

void Scheduler::poll(Queue &queue) {
  if (queue.backlog.flushed) return;
  Lock lock(mutex_);
  if (!isAllInOneStream(queue)) return flushLocked(queue);
  while (nextHasEnded(queue, lock)) runNext(queue, lock);
  offer(queue, false);
}

/// Whether the first ready command is in a stream that has passed it.
bool Scheduler::nextHasEnded(Queue &queue, Lock &lock) {
  const EventList &ready = queue.backlog.ready;
  if (ready.empty() || !ready.front().node_.fence) return false;
  const uint64_t serial = ready.front().node_.serial;
  std::shared_ptr<driver::Fence> fence = ready.front().node_.fence;
  lock.unlock();
  const bool isReached = std::exchange(fence, nullptr)->isReached();
  lock.lock();
  return isReached && !ready.empty() && ready.front().node_.serial == serial;
}

/// Whether `event` is `earlier` or is seen to depend on it, within `budget` edges of the graph.
bool Scheduler::leadsTo(const Event &earlier, const Event &event, unsigned &budget) {
  if (&earlier == &event) return true;
  for (const Node::Edge &edge : earlier.node_.edges) {
    if (budget == 0) return false;
    if (leadsTo(*edge.dependent, event, --budget)) return true;
  }
  return false;
}

/// `wantsAll` says that the caller will wait for the rest of the queue too.
void Scheduler::await(Event &event, bool wantsAll, Lock &lock) {
  Queue *helped = event.queue() && hasStackToSpare() ? event.queue() : nullptr;
  if (event.queue() && !helped) flushLocked(*event.queue());
  const auto mayGoOn = [&] { return event.isDone() || (helped && helped->backlog.hasReady); };

  while (!event.isDone()) {
    if (helped && !helped->backlog.ready.empty()) {
      // A command that `event` does not need could hold this thread long after it has completed.
      unsigned budget = 64;
      if (wantsAll || helped->inOrder() || leadsTo(helped->backlog.ready.front(), event, budget))
        runNext(*helped, lock);
      else
        flushLocked(*std::exchange(helped, nullptr));
      continue;
    }
    lock.unlock();
    spinUntil(50us, mayGoOn);
    lock.lock();
    event.node_.awaited = true;
    if (helped) ++helped->backlog.sleepingHelpers;
    try {
      changed_.wait(lock, mayGoOn);
    } catch (...) { // The thread has been cancelled, so the queue must not count on it.
      if (helped) --helped->backlog.sleepingHelpers, offer(*helped, true);
      throw;
    }
    if (helped) --helped->backlog.sleepingHelpers;
  }
  if (event.queue()) offer(*event.queue(), false);
}

void Scheduler::wait(Event &event) {
  const Ref<Event> held(event); // A callback or another thread may release it meanwhile.
  Lock lock(mutex_);
  await(event, false, lock);
}

void Scheduler::finish(Queue &queue) {
  const Backlog &backlog = queue.backlog;
  Lock lock(mutex_);
  const uint64_t newest = backlog.enqueued;
  while (!backlog.pending.empty() && backlog.pending.front()->node_.serial <= newest) {
    const bool lastEndsAll = queue.inOrder() && backlog.enqueued == newest;
    const Ref<Event> event = lastEndsAll ? backlog.pending.back() : backlog.pending.front();
    await(*event, true, lock);
  }
}

void Scheduler::drain(Queue &queue) {
  Lock lock(mutex_);
  const Backlog &backlog = queue.backlog;
  while (!backlog.ready.empty() && backlog.running < maxOverlap(queue)) {
    // Waiting for a stream costs it events, so the watcher comes back unless someone is held up.
    if (!backlog.flushed && isAllInOneStream(queue) && !nextHasEnded(queue, lock))
      return offer(queue, false);
    runNext(queue, lock);
  }
}

cl_int Scheduler::takeFault(Queue &queue, bool isForCommand) {
  const Lock lock(mutex_);
  const cl_int code = std::exchange(queue.backlog.unreportedFault, CL_SUCCESS);
  const bool wasHalted = std::exchange(queue.backlog.isHalted, false);
  return wasHalted && isForCommand ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : code;
}

bool Scheduler::completeUserEvent(Event &event, cl_int status) {
  const Ref<Event> held(event);
  Lock lock(mutex_);
  if (event.isDone()) return false;
  complete(event, status, lock);
  return true;
}

bool Scheduler::addCallback(Event &event, EventCallback callback) {
  const Lock lock(mutex_);
  if (event.status() <= callback.status) return false;
  Background::instance().expectCallbacks();
  event.node_.callbacks.push_back(std::move(callback));
  if (event.queue()) flushLocked(*event.queue());
  return true;
}

} // namespace weft
