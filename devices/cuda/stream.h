#pragma once

#include "progress.h"
#include "setup.h"
#include "transfers.h"

namespace weft::cuda {

/// An event that was recorded in an idle stream at a known time of the host's.
struct Epoch;
struct Fence;

/// Ties a card's clock to the host's. CUDA gives only the time between two events, as a float, so
/// fences are measured from an epoch that was recent when they were recorded.
class DeviceClock {
public:
  explicit DeviceClock(Card &card) : card_(card) {}

  /// The card's context must be current. It does not wait for the card.
  std::shared_ptr<const Epoch> recentEpoch();

private:
  Card &card_;
  std::mutex mutex_;
  CUstream idleStream_ = nullptr;
  std::shared_ptr<const Epoch> epoch_;
};

/// A CUDA stream that is not ordered against the application's default stream.
class Stream final : public driver::Stream {
public:
  Stream(Card &card, Setup &setup, Transfers &transfers, DeviceClock &deviceClock);

  void launch(const driver::PreparedLaunch &launch, std::span<const std::byte> arguments,
              driver::Address printfBuffer) override;
  void copy(const driver::Copy &copy) override;
  void fill(driver::Address start, size_t bytes, std::span<const std::byte> pattern) override;
  void replay(const driver::Graph &graph) override;
  void prefetch(driver::Address start, size_t bytes, bool toHost) override;
  std::unique_ptr<driver::Fence> record(bool timed) override;
  std::unique_ptr<driver::Fence> recordStart() override;
  void waitFor(const driver::Fence &fence) override;

private:
  template <class Work> void queue(Work work);
  template <class Work> void queueWork(Work work);
  CUstream open();
  std::unique_ptr<Fence> makeTimedFence();

  Card &card_;
  Setup &setup_;
  uint64_t setupSeen_ = 0;
  Transfers &transfers_;
  DeviceClock &deviceClock_;
  std::shared_ptr<Progress> progress_;
  std::shared_ptr<const Event> pendingStart_;
  std::shared_ptr<const Epoch> epoch_; ///< The last epoch that the stream has waited for.
};

} // namespace weft::cuda
