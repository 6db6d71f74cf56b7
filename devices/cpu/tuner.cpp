#include "tuner.h"

#include "launch_plan.h"
#include "weft/driver/choices.h"
#include "weft/support/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;

/// The choices up to `loopOrder` often gain a factor. The others gain on one kernel in five or ten,
/// and known arguments gain less.
constexpr double likelyPrice = 2, choicePrice = 8, valuesPrice = 16;
constexpr size_t maxSpecialisations = 4;
/// An argument repeats once it has had one value for so many launches and so long.
constexpr uint64_t fewestRepeats = 3;
constexpr std::chrono::nanoseconds shortestWait = 2ms;
/// The time to generate code, where the holder's came from the cache. Measured on a Zen 5.
constexpr auto timePerOperation = 200us, shortestGeneration = 20'000us,
               longestGeneration = 2'000'000us;
/// Scalar code may be slower by about as many times as a vector has lanes.
constexpr double worstRatio = 16;
/// Fewer work-items than this leave most of the lanes of any wide processor empty.
constexpr size_t fewItems = 8;

bool isWide(const Code &code) { return code.step->size != std::array<uint32_t, 3>{1, 1, 1}; }

const char *describeReversal(uint32_t choice, const Code &holder) {
  if (choice == choices::loopOrder)
    return holder.step->prefersLargeGroups ? "that runs each work-item's loop to its end"
                                           : "in which a group takes each iteration together";
  if (choice == choices::gathers) return "without gather instructions";
  if (choice == choices::lanes) return "with half the lanes";
  if (!isWide(holder)) return "with vectors";
  return choice == choices::widening ? "with the other choice of scalar or vector code"
                                     : "without vectors";
}

} // namespace

Trial::Trial(const KernelSource &source, std::shared_ptr<Code> holder, Variant variant,
             std::string change, double price)
    : holder(std::move(holder)),
      challenger(std::make_shared<Code>(
          source, std::move(variant),
          fmt::format("generating kernel '{}' again, to try code {}", source.info.name, change))),
      source_(source), change_(std::move(change)), price_(price) {}

void Trial::addWait(Duration time) noexcept try {
  const Duration waited(nanosecondsWaited_ += static_cast<uint64_t>(time.count()));
  if (isOffered_ || waited < shortestWait) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  if (!isCached_) isCached_ = source_.module->isCached(source_.info, challenger->variant);
  const Duration estimate = std::clamp<Duration>(source_.info.operations * timePerOperation,
                                                 shortestGeneration, longestGeneration);
  const bool holderWasCached = holder->generationTime < shortestWait;
  if (*isCached_ || waited > price_ * (holderWasCached ? estimate : holder->generationTime))
    if (!isOffered_.exchange(true))
      source_.host.jobs().offer(challenger, Jobs::Urgency::Background);
} catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the holder goes on
}

bool Trial::mayCompete(Duration stripe) const {
  return challenger->hasSucceeded() && Duration(nanosecondsWaited_.load()) > worstRatio * stripe;
}

void Trial::addStripe(bool isChallenger, uint64_t items, Duration time) noexcept try {
  const std::lock_guard lock(mutex_);
  contest_.add(isChallenger, items, time);
  noteVerdict();
} catch (const std::exception &) { // NOLINT(bugprone-empty-catch): a later stripe will count
}

void Trial::endLaunch() noexcept try {
  const std::lock_guard lock(mutex_);
  contest_.endLaunch();
  noteVerdict();
} catch (const std::exception &) { // NOLINT(bugprone-empty-catch): a later launch will count
}

const std::shared_ptr<Code> *Trial::winner() const {
  return challenger->hasFailed() ? &holder : winner_.load();
}

void Trial::noteVerdict() {
  const auto ratio = contest_.ratio();
  if (!ratio || winner_) return;
  const bool wins = contest_.challengerWins();
  challenger->nanosecondsPerItem = holder->nanosecondsPerItem * *ratio;
  winner_ = wins ? &challenger : &holder;
  source_.host.remark(fmt::format("kernel '{}' {} code {}, which took {:.2f} of the time",
                                  source_.info.name, wins ? "now runs" : "does not keep", change_,
                                  *ratio));
}

Tuner::Entry Tuner::choose(std::span<const std::byte> arguments, size_t groupItems) {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(hasBegun_, true)) begin();
  noteEmptyLanes(groupItems);
  if (!mayChange_) return {best_.get()};
  Trial *trial = tryNextChoice();
  if (!trial) trial = tryRepeats(arguments);
  if (!trial) return {best_.get()};
  const std::shared_ptr<Code> *winner = trial->winner();
  return winner ? Entry{winner->get()} : Entry{trial->holder.get(), trial};
}

void Tuner::begin() {
  static const bool isOn =
      settings::tuning.value().value_or(settings::Tuning::On) == settings::Tuning::On;
  mayChange_ = isOn && mayChangeCode(source_.info);
  doubted_ = best_->variant.reversedChoices & choices::anyWidening;
  for (const ArgumentInfo &argument : source_.info.arguments)
    if (argument.steersCode) repeats_.push_back({&argument});
}

void Tuner::noteEmptyLanes(size_t groupItems) {
  if (groupItems >= fewItems || hasSeenEmptyLanes_ ||
      std::chrono::nanoseconds(nanosecondsRun_) < shortestGeneration)
    return;
  hasSeenEmptyLanes_ = true;
  if (isWide(*best_)) doubted_ |= choices::anyWidening;
  source_.host.remark(fmt::format(
      "kernel '{}' cannot fill the lanes of a vector, as only {} of its work-items can run "
      "together; launch more of them, in groups of 32 or more",
      source_.info.name, groupItems));
}

Trial *Tuner::tryNextChoice() {
  if (!ofChoices_.empty()) {
    const std::shared_ptr<Code> *winner = ofChoices_.back().winner();
    if (!winner) return &ofChoices_.back();
    if (best_ != *winner) best_ = *winner;
  }
  const uint32_t untried = (doubted_ | best_->step->doubts) & ~tried_, choice = untried & -untried;
  if (!choice) return nullptr;
  tried_ |= choice;
  Variant variant = best_->variant;
  variant.reversedChoices ^= choice;
  return &ofChoices_.emplace_back(source_, best_, std::move(variant),
                                  describeReversal(choice, *best_),
                                  choice <= choices::loopOrder ? likelyPrice : choicePrice);
}

/// The trial, open or not, whose values the launch has. It may begin one.
Trial *Tuner::tryRepeats(std::span<const std::byte> arguments) {
  const auto holds = [&](const auto &fact) {
    return std::ranges::any_of(source_.info.arguments, [&](const ArgumentInfo &argument) {
      return argument.isInteger && argument.offset == fact.first &&
             integerArgument(argument, arguments) == fact.second;
    });
  };
  for (Trial &trial : ofValues_)
    if (std::ranges::all_of(trial.challenger->variant.argumentValues, holds)) return &trial;
  if (ofValues_.size() == maxSpecialisations) return nullptr;

  const uint64_t now = nanosecondsRun_;
  Variant::ArgumentValues found;
  std::string names;
  for (Repeat &repeat : repeats_) {
    const uint64_t value = integerArgument(*repeat.argument, arguments);
    if (value != repeat.value || !repeat.launches) repeat = {repeat.argument, value, 0, now};
    const std::pair<uint32_t, uint64_t> fact(repeat.argument->offset, value);
    if (++repeat.launches <= fewestRepeats || now - repeat.since < uint64_t(shortestWait.count()) ||
        std::ranges::count(best_->variant.argumentValues, fact))
      continue;
    found.push_back(fact);
    names += fmt::format("{}{} = {}", names.empty() ? "" : ", ", repeat.argument->name, value);
  }
  if (found.empty()) return nullptr;

  Variant variant = best_->variant;
  variant.argumentValues.insert(variant.argumentValues.end(), found.begin(), found.end());
  std::ranges::sort(variant.argumentValues);
  return &ofValues_.emplace_back(source_, best_, std::move(variant), "for " + names, valuesPrice);
}

Variant withEveryTrial(Variant variant, const KernelInfo &kernel,
                       std::span<const std::byte> arguments) {
  variant.reversedChoices = ~choices::anyWidening;
  variant.argumentValues.clear();
  for (const ArgumentInfo &argument : kernel.arguments)
    if (argument.steersCode)
      variant.argumentValues.emplace_back(argument.offset, integerArgument(argument, arguments));
  return variant;
}

} // namespace weft::cpu
