#include "progress.h"

#include "weft/support/threads.h"

#include <algorithm>
#include <thread>

namespace weft::cuda {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Waking from sleep takes tens of microseconds, which matters little after a wait as long as this.
constexpr auto spinningTime = 2ms;
/// A longer wait sleeps for this share of its length so far between two queries.
constexpr int sleepShare = 64;
constexpr Clock::duration longestSleep = 500us;
/// A stream that is never idle gets a marker this often, so that its commands are completed.
constexpr uint64_t longestUnmarkedRun = 1024;

} // namespace

Event::Event(Card &card, bool timed)
    : card_(card), spares_(timed ? card.spareTimedEvents : card.spareEvents),
      handle_(spares_.take()) {
  if (!handle_) call::cuEventCreate(&handle_, timed ? 0 : eventDisableTiming);
}

Event::~Event() {
  if (!spares_.keep(handle_)) card_.release(call::cuEventDestroy, handle_);
}

std::chrono::nanoseconds Event::since(const Event &earlier) const {
  const Card::Scope scope(card_);
  float milliseconds = 0;
  call::cuEventElapsedTime(&milliseconds, earlier.handle_, handle_);
  return std::chrono::round<std::chrono::nanoseconds>(
      std::chrono::duration<double, std::milli>(milliseconds));
}

Progress::Progress(Card &card) : card_(card), stream_(card.spareStreams.take()) {
  if (stream_) return;
  const Card::Scope scope(card_);
  call::cuStreamCreate(&stream_, streamNonBlocking);
}

Progress::~Progress() {
  reach(queued_);
  if (!card_.spareStreams.keep(stream_)) card_.release(call::cuStreamDestroy, stream_);
}

void Progress::advance(std::shared_ptr<const Event> marker) {
  const std::lock_guard lock(mutex_);
  if (queued_++ == reached_) card_.disposal.noteBusyStream();
  if (marker) markers_.push_back({queued_, std::move(marker)});
}

/// With no event if there is none, and then with the stream's end.
Progress::Marker Progress::markerFor(uint64_t position) const {
  const auto found = std::ranges::lower_bound(markers_, position, {}, &Marker::position);
  return found == markers_.end() ? Marker{queued_, nullptr} : *found;
}

std::shared_ptr<const Event> Progress::mark(uint64_t position) {
  const std::lock_guard lock(mutex_);
  if (reached_ >= position) return nullptr;
  Marker marker = markerFor(position);
  if (marker.event) return marker.event;
  const Card::Scope scope(card_);
  marker.event = std::make_shared<const Event>(card_, false);
  call::cuEventRecord(marker.event->handle(), stream_);
  return markers_.emplace_back(std::move(marker)).event;
}

void Progress::reach(uint64_t position) {
  {
    const std::lock_guard lock(mutex_);
    if (position <= reached_) return;
    reached_ = position;
    while (!markers_.empty() && markers_.front().position <= position) markers_.pop_front();
    if (position != queued_) return;
  }
  card_.disposal.noteIdleStream();
}

bool Progress::hasReached(uint64_t position) {
  std::unique_lock lock(mutex_);
  if (reached_ >= position) return true;
  const Marker marker = markerFor(position);
  lock.unlock();

  const Card::Scope scope(card_);
  const CUresult result = marker.event ? call::cuEventQuery.attempt(marker.event->handle())
                                       : call::cuStreamQuery.attempt(stream_);
  if (result == CUDA_ERROR_NOT_READY) {
    if (marker.position - position >= longestUnmarkedRun) mark(position);
    return false;
  }
  marker.event ? call::cuEventQuery.check(result) : call::cuStreamQuery.check(result);
  reach(marker.position);
  return true;
}

void Progress::wait(uint64_t position) try {
  if (reached_ >= position) return;
  const auto start = Clock::now();
  const auto hasEnded = [&, end = queued_.load()] {
    if (queued_ != end) mark(position); // Another thread may keep the stream busy for ever.
    return hasReached(position);
  };
  if (spinUntil(spinningTime, hasEnded)) return;
  while (!hasEnded())
    std::this_thread::sleep_for(std::min((Clock::now() - start) / sleepShare, longestSleep));
} catch (const std::exception &) {
  settle();
  throw;
}

void Progress::settle() const {
  const Card::Scope scope(card_);
  call::cuStreamSynchronize.attempt(stream_);
}

} // namespace weft::cuda
