#include "cuda_stand_in/api/scheduler.h"

#include "cuda_stand_in/api/driver.h"
#include "cuda_stand_in/api/ledger.h"

#include <thread>

namespace weft::standin {
namespace {

constexpr auto delay = std::chrono::microseconds(200);

/// Keeps a stream that is fed without end from starving the others.
constexpr unsigned patience = 64;

thread_local bool isStreamThread = false;

Result attempt(const std::function<void()> &action) {
  try {
    action();
    return Success;
  } catch (const InjectedFailure &failure) {
    return failure.result;
  } catch (const Failure &failure) {
    reportViolation(failure.what());
    return failure.result;
  }
}

} // namespace

bool Scheduler::onStreamThread() { return isStreamThread; }

void Scheduler::submit(const std::shared_ptr<Stream> &stream, Work work) {
  if (stream->captured) {
    if (!work.action) throw Failure(NotPermitted, "a stream that captures is waited for or marked");
    return stream->captured->push_back(std::move(work.action));
  }
  if (!started_) std::thread([this] { serve(); }).detach();
  started_ = true;
  stream->pending.push_back(std::move(work));
  busy_.insert(stream);
  driver.changed.notify_all();
}

std::shared_ptr<const Marker> Scheduler::mark(const std::shared_ptr<Stream> &stream) {
  const auto marker = std::make_shared<Marker>();
  // An idle stream would get there at once, however late this thread notices.
  if (stream->pending.empty()) marker->time = Clock::now();
  submit(stream, {.marker = marker});
  return marker;
}

std::shared_ptr<Stream> Scheduler::choose() {
  std::shared_ptr<Stream> newest;
  for (const auto &stream : busy_) {
    Work &work = stream->pending.front();
    if (work.awaited && !work.awaited->reached) continue;
    if (!work.action || ++work.overtaken > patience) return stream;
    if (!newest || work.queued > newest->pending.front().queued) newest = stream;
  }
  return newest;
}

void Scheduler::runNext(const std::shared_ptr<Stream> &stream) {
  Work &work = stream->pending.front();
  if (work.action && stickyError == Success) {
    driver.mutex.unlock();
    const Result result = attempt(work.action);
    driver.mutex.lock();
    stickyError = result;
  }
  if (work.marker) {
    work.marker->reached = true;
    if (work.marker->time == Clock::time_point()) work.marker->time = Clock::now();
  }
  stream->pending.pop_front();
  if (stream->pending.empty()) busy_.erase(stream);
  driver.changed.notify_all();
}

void Scheduler::serve() {
  isStreamThread = true;
  std::unique_lock lock(driver.mutex);
  for (;;) {
    const auto stream = driver.paused ? nullptr : choose();
    if (!stream) {
      driver.changed.wait(lock);
    } else if (const Work &work = stream->pending.front();
               work.action && Clock::now() < work.queued + delay) {
      const auto start = work.queued + delay;
      lock.unlock();
      std::this_thread::sleep_until(start);
      lock.lock();
    } else {
      runNext(stream);
    }
  }
}

} // namespace weft::standin
