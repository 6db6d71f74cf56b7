#include "runtime/event.h"

#include "runtime/log.h"
#include "runtime/verification/report.h"

namespace weft {

Event::Event(Context &context) : context_(context), type_(CL_COMMAND_USER), status_(CL_SUBMITTED) {}

Event::Event(Queue &queue, cl_command_type type, std::unique_ptr<Command> command, bool isBlocking)
    : context_(queue.context()), queue_(queue), type_(type), status_(CL_QUEUED),
      isProfiled_(queue.profiles()), isTimed_(isProfiled_ || queue.number), isWatched_(isBlocking),
      command_(std::move(command)) {
  if (queue.device().properties().asynchronous) {
    if (command_) command_->plan(queue, isBlocking);
    node_.issuesEarly =
        !verification::isOn() && (!command_ || command_->usesStream(queue.device()));
  }
  if (isTimed_) times_.queued = nanoseconds();
}

void Event::addCallback(cl_int status, EventCallback::Function function, void *data) {
  isWatched_ = true;
  if (!context_->scheduler().addCallback(*this, {function, data, status, {}}))
    function(handle(), this->status() < 0 ? this->status() : status, data);
}

/// Nobody is left to set a user event's status, so it fails rather than hold commands for ever.
void Event::abandon() {
  if (queue_ || !context_->scheduler().completeUserEvent(*this, CL_INVALID_EVENT)) return;
  log(LogLevel::Error, "a user event was released before its status was set, so it has failed");
}

bool Event::waitForAll(std::span<const cl_event> handles) {
  std::vector<Ref<Event>> events;
  events.reserve(handles.size());
  for (cl_event handle : handles) events.emplace_back(from(handle));
  Scheduler &scheduler = events.front()->context().scheduler();

  // This thread works for one queue at a time, and the others need not stand still.
  for (const Ref<Event> &event : events)
    if (event->queue() && event->queue() != events.front()->queue() && !event->isDone())
      event->queue()->flush();

  bool succeeded = true;
  for (const Ref<Event> &event : events) {
    if (!event->isDone()) scheduler.wait(*event);
    if (event->status() == CL_COMPLETE) continue;
    succeeded = false;
    if (event->queue()) scheduler.takeFault(*event->queue()); // The caller reports it.
  }
  return succeeded;
}

void Event::reach(cl_int status) {
  if (status == CL_SUBMITTED && isTimed_) times_.submitted = nanoseconds();
  status_.store(status, std::memory_order_release);
}

cl_int Event::issueEarly(std::span<const std::shared_ptr<driver::Fence>> earlier,
                         std::shared_ptr<driver::Fence> &end) noexcept try {
  try {
    if (command_ && !command_->canIssueNow(queue_->device())) return CL_SUCCESS;
    if (command_) command_->gather(queue_->device());
  } catch (const Error &error) {
    if (error.code() == CL_MEM_OBJECT_ALLOCATION_FAILURE) return CL_SUCCESS;
    throw;
  }
  end = putInStream(earlier);
  return CL_SUCCESS;
} catch (const std::exception &) {
  return reportFailure();
}

std::shared_ptr<driver::Fence>
Event::putInStream(std::span<const std::shared_ptr<driver::Fence>> earlier) {
  const std::lock_guard lock(queue_->streamMutex);
  lane_ = &queue_->chooseLane();
  ++lane_->commands;
  // Only now is it known whether the application has kept the last command's event.
  if (const Event *last = std::exchange(lane_->last, nullptr);
      last && (last->references() || last->isWatched_))
    last->end_->mark();
  driver::Stream &stream = *lane_->stream;
  for (const auto &fence : earlier) stream.waitFor(*fence);
  if (isTimed_) startFence_ = stream.recordStart();
  if (command_) command_->issue(queue_->device(), stream);
  end_ = stream.record(isTimed_);
  lane_->last = this;
  return end_;
}

void Event::leaveLane() noexcept {
  const std::lock_guard lock(queue_->streamMutex);
  --lane_->commands;
  if (lane_->last == this) lane_->last = nullptr;
}

cl_int Event::run() noexcept {
  cl_int status = node_.failure;
  try {
    if (node_.issuesEarly && !end_ && status == CL_SUCCESS) {
      if (command_) command_->gather(queue_->device());
      putInStream({});
    }
    // Even a cancelled command must outlive the work that it has put in a stream.
    if (end_)
      awaitStream();
    else if (status == CL_SUCCESS)
      runHere();
    if (status == CL_SUCCESS && command_) command_->finish();
  } catch (const std::exception &) {
    status = reportFailure();
  }
  if (isTimed_ && queue_->number)
    timeline::addCommand(queue_->number, queue_->device(), type_, command_.get(), status,
                         times_.queued, times_.started, times_.ended);
  lacksCode_ = command_ && command_->lacksCode();
  if (lane_) leaveLane();
  command_.reset();
  startFence_.reset();
  end_.reset();
  return status;
}

void Event::runHere() {
  // A launch that is verified moves its buffers to the host, so no other command may be using them
  // on the card. The application's own functions are free to block.
  const bool takesTurn = command_ && queue_->device().properties().asynchronous &&
                         verification::isOn() && type_ != CL_COMMAND_NATIVE_KERNEL &&
                         type_ != CL_COMMAND_SVM_FREE;
  std::unique_lock turn(context_->turnOnCards, std::defer_lock);
  if (takesTurn) turn.lock();
  if (command_) command_->gather(queue_->device());
  if (isTimed_) times_.started = nanoseconds();
  if (command_) command_->issue(queue_->device(), queue_->stream());
  if (takesTurn) queue_->stream().record(false)->wait();
  if (isTimed_) queue_->lastEnd = times_.ended = nanoseconds();
}

void Event::awaitStream() {
  end_->wait();
  if (!startFence_) return;
  // A device's clock agrees with the host's only so far, so keep what is known to be in order.
  const cl_ulong earliest = std::max(times_.submitted, queue_->inOrder() ? +queue_->lastEnd : 0);
  const cl_ulong length = std::chrono::nanoseconds(end_->since(*startFence_)).count();
  const cl_ulong latest = nanoseconds() - length;
  times_.started = std::max(earliest, std::min(latest, nanoseconds(startFence_->time())));
  queue_->lastEnd = times_.ended = times_.started + length;
}

cl_int Event::reportFailure() const noexcept {
  return reportException(command_ ? command_->name() : "a marker", context_.get());
}

} // namespace weft
