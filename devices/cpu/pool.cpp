#include "pool.h"

#include "weft/support/floating_point.h"

#include <algorithm>
#include <bit>

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Work shorter than this is over before a helper could make it faster.
constexpr auto worthSharing = 12us;
/// Each thread of a team of more than two gets at least this much. An estimate.
constexpr auto workPerThread = 16us;
/// Long enough to bridge the gap between the launches of a loop.
constexpr auto spinTime = 200us;
/// The team of a task that lasts through an interval grows by this factor.
constexpr auto watchInterval = 1ms;
constexpr unsigned teamGrowth = 4;
/// A share goes in at least this many chunks, so that uneven units even out.
constexpr uint64_t chunksPerShare = 16;

/// Keeps a thread entered in a task.
class Visit {
public:
  explicit Visit(const Task &task) : task_(task) { task.enter(); }
  Visit(const Visit &) = delete;
  ~Visit() { task_.leave(); }

private:
  const Task &task_;
};

} // namespace

std::optional<unsigned> Pool::TaskSlot::firstUnfinished(unsigned first, unsigned end) const {
  for (end = std::min(end, shareCount); first < end; first = (first / 64 + 1) * 64)
    if (const uint64_t bits = unfinished[first / 64] >> first % 64) {
      first += std::countr_zero(bits);
      return first < end ? std::optional(first) : std::nullopt;
    }
  return std::nullopt;
}

template <class Action> void Pool::TaskSlot::ifOpen(Action action) {
  if (state++ & open) action();
  if (--state == 0) emptied.notify();
}

Pool::Pool(Units units) : units_(std::move(units)), workers_(units_.count) {
  for (TaskSlot &slot : slots_) {
    slot.shares = std::vector<Share>(units_.count);
    slot.unfinished = std::vector<std::atomic<uint64_t>>(units_.count / 64 + 1);
  }
}

Pool::~Pool() {
  if (process_ != getpid()) return;
  ending_ = true;
  for (Worker &worker : workers_) worker.events.notify();
  while (helpers_) sched_yield();
}

/// A power of two, so that the shares stay the same while the expected time varies a little.
unsigned Pool::teamFor(Duration work) const {
  if (work < worthSharing) return 1;
  const auto paidFor = static_cast<size_t>(std::clamp(work / workPerThread, 2.0, 1e6));
  return std::min({std::bit_floor(paidFor), size_t{units_.count}, units_.processors.count()});
}

Pool::Counts Pool::counts() const {
  Counts sum;
  for (const Worker &worker : workers_) {
    sum.helpersCalled += worker.calls;
    sum.sharesVisited += worker.sharesVisited;
  }
  return sum;
}

Pool::Duration Pool::run(const Task &task, uint64_t count, Duration expected) {
  const Visit visit(task);
  // If no slot is free, other tasks already keep the processors busy.
  TaskSlot *slot = count > 1 && units_.count > 1 ? takeSlot() : nullptr;
  if (!slot) {
    const Clock::time_point start = Clock::now();
    task.run(0, count);
    return Clock::now() - start;
  }

  post(*slot, task, count, expected);
  callHelpers(*slot);
  if (slot->lacksHelp() && !watching_ && !watching_.exchange(true))
    workers_[threads_ - 1].events.notify();

  const Clock::time_point start = Clock::now();
  uint64_t done = slot->shareCount > 1 ? 0 : workAlone(*slot, start);
  done += work(*slot, 0);
  const Duration elapsed = Clock::now() - start;
  close(*slot);
  return done ? elapsed * (static_cast<double>(count) / static_cast<double>(done))
              : Duration(Clock::now() - start);
}

Pool::TaskSlot *Pool::takeSlot() {
  std::call_once(started_, [this] { startHelpers(); });
  for (TaskSlot &slot : slots_)
    if (!slot.owned.exchange(true, std::memory_order_acquire)) return &slot;
  return nullptr;
}

void Pool::post(TaskSlot &slot, const Task &task, uint64_t count, Duration expected) const {
  constexpr auto relaxed = std::memory_order_relaxed;
  const unsigned largestTeam = std::min<uint64_t>(threads_, count);
  const unsigned team = std::min(teamFor(expected), largestTeam);
  slot.task = &task;
  slot.shareCount = team;
  slot.largestChunk = std::max<uint64_t>(1, count / threads_ / chunksPerShare);
  slot.isLengthy = expected / team > watchInterval;
  uint64_t first = 0;
  for (unsigned index = 0; index < team; ++index) {
    slot.shares[index].next.store(first, relaxed);
    slot.shares[index].end = first += count / team + (index < count % team);
  }
  for (unsigned word = 0; word * 64 < team; ++word) slot.unfinished[word].store(~0ULL, relaxed);
  slot.called.store(1, relaxed);
  slot.team.store(team, relaxed);
  slot.largestTeam.store(largestTeam, relaxed);
  slot.serial.store(slot.serial + 1, relaxed);
  slot.state |= TaskSlot::open;
}

/// A helper that is in another task joins later, and so cannot be relied on to call the next ones.
void Pool::callHelpers(TaskSlot &slot) {
  unsigned next = slot.called;
  for (unsigned idle = 0; idle < 2 && next < slot.team && slot.firstUnfinished(0, UINT_MAX);) {
    if (!slot.called.compare_exchange_weak(next, next + 1)) continue;
    Worker &helper = workers_[next++];
    idle += !helper.isBusy;
    helper.calls.fetch_add(1, std::memory_order_relaxed);
    helper.isCalled = true;
    helper.events.notify();
  }
}

void Pool::enlarge(TaskSlot &slot, unsigned team) {
  team = std::min(team, slot.largestTeam.load());
  for (unsigned now = slot.team; now < team && !slot.team.compare_exchange_weak(now, team);) {
  }
  callHelpers(slot);
}

/// Takes ever larger chunks of the only share while the task still seems short.
uint64_t Pool::workAlone(TaskSlot &slot, Clock::time_point start) {
  Share &share = slot.shares[0];
  uint64_t done = 0;
  // Units that could each have a thread may wait for each other.
  const uint64_t growth = share.end > threads_ ? 4 : 1;
  for (uint64_t chunk = slot.largestChunk; slot.team == 1; chunk *= growth) {
    uint64_t first = share.next;
    const uint64_t end = first + std::min(chunk, share.end - first);
    if (first == end || !share.next.compare_exchange_strong(first, end)) break;
    slot.task->run(first, end);
    done += end - first;
    if (end == share.end) break;
    const Duration elapsed = Clock::now() - start;
    if (elapsed < worthSharing) continue;
    const double left = static_cast<double>(share.end - end) / static_cast<double>(done);
    enlarge(slot, teamFor(elapsed * std::max(left, 1.0)));
    break;
  }
  return done;
}

std::optional<unsigned> Pool::nearestShare(const TaskSlot &slot, unsigned thread) const {
  const unsigned own = thread % slot.shareCount;
  for (const auto &[first, end] : seats_[own].neighbours) {
    if (const auto later = slot.firstUnfinished(own, end)) return later;
    if (const auto earlier = slot.firstUnfinished(first, own)) return earlier;
  }
  return std::nullopt;
}

/// Runs chunks until none is left, and returns the number of units in them.
uint64_t Pool::work(TaskSlot &slot, unsigned thread) {
  uint64_t done = 0;
  while (const auto index = nearestShare(slot, thread)) {
    Share &share = slot.shares[*index];
    const auto markFinished = [&] { slot.unfinished[*index / 64] &= ~(1ULL << *index % 64); };
    if (slot.shareCount > 1) workers_[thread].sharesVisited.fetch_add(1, std::memory_order_relaxed);
    uint64_t first = share.next;
    if (first >= share.end) markFinished();
    while (first < share.end) {
      // Chunks shrink towards the end, so that the threads finish together.
      const uint64_t sharers = slot.team / slot.shareCount;
      const uint64_t chunk =
          std::clamp<uint64_t>((share.end - first) / (2 * sharers), 1, slot.largestChunk);
      if (!share.next.compare_exchange_weak(first, first + chunk)) continue;
      if (first + chunk == share.end) markFinished();
      slot.task->run(first, first + chunk);
      done += chunk;
      first = share.next;
    }
  }
  return done;
}

void Pool::close(TaskSlot &slot) {
  slot.state &= ~TaskSlot::open;
  const auto isEmpty = [&] { return slot.state == 0; };
  if (!spinUntil(spinTime, isEmpty))
    for (uint32_t seen = slot.emptied.count(); !isEmpty(); seen = slot.emptied.count())
      slot.emptied.sleep(seen);
  slot.owned.store(false, std::memory_order_release);
}

/// Tasks still get done if the system refuses some threads, or all.
void Pool::startHelpers() {
  process_ = getpid();
  seats_ = assignSeats(units_, sched_getcpu());
  for (unsigned thread = 1; thread < units_.count; ++thread) {
    const auto body = [this, thread] {
      help(thread);
      --helpers_;
    };
    if (!startThread("weft-cpu", body)) break;
    ++helpers_;
  }
  threads_ = helpers_ + 1;
}

void Pool::help(unsigned thread) {
  const DefaultFloatingPoint floatingPoint;
  units_.processors.bindThisThread(); // The thread that has started this one may be pinned.
  Worker &self = workers_[thread];
  const bool hasOwnProcessor = thread < units_.processors.count();
  while (true) {
    const uint32_t seen = self.events.count();
    if (ending_) return;
    if (self.isCalled.exchange(false)) {
      for (TaskSlot &slot : slots_) join(slot, thread);
      if (hasOwnProcessor) spinUntil(spinTime, [&] { return self.isCalled || ending_; });
    } else if (thread + 1 == threads_) {
      keepWatch(self.events, seen);
    } else {
      self.events.sleep(seen);
    }
  }
}

void Pool::join(TaskSlot &slot, unsigned thread) {
  if (thread >= slot.called || !(slot.state & TaskSlot::open)) return;
  workers_[thread].isBusy = true;
  slot.ifOpen([&] {
    if (thread >= slot.called) return; // It has another task by now.
    callHelpers(slot);
    takeSeat(slot, thread);
    try {
      const Visit visit(*slot.task);
      work(slot, thread);
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the owner does the work
    }
  });
  workers_[thread].isBusy = false;
}

/// In a task for the whole pool, a helper stays near the memory of its share. A few long units are
/// better spread over the machine. A short task is not worth the system call.
void Pool::takeSeat(const TaskSlot &slot, unsigned thread) {
  const std::optional<Processors> &home = seats_[thread].home;
  const bool isForAll = slot.shareCount == threads_;
  bool &isAtHome = workers_[thread].isAtHome;
  if (!home || isAtHome == isForAll || !(isForAll || slot.isLengthy)) return;
  isAtHome = isForAll;
  (isAtHome ? *home : units_.processors).bindThisThread();
}

/// Sleeps for one interval, and enlarges the team of any task that has lasted through it. If no
/// task has come, sleeps until one does.
void Pool::keepWatch(EventCount &events, uint32_t seen) {
  const auto serials = [&] {
    std::array<uint64_t, std::tuple_size_v<decltype(slots_)>> all{};
    std::ranges::transform(slots_, all.begin(), [](TaskSlot &slot) { return slot.serial.load(); });
    return all;
  };
  const auto before = serials();
  events.sleep(seen, watchInterval);
  if (events.count() != seen) return;
  const auto after = serials();
  for (size_t index = 0; index < slots_.size(); ++index)
    if (TaskSlot &slot = slots_[index]; before[index] == after[index] && slot.lacksHelp())
      slot.ifOpen([&] { enlarge(slot, teamGrowth * slot.team); });
  if (before != after) return;

  // Cleared before the slots are read, so that a task that is missed here notifies this thread.
  watching_ = false;
  if (std::ranges::none_of(slots_, &TaskSlot::lacksHelp)) events.sleep(seen);
}

} // namespace weft::cpu
