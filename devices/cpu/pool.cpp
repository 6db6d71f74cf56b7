#include "pool.h"

#include "weft/support/floating_point.h"

#include <algorithm>

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Work shorter than this is over before a helper could make it faster.
constexpr auto worthSharing = 12us;
/// Long enough to bridge the gap between the launches of a loop.
constexpr auto spinTime = 200us;
constexpr auto watchInterval = 1ms;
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

Pool::Pool(unsigned threads, std::function<void()> setUp)
    : threads_(threads), setUp_(std::move(setUp)) {
  for (TaskSlot &slot : slots_) slot.shares = std::vector<Share>(threads);
}

Pool::~Pool() {
  if (process_ != getpid()) return;
  ending_ = true;
  announcements_.notify();
  watchEvents_.notify();
  while (helpers_) sched_yield();
}

Pool::Duration Pool::run(const Task &task, uint64_t count, Duration expected) {
  const Visit visit(task);
  // If no slot is free, other tasks already keep the processors busy.
  TaskSlot *slot = count > 1 && threads_ > 1 ? takeSlot() : nullptr;
  if (!slot) {
    task.run(0, count);
    return expected;
  }

  const bool isLong = expected >= worthSharing;
  post(*slot, task, count, isLong ? std::min<uint64_t>(threads_, count) : 1);
  if (isLong)
    announce(*slot);
  else if (!watching_ && !watching_.exchange(true))
    watchEvents_.notify();

  const Clock::time_point start = Clock::now();
  uint64_t done = isLong ? 0 : workAlone(*slot, start);
  done += work(*slot, 0);
  const Duration elapsed = Clock::now() - start;
  close(*slot);
  return done ? elapsed * (static_cast<double>(count) / static_cast<double>(done)) : expected;
}

Pool::TaskSlot *Pool::takeSlot() {
  std::call_once(started_, [this] { startHelpers(); });
  for (TaskSlot &slot : slots_)
    if (!slot.owned.exchange(true, std::memory_order_acquire)) return &slot;
  return nullptr;
}

void Pool::post(TaskSlot &slot, const Task &task, uint64_t count, unsigned shareCount) const {
  slot.task = &task;
  slot.shareCount = shareCount;
  slot.largestChunk = std::max<uint64_t>(1, count / threads_ / chunksPerShare);
  uint64_t first = 0;
  for (unsigned index = 0; index < shareCount; ++index) {
    slot.shares[index].next.store(first, std::memory_order_relaxed);
    slot.shares[index].end = first += count / shareCount + (index < count % shareCount);
  }
  slot.announced.store(false, std::memory_order_relaxed);
  slot.serial.store(slot.serial + 1, std::memory_order_relaxed);
  slot.state |= TaskSlot::open;
}

void Pool::announce(TaskSlot &slot) {
  slot.announced = true;
  announcements_.notify();
  watchEvents_.notify();
}

/// Takes ever larger chunks of the only share while the task still seems short.
uint64_t Pool::workAlone(TaskSlot &slot, Clock::time_point start) {
  Share &share = slot.shares[0];
  uint64_t done = 0;
  for (uint64_t chunk = slot.largestChunk; !slot.announced; chunk *= 4) {
    uint64_t first = share.next;
    const uint64_t end = first + std::min(chunk, share.end - first);
    if (first == end || !share.next.compare_exchange_strong(first, end)) break;
    slot.task->run(first, end);
    done += end - first;
    if (end == share.end) break;
    if (Clock::now() - start > worthSharing) announce(slot);
  }
  return done;
}

/// Runs chunks until none is left, and returns the number of units in them.
uint64_t Pool::work(TaskSlot &slot, unsigned thread) const {
  const uint64_t sharers = threads_ / slot.shareCount;
  uint64_t done = 0;
  for (unsigned step = 0; step < slot.shareCount; ++step) {
    Share &share = slot.shares[(thread + step) % slot.shareCount];
    for (uint64_t first = share.next; first < share.end;) {
      // Chunks shrink towards the end, so that the threads finish together.
      const uint64_t chunk =
          std::clamp<uint64_t>((share.end - first) / (2 * sharers), 1, slot.largestChunk);
      if (!share.next.compare_exchange_weak(first, first + chunk)) continue;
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
  for (unsigned thread = 1; thread < threads_; ++thread) {
    const auto body = [this, thread] {
      help(thread);
      --helpers_;
    };
    if (!startThread("weft-cpu", body)) break;
    ++helpers_;
  }
}

void Pool::help(unsigned thread) {
  const DefaultFloatingPoint floatingPoint;
  setUp_();
  while (true) {
    const uint32_t seen = announcements_.count();
    if (ending_) return;
    for (TaskSlot &slot : slots_) join(slot, thread);
    const auto hasNews = [&] { return announcements_.count() != seen; };
    if (spinUntil(spinTime, hasNews)) continue;
    while (!hasNews()) thread == 1 ? keepWatch(seen) : announcements_.sleep(seen);
  }
}

void Pool::join(TaskSlot &slot, unsigned thread) const {
  if (!slot.announced || !(slot.state & TaskSlot::open)) return;
  if (slot.state++ & TaskSlot::open) {
    try {
      const Visit visit(*slot.task);
      work(slot, thread);
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the owner does the work
    }
  }
  if (--slot.state == 0) slot.emptied.notify();
}

/// Sleeps for one interval, and announces any task that has lasted through it. If no task has
/// come, sleeps until one does.
void Pool::keepWatch(uint32_t seen) {
  const uint32_t notified = watchEvents_.count();
  const auto serials = [&] {
    std::array<uint64_t, std::tuple_size_v<decltype(slots_)>> all{};
    std::ranges::transform(slots_, all.begin(), [](TaskSlot &slot) { return slot.serial.load(); });
    return all;
  };
  const auto isQuiet = [](TaskSlot &slot) {
    return (slot.state & TaskSlot::open) && !slot.announced;
  };

  const auto before = serials();
  if (announcements_.count() != seen) return;
  watchEvents_.sleep(notified, watchInterval);
  if (watchEvents_.count() != notified) return;
  const auto after = serials();
  for (size_t index = 0; index < slots_.size(); ++index)
    if (before[index] == after[index] && isQuiet(slots_[index])) announce(slots_[index]);
  if (before != after) return;

  // Cleared before the slots are read, so that a task that is missed here notifies this thread.
  watching_ = false;
  if (std::ranges::none_of(slots_, isQuiet)) watchEvents_.sleep(notified);
}

} // namespace weft::cpu
