#include "stream.h"

#include "graph.h"

namespace weft::cuda {
namespace {

using namespace std::chrono_literals;
using driver::Clock;

/// Short enough that the two clocks drift apart by a few microseconds at most.
constexpr auto epochLength = 100ms;

} // namespace

struct Epoch {
  explicit Epoch(Card &card) : event(card, true) {}

  Event event;
  Clock::time_point time = Clock::now(); ///< A little before the card reaches the event.
};

struct Fence final : driver::Fence {
  explicit Fence(std::shared_ptr<Progress> progress)
      : progress(std::move(progress)), position(this->progress->position()) {}

  void wait() override { progress->wait(position); }
  bool isReached() noexcept override try {
    return progress->hasReached(position);
  } catch (const std::exception &) {
    return true;
  }
  void mark() override try { progress->mark(position); } catch (const std::exception &) {
    progress->settle();
    throw;
  }

  Clock::time_point time() const override { return epoch->time + event->since(epoch->event); }
  Clock::duration since(const driver::Fence &earlier) const override {
    return event->since(*static_cast<const Fence &>(earlier).event);
  }

  std::shared_ptr<Progress> progress;
  uint64_t position;
  // Both are null if it is not timed.
  std::shared_ptr<const Event> event;
  std::shared_ptr<const Epoch> epoch;
};

std::shared_ptr<const Epoch> DeviceClock::recentEpoch() {
  const std::lock_guard lock(mutex_);
  if (epoch_ && Clock::now() - epoch_->time < epochLength) return epoch_;
  if (!idleStream_) call::cuStreamCreate(&idleStream_, streamNonBlocking);
  auto epoch = std::make_shared<const Epoch>(card_);
  call::cuEventRecord(epoch->event.handle(), idleStream_);
  return epoch_ = std::move(epoch);
}

Stream::Stream(Card &card, Setup &setup, Transfers &transfers, DeviceClock &deviceClock)
    : card_(card), setup_(setup), transfers_(transfers), deviceClock_(deviceClock),
      progress_(std::make_shared<Progress>(card)) {}

/// A command that fails gets no fence to wait for.
template <class Work> void Stream::queue(Work work) try {
  const Card::Scope scope(card_);
  work();
} catch (const std::exception &) {
  progress_->settle();
  throw;
}

template <class Work> void Stream::queueWork(Work work) {
  queue([&] {
    work([this] { return open(); });
    progress_->advance();
  });
}

CUstream Stream::open() {
  CUstream stream = progress_->stream();
  setup_.precede(stream, setupSeen_);
  if (const auto start = std::exchange(pendingStart_, nullptr))
    call::cuEventRecord(start->handle(), stream);
  return stream;
}

void Stream::launch(const driver::PreparedLaunch &launch, std::span<const std::byte> arguments,
                    driver::Address printfBuffer) {
  queueWork(
      [&](const OpenStream &stream) { queueLaunch(stream, launch, arguments, printfBuffer); });
}

void Stream::copy(const driver::Copy &copy) {
  queueWork([&](const OpenStream &stream) { transfers_.copy(stream, copy); });
}

void Stream::fill(driver::Address start, size_t bytes, std::span<const std::byte> pattern) {
  queueWork([&](const OpenStream &stream) { transfers_.fill(stream, start, bytes, pattern); });
}

void Stream::replay(const driver::Graph &graph) {
  queueWork([&](const OpenStream &stream) {
    call::cuGraphLaunch(static_cast<const Graph &>(graph).handle(), stream());
  });
}

void Stream::prefetch(driver::Address start, size_t bytes, bool toHost) {
  queueWork([&](const OpenStream &stream) { transfers_.prefetch(stream, start, bytes, toHost); });
}

std::unique_ptr<Fence> Stream::makeTimedFence() {
  auto fence = std::make_unique<Fence>(progress_);
  fence->event = std::make_shared<const Event>(card_, true);
  fence->epoch = deviceClock_.recentEpoch();
  // Only events that have both been reached can be compared.
  if (fence->epoch != epoch_) {
    call::cuStreamWaitEvent(progress_->stream(), fence->epoch->event.handle(), 0);
    epoch_ = fence->epoch;
  }
  return fence;
}

std::unique_ptr<driver::Fence> Stream::recordStart() {
  std::unique_ptr<Fence> fence;
  queue([&] { pendingStart_ = (fence = makeTimedFence())->event; });
  return fence;
}

std::unique_ptr<driver::Fence> Stream::record(bool timed) try {
  if (!timed) return std::make_unique<Fence>(progress_);
  const Card::Scope scope(card_);
  auto fence = makeTimedFence();
  call::cuEventRecord(fence->event->handle(), open());
  progress_->advance(fence->event);
  fence->position = progress_->position();
  return fence;
} catch (const std::exception &) {
  progress_->settle();
  throw;
}

void Stream::waitFor(const driver::Fence &fence) {
  const auto &other = static_cast<const Fence &>(fence);
  if (other.progress == progress_) return;
  queue([&] {
    if (const auto event = other.progress->mark(other.position)) {
      call::cuStreamWaitEvent(progress_->stream(), event->handle(), 0);
      progress_->advance();
    }
  });
}

} // namespace weft::cuda
