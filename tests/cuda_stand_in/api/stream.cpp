// Streams and events. There is no default stream: a library that used it would wait for, and hold
// up, the application's own work.

#include "cuda_stand_in/api/driver.h"
#include "cuda_stand_in/control.h"

namespace weft::standin {
namespace {

Result await(const std::shared_ptr<const Marker> &latest) {
  const auto marker = latest; // NOLINT(performance-*): the event may be recorded again meanwhile.
  driver.stalls += marker && !marker->reached;
  driver.changed.wait(driver.mutex, [&] { return !marker || marker->reached; });
  return currentCard().scheduler.stickyError;
}

} // namespace

void enqueue(Handle stream, std::function<void()> action) {
  currentCard().scheduler.submit(lookUp(&Objects::streams, stream), {.action = std::move(action)});
}

void awaitCard(Card &card) {
  std::vector<std::shared_ptr<const Marker>> ends;
  for (const auto &[handle, stream] : card.streams)
    if (!stream->pending.empty()) ends.push_back(card.scheduler.mark(stream));
  driver.stalls += !ends.empty();
  for (const auto &end : ends) driver.changed.wait(driver.mutex, [&] { return end->reached; });
}

std::uint64_t stalls() {
  const std::lock_guard lock(driver.mutex);
  return driver.stalls;
}

std::string lastPtx() {
  const std::lock_guard lock(driver.mutex);
  return driver.lastPtx;
}

void pauseStreams(bool paused) {
  const std::lock_guard lock(driver.mutex);
  driver.paused = paused;
  driver.changed.notify_all();
}

Result api::cuStreamCreate(Handle *stream, unsigned flags) {
  require(stream && flags <= 1, "the pointer is null or the flags are unknown");
  *stream = add(currentCard().streams, std::make_shared<Stream>());
  return Success;
}

Result api::cuStreamDestroy(Handle stream) {
  lookUp(&Objects::streams, stream);
  currentCard().streams.erase(stream);
  return Success;
}

Result api::cuStreamWaitEvent(Handle stream, Handle event, unsigned flags) {
  require(flags == 0, "the flags must be 0 outside a capture");
  for (const Card &card : driver.cards) {
    const auto found = card.events.find(event);
    if (found == card.events.end()) continue;
    currentCard().scheduler.submit(lookUp(&Objects::streams, stream),
                                   {.awaited = found->second->marker});
    return Success;
  }
  throw Failure(InvalidHandle, "{:#x} is no event", event);
}

Result api::cuStreamQuery(Handle stream) {
  return lookUp(&Objects::streams, stream)->pending.empty() ? Success : NotReady;
}

Result api::cuStreamSynchronize(Handle stream) {
  if (cuStreamQuery(stream) == Success) return Success;
  return await(currentCard().scheduler.mark(lookUp(&Objects::streams, stream)));
}

Result api::cuLaunchHostFunc(Handle stream, void (*function)(void *), void *data) {
  require(function, "the function is null");
  enqueue(stream, [=] { function(data); });
  return Success;
}

Result api::cuEventCreate(Handle *event, unsigned flags) {
  constexpr unsigned blockingSync = 1, disableTiming = 2;
  require(event && flags <= (blockingSync | disableTiming),
          "the pointer is null or the flags are unknown");
  *event = add(currentCard().events, std::make_shared<Event>(Event{!(flags & disableTiming)}));
  return Success;
}

Result api::cuEventDestroy(Handle event) {
  lookUp(&Objects::events, event);
  currentCard().events.erase(event);
  return Success;
}

Result api::cuEventRecord(Handle event, Handle stream) {
  Event &recorded = *lookUp(&Objects::events, event);
  recorded.marker = currentCard().scheduler.mark(lookUp(&Objects::streams, stream));
  return Success;
}

Result api::cuEventQuery(Handle event) {
  const auto &marker = lookUp(&Objects::events, event)->marker;
  return !marker || marker->reached ? Success : NotReady;
}

Result api::cuEventSynchronize(Handle event) {
  return await(lookUp(&Objects::events, event)->marker);
}

Result api::cuEventElapsedTime(float *milliseconds, Handle start, Handle end) {
  const Event &first = *lookUp(&Objects::events, start), &last = *lookUp(&Objects::events, end);
  if (!first.timed || !last.timed) throw Failure(InvalidHandle, "an event has timing disabled");
  if (!first.marker || !last.marker) throw Failure(InvalidHandle, "an event was never recorded");
  if (!first.marker->reached || !last.marker->reached) return NotReady;
  pointee(milliseconds) =
      std::chrono::duration<float, std::milli>(last.marker->time - first.marker->time).count();
  return Success;
}

} // namespace weft::standin
