#pragma once

#include "code.h"
#include "contest.h"

#include <list>

namespace weft::cpu {

/// Another version of a kernel's code, from the wish for it to the verdict. Any thread may call it.
///
/// The *challenger* is generated only once the *holder* has run for several times as long as that
/// takes, so a trial that is lost costs a bounded share of the kernel's time.
class Trial {
public:
  using Duration = Contest::Duration;

  /// `change` says how the challenger differs, to follow "code". `price` is that number of times.
  Trial(const KernelSource &source, std::shared_ptr<Code> holder, Variant variant,
        std::string change, double price);

  const std::shared_ptr<Code> holder, challenger;

  /// The holder has run without the challenger.
  void addWait(Duration time) noexcept;
  /// Whether the challenger is ready, and may take a stripe that is so long in the holder.
  bool mayCompete(Duration stripe) const;
  /// Returns the number of the launch, for `Contest::isChallengers`.
  uint64_t beginLaunch() { return launches_++; }
  void addStripe(bool isChallenger, uint64_t items, Duration time) noexcept;
  void endLaunch() noexcept;

  /// Null until there is one.
  const std::shared_ptr<Code> *winner() const;

private:
  void noteVerdict();

  const KernelSource &source_;
  std::string change_;
  double price_;
  std::atomic<uint64_t> nanosecondsWaited_{0}, launches_{0};
  std::atomic<bool> isOffered_{false};
  std::atomic<const std::shared_ptr<Code> *> winner_{nullptr};
  std::mutex mutex_;
  std::optional<bool> isCached_;
  Contest contest_;
};

/// Finds the fastest code for the launches of one variant, by one trial after another: first of
/// each choice that is in doubt, then of the values that arguments keep having. Any thread may call
/// it.
class Tuner {
public:
  /// `first` need not be ready until `choose` is called.
  Tuner(const KernelSource &source, std::shared_ptr<Code> first)
      : source_(source), best_(std::move(first)) {}

  /// Both last as long as the tuner.
  struct Entry {
    Code *code;
    Trial *trial = nullptr; ///< One of which `code` is the holder, if the launch can take part.
  };
  /// `groupItems` is how many work-items can run together.
  Entry choose(std::span<const std::byte> arguments, size_t groupItems);

  /// A launch has taken so much processor time.
  void addTime(Trial::Duration time) { nanosecondsRun_ += static_cast<uint64_t>(time.count()); }

private:
  /// The value that an argument has had since some launch.
  struct Repeat {
    const ArgumentInfo *argument;
    uint64_t value = 0, launches = 0, since = 0;
  };

  void begin();
  void noteEmptyLanes(size_t groupItems);
  Trial *tryNextChoice();
  Trial *tryRepeats(std::span<const std::byte> arguments);

  const KernelSource &source_;
  std::atomic<uint64_t> nanosecondsRun_{0};
  std::mutex mutex_;
  std::shared_ptr<Code> best_; ///< For any arguments.
  bool hasBegun_ = false, mayChange_ = false, hasSeenEmptyLanes_ = false;
  uint32_t doubted_ = 0, tried_ = 0; ///< Sets of `choices`. The code has its own doubts too.
  std::list<Trial> ofChoices_, ofValues_;
  std::vector<Repeat> repeats_;
};

/// For WEFT_TUNING=forced: `variant` with all that a `Tuner` might try.
Variant withEveryTrial(Variant variant, const KernelInfo &kernel,
                       std::span<const std::byte> arguments);

} // namespace weft::cpu
