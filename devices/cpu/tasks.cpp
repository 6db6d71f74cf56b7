#include "tasks.h"

#include "allocation.h"
#include "weft/support/error.h"
#include "weft/support/floating_point.h"

#include <cstring>

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;

/// Long enough for the clock's own time not to matter.
constexpr auto shortestStripe = 50us;
constexpr double maxStripes = 1024;

size_t aligned(size_t bytes) { return (bytes + maxAlignment - 1) / maxAlignment * maxAlignment; }

/// It stands still while another thread has the processor.
Pool::Duration timeOfThread() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

/// A thread's memory for the launch that it is in: the arguments, the local arguments, then the
/// scratch. It is kept for the context's next launch unless it is very large.
class Arena {
public:
  Arena() = default;
  Arena(const Arena &) = delete;
  // An exit handler may launch a kernel after the main thread's arena has been destroyed.
  ~Arena() { clear(); }

  /// A kernel that reads memory before writing it finds zeros, or what its own context left there.
  std::byte *reserve(size_t bytes, uint64_t context) {
    if (!memory_ || memory_->size() < bytes || context_ != context) {
      // A launch that changes its code keeps what it has if there is no more.
      auto *larger = new Allocation(bytes, {context});
      clear();
      memory_ = larger;
      context_ = context;
    }
    return data();
  }
  std::byte *data() const { return memory_->data(); }
  void trim() {
    if (memory_->size() > 16 << 20) clear();
  }

private:
  void clear() {
    delete memory_;
    memory_ = nullptr;
  }

  Allocation *volatile memory_ = nullptr;
  uint64_t context_ = 0;
};

thread_local Arena arena;

} // namespace

std::byte *arenaOfThread() { return arena.data(); }

GroupsTask::GroupsTask(const DueLaunch &launch, const Code &code)
    : launch_(launch), runGroups_(code.runGroups), localOffset_(aligned(launch.arguments.size())),
      scratchOffset_(localOffset_ + aligned(launch.ready.localArgumentBytes)),
      arenaBytes_(scratchOffset_ + launch.ready.scratchBytes(code, launch.range)) {
  if (launch.ready.edgeCode && !code.variant.quick)
    runEdgeGroups_ = launch.ready.edgeCode->runGroups;
}

void GroupsTask::enter() const {
  try {
    std::ranges::copy(launch_.arguments,
                      arena.reserve(std::max(arenaBytes_, maxAlignment), launch_.ready.context));
  } catch (const Error &) {
    throw Error(CL_OUT_OF_RESOURCES, "cannot allocate a group's {} bytes of private memory",
                arenaBytes_);
  }
}

void GroupsTask::leave() const noexcept { arena.trim(); }

void GroupsTask::run(uint64_t first, uint64_t end) const noexcept {
  switch (launch_.ready.path) {
  case driver::Path::Perturbed: return runPerturbed(first, end);
  case driver::Path::RoundedUp: return runRounded(FE_UPWARD, first, end);
  case driver::Path::RoundedDown: return runRounded(FE_DOWNWARD, first, end);
  case driver::Path::Scalar: return runCleared(first, end);
  default: return runInOrder(first, end);
  }
}

bool GroupsTask::tryToRun(uint64_t first, uint64_t end) const noexcept try {
  if (!fits()) return false;
  enter();
  run(first, end);
  return true;
} catch (const std::exception &) {
  return false;
}

/// Memory that is read before it is written then differs in every bit from the perturbed run's.
void GroupsTask::runCleared(uint64_t first, uint64_t end) const {
  for (uint64_t group = first; group < end; ++group) {
    std::memset(arena.data() + localOffset_, 0, arenaBytes_ - localOffset_);
    runInOrder(group, group + 1);
  }
}

void GroupsTask::runPerturbed(uint64_t first, uint64_t end) const {
  const auto [x, y, z] = launch_.range.groupCount;
  for (uint64_t turn = first; turn < end; ++turn) {
    std::memset(arena.data() + localOffset_, 0xFF, arenaBytes_ - localOffset_);
    runInOrder(x * y * z - turn - 1, x * y * z - turn);
  }
}

void GroupsTask::runRounded(int mode, uint64_t first, uint64_t end) const {
  const DefaultFloatingPoint floatingPoint;
  std::fesetround(mode);
  runCleared(first, end);
}

void GroupsTask::runInOrder(uint64_t first, uint64_t end) const {
  std::byte *memory = arena.data();
  while (first < end) {
    const GroupRun run = runEdgeGroups_ ? runFrom(first, launch_.range) : GroupRun{end, false};
    (run.atEdge ? runEdgeGroups_ : runGroups_)(memory, &launch_.range, memory + localOffset_,
                                               memory + scratchOffset_, first,
                                               std::min(run.end, end));
    first = run.end;
  }
}

void SwitchingTask::run(uint64_t first, uint64_t end) const noexcept {
  const ReadyLaunch &ready = launch_.ready;
  const uint64_t firstFullGroup = ready.mixesCode ? (launch_.groups() + 1) / 2 : 0;
  for (; first < end && (first < firstFullGroup || !ready.hasFullCode()); ++first)
    quick_.run(first, first + 1);
  if (first < end && !GroupsTask(launch_, *ready.code).tryToRun(first, end)) quick_.run(first, end);
}

TrialTask::TrialTask(const DueLaunch &launch, Trial &trial, Pool::Duration expected)
    : launch_(launch), trial_(trial), holder_(launch, *trial.holder), number_(trial.beginLaunch()),
      nanosecondsPerGroup_(expected.count() / static_cast<double>(launch.groups())) {
  const auto stripes =
      static_cast<uint64_t>(std::clamp(expected / shortestStripe, 2.0, maxStripes));
  stripeGroups_ = (launch.groups() - 1) / stripes + 1;
}

TrialTask::~TrialTask() {
  if (hasCompeted_) trial_.endLaunch();
}

void TrialTask::run(uint64_t first, uint64_t end) const noexcept {
  while (first < end) {
    if (const auto *winner = trial_.winner()) {
      if (!isFair() || !GroupsTask(launch_, **winner).tryToRun(first, end)) holder_.run(first, end);
      return;
    }
    const Pool::Duration stripe(nanosecondsPerGroup_ * static_cast<double>(stripeGroups_));
    if (!trial_.mayCompete(stripe) || !isFair()) return runAlone(first, end);
    const uint64_t stripeEnd = std::min(end, (first / stripeGroups_ + 1) * stripeGroups_);
    runStripe(std::exchange(first, stripeEnd), stripeEnd);
  }
}

/// Whether the groups suit the challenger, as they may have been chosen before it was ready.
bool TrialTask::isFair() const {
  const Code &challenger = *trial_.challenger;
  return challenger.hasSucceeded() && launch_.ready.suits(launch_.range, challenger);
}

void TrialTask::runAlone(uint64_t first, uint64_t end) const {
  const auto start = driver::Clock::now();
  holder_.run(first, end);
  const Pool::Duration time = driver::Clock::now() - start;
  nanosecondsPerGroup_ = time.count() / static_cast<double>(end - first);
  trial_.addWait(time);
}

void TrialTask::runStripe(uint64_t first, uint64_t end) const {
  hasCompeted_ = true;
  const Pool::Duration start = timeOfThread();
  const bool isChallengers = Contest::isChallengers(first / stripeGroups_, number_) &&
                             GroupsTask(launch_, *trial_.challenger).tryToRun(first, end);
  if (!isChallengers) holder_.run(first, end);
  trial_.addStripe(isChallengers, (end - first) * product(launch_.range.localSize),
                   timeOfThread() - start);
}

} // namespace weft::cpu
