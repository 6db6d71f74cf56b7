#include "stream.h"

#include "weft/support/threads.h"

namespace weft::cuda {
namespace {

using namespace std::chrono_literals;
using driver::Clock;

/// Short enough that the two clocks drift apart by a few microseconds at most.
constexpr auto epochLength = 100ms;
/// Waking from sleep takes tens of microseconds, which matters little after a wait as long as this.
constexpr auto pollingTime = 2ms;

/// After a call has failed, the work before it may still be running. It must end before its command
/// fails and its memory is freed, which may be the application's.
template <class Synchronise, class Handle>
void settle(Card &card, const Synchronise &synchronise, Handle handle) {
  const Card::Scope scope(card);
  synchronise.attempt(handle);
}

/// A CUDA event, from the card's spares if it has one.
class Event {
public:
  Event(Card &card, bool timed)
      : card_(card), spares_(timed ? card.spareTimedEvents : card.spareEvents),
        handle_(spares_.take()) {
    if (!handle_)
      call::cuEventCreate(&handle_, eventBlockingSync | (timed ? 0 : eventDisableTiming));
  }
  Event(const Event &) = delete;
  ~Event() {
    if (!spares_.keep(handle_)) card_.release(call::cuEventDestroy, handle_);
  }

  CUevent handle() const { return handle_; }

  void wait() const try {
    const Card::Scope scope(card_);
    CUresult result = CUDA_ERROR_NOT_READY;
    const auto hasEnded = [&] {
      return (result = call::cuEventQuery.attempt(handle_)) != CUDA_ERROR_NOT_READY;
    };
    if (spinUntil(pollingTime, hasEnded))
      call::cuEventQuery.check(result);
    else
      call::cuEventSynchronize(handle_);
  } catch (const std::exception &) {
    settle(card_, call::cuEventSynchronize, handle_);
    throw;
  }

  Clock::duration since(const Event &earlier) const {
    const Card::Scope scope(card_);
    float milliseconds = 0;
    call::cuEventElapsedTime(&milliseconds, earlier.handle_, handle_);
    return std::chrono::round<Clock::duration>(
        std::chrono::duration<double, std::milli>(milliseconds));
  }

private:
  Card &card_;
  HandlePool<CUevent> &spares_;
  CUevent handle_;
};

} // namespace

struct Epoch {
  explicit Epoch(Card &card) : event(card, true) {}

  Event event;
  Clock::time_point time = Clock::now(); ///< A little before the card reaches the event.
};

namespace {

struct Fence final : driver::Fence {
  Fence(Card &card, std::shared_ptr<const Epoch> epoch)
      : event(card, epoch != nullptr), epoch(std::move(epoch)) {}

  void wait() override { event.wait(); }
  Clock::time_point time() const override { return epoch->time + event.since(epoch->event); }
  Clock::duration since(const driver::Fence &earlier) const override {
    return event.since(static_cast<const Fence &>(earlier).event);
  }

  Event event;
  std::shared_ptr<const Epoch> epoch; ///< Null if it is not timed.
};

} // namespace

std::shared_ptr<const Epoch> DeviceClock::recentEpoch() {
  const std::lock_guard lock(mutex_);
  if (epoch_ && Clock::now() - epoch_->time < epochLength) return epoch_;
  if (!idleStream_) call::cuStreamCreate(&idleStream_, streamNonBlocking);
  auto epoch = std::make_shared<const Epoch>(card_);
  call::cuEventRecord(epoch->event.handle(), idleStream_);
  return epoch_ = std::move(epoch);
}

Stream::Stream(Card &card, Clearing &clearing, Transfers &transfers, DeviceClock &deviceClock)
    : card_(card), clearing_(clearing), transfers_(transfers), deviceClock_(deviceClock),
      stream_(card.spareStreams.take()) {
  if (stream_) return;
  const Card::Scope scope(card_);
  call::cuStreamCreate(&stream_, streamNonBlocking);
}

Stream::~Stream() {
  if (!card_.spareStreams.keep(stream_)) card_.release(call::cuStreamDestroy, stream_);
}

/// A command that fails gets no fence to wait for.
template <class Work> auto Stream::queue(Work work) {
  try {
    const Card::Scope scope(card_);
    clearing_.precede(stream_, clearsSeen_);
    return work();
  } catch (const std::exception &) {
    settle(card_, call::cuStreamSynchronize, stream_);
    throw;
  }
}

void Stream::launch(const driver::PreparedLaunch &launch, std::span<const std::byte> arguments,
                    driver::Address printfBuffer) {
  queue([&] { queueLaunch(stream_, launch, arguments, printfBuffer); });
}

void Stream::copy(const driver::Copy &copy) {
  queue([&] { transfers_.copy(stream_, copy); });
}

void Stream::fill(driver::Address start, size_t bytes, std::span<const std::byte> pattern) {
  queue([&] { transfers_.fill(stream_, start, bytes, pattern); });
}

void Stream::prefetch(driver::Address start, size_t bytes, bool toHost) {
  queue([&] { transfers_.prefetch(stream_, start, bytes, toHost); });
}

std::unique_ptr<driver::Fence> Stream::record(bool timed) {
  return queue([&] {
    auto fence = std::make_unique<Fence>(card_, timed ? deviceClock_.recentEpoch() : nullptr);
    // Only events that have both been reached can be compared.
    if (timed && fence->epoch != epoch_) {
      call::cuStreamWaitEvent(stream_, fence->epoch->event.handle(), 0);
      epoch_ = fence->epoch;
    }
    call::cuEventRecord(fence->event.handle(), stream_);
    return fence;
  });
}

void Stream::waitFor(const driver::Fence &fence) {
  CUevent event = static_cast<const Fence &>(fence).event.handle();
  queue([&] { call::cuStreamWaitEvent(stream_, event, 0); });
}

} // namespace weft::cuda
