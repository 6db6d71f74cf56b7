#include "checked_launch.h"

#include "faults.h"
#include "weft/support/diagnostics.h"
#include "weft/support/error.h"

#include <sys/mman.h>

#include <csetjmp>
#include <cstring>
#include <map>

namespace weft::cpu {
namespace {

using checked::Action;
using checked::Mark;
using checked::State;

/// No object lies below this address, or at or above the next.
constexpr uint64_t lowestAddress = 4096, addressLimit = uint64_t{1} << 63;

/// Objects that do not overlap, by their starts.
using Extents = std::map<uint64_t, Extent>;

/// What all the threads of a launch share.
struct Launch {
  Launch(const Checks &checks, const LaunchRange &range, std::span<const std::byte> block);

  /// The fault that is reported is that of the first group, however the threads are timed.
  void add(Fault found) {
    const std::lock_guard lock(mutex);
    if (found.group >= faultyGroup) return;
    faultyGroup = found.group;
    fault = std::move(found);
  }

  const checked::Tables &tables;
  bool isConfined;
  FaultWriter writer;
  std::vector<Extent> arguments; ///< A `local` one starts at an offset into local memory.
  std::vector<checked::Bounds> bounds;
  Extents sharedBlocks;

  std::atomic<bool> hasFault{false};
  std::atomic<uint64_t> faultyGroup{UINT64_MAX};
  std::mutex mutex;
  std::optional<Fault> fault;
};

Launch::Launch(const Checks &checks, const LaunchRange &range, std::span<const std::byte> block)
    : tables(checks.tables), isConfined(checks.isConfined),
      writer(checks.kernel, checks.tables, range), bounds(block.size() / sizeof(void *)) {
  for (const driver::Reachable &memory : checks.reachable) {
    Extent extent{.start = memory.start,
                  .bytes = memory.bytes,
                  .isWritable = !memory.readOnly,
                  .mayBeBlamed = !memory.wrapsHostMemory};
    if (!memory.argument) {
      if (extent.bytes) sharedBlocks[extent.start] = extent;
      continue;
    }
    extent.argument = &checks.kernel.arguments[*memory.argument];
    uint64_t pointer = 0;
    std::memcpy(&pointer, &block[extent.argument->offset], sizeof pointer);
    if (!extent.start) extent.start = pointer;
    const bool isUnbounded = memory.bytes == SIZE_MAX;
    if (isUnbounded) extent.start = lowestAddress, extent.bytes = addressLimit - lowestAddress;
    bounds[extent.argument->offset / sizeof(void *)] = {pointer - extent.start, extent.bytes,
                                                        extent.isWritable ? extent.bytes : 0};
    if (!isUnbounded) arguments.push_back(extent);
  }
}

/// One thread's part in a launch, and the hooks that its code calls.
class Watcher : public State {
public:
  explicit Watcher(Launch &launch) : State{}, launch_(launch) {
    arguments = launch.bounds.data();
    fault = &launch.hasFault;
    access = hook<&Watcher::onAccess>;
    misaligned = hook<&Watcher::onMisaligned>;
    expose = hook<&Watcher::onExpose>;
    begin = hook<&Watcher::onBegin>;
    forget = hook<&Watcher::onForget>;
    touch = hook<&Watcher::onTouch>;
    arrive = hook<&Watcher::onArrive>;
    leave = hook<&Watcher::stop>;
  }

  /// Nothing on the stack between here and a hook has a destructor.
  void run(const Task &groups, uint64_t first, uint64_t end) noexcept {
    if (!setjmp(exit_)) groups.run(first, end);
  }

private:
  /// A method returns whether the work-item may go on.
  template <auto method, class... Words> static void hook(State *state, Words... words) {
    auto &self = static_cast<Watcher &>(*state);
    try {
      if ((self.*method)(words...)) return;
    } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): it fails with no report
    }
    self.launch_.hasFault = true;
    std::longjmp(self.exit_, 1);
  }

  bool stop() { return false; }
  bool stopAt(Fault found) {
    launch_.add(std::move(found));
    return false;
  }

  Action actionAt(uint64_t site) const { return launch_.tables.sites[site].action; }

  Extent extentOf(uint64_t number, uint64_t start) const {
    const checked::Object &object = launch_.tables.objects[number];
    return {.start = start,
            .bytes = object.bytes,
            .name = object.name,
            .isWritable = !object.isConstant};
  }

  /// The first object that holds the bytes and passes `test`. With none, one at its end will do.
  template <class Test>
  std::optional<Extent> find(uint64_t address, uint64_t bytes, Test test) const {
    for (Extent extent : launch_.arguments) {
      if (extent.argument->kind == ArgumentKind::Local) extent.start += localStart;
      if (extent.start && extent.holds(address, bytes) && test(extent)) return extent;
    }
    for (const Extents *all : {&variables_, &std::as_const(launch_.sharedBlocks)})
      if (auto above = all->upper_bound(address); above != all->begin())
        if (const Extent &extent = (--above)->second; extent.holds(address, bytes) && test(extent))
          return extent;
    return std::nullopt;
  }

  bool isMapped(uint64_t address) {
    const uint64_t page = address & -pageBytes_;
    uint64_t &known = mappedPages_[page / pageBytes_ % mappedPages_.size()];
    unsigned char unused = 0;
    if (address < lowestAddress ||
        (known != page && mincore(reinterpret_cast<void *>(page), 1, &unused) != 0 &&
         errno == ENOMEM))
      return false;
    known = page;
    return true;
  }

  /// A stray pointer may lead into any object. It may also lead into the application's own memory,
  /// unless it started in an object whose surroundings are not the application's.
  bool checkStray(uint64_t site, uint64_t item, uint64_t address, uint64_t bytes, uint64_t origin) {
    const bool writes = actionAt(site) == Action::Write || actionAt(site) == Action::AtomicWrite;
    const auto allows = [&](const Extent &extent) { return extent.isWritable || !writes; };
    if (recent_.holds(address, bytes) && allows(recent_)) return true;
    if (const auto extent = find(address, bytes, allows)) return recent_ = *extent, true;
    if (launch_.isConfined) return stopAt({});

    const auto mayBeBlamed = [](const Extent &extent) { return extent.mayBeBlamed; };
    for (const auto &[at, length] : {std::pair(address, bytes), {origin, 1}, {origin, 0}})
      if (const auto blamed = find(at, length, mayBeBlamed))
        return stopAt(launch_.writer.refused(site, item, *blamed, address - blamed->start, bytes));
    return (isMapped(address) && isMapped(address + bytes - 1)) ||
           stopAt(launch_.writer.wild(site, item, address, bytes));
  }

  bool onAccess(uint64_t site, uint64_t item, uint64_t number, uint64_t offset, uint64_t bytes,
                uint64_t origin) {
    if (number == checked::Stray) return checkStray(site, item, origin + offset, bytes, origin);
    const checked::Object &object = launch_.tables.objects[number];
    if (number == checked::Nothing || *object.name)
      return stopAt(launch_.writer.refused(site, item, extentOf(number, 0), offset, bytes));
    for (const Extent &extent : launch_.arguments)
      if (extent.argument->offset == object.slot)
        return stopAt(launch_.writer.refused(site, item, extent, offset, bytes));
    return stopAt(launch_.writer.wild(site, item, lowestAddress + offset, bytes));
  }

  bool onMisaligned(uint64_t site, uint64_t item, uint64_t number, uint64_t offset, uint64_t bytes,
                    uint64_t alignment) {
    const auto check = [&](const Extent &extent, uint64_t at) {
      return at % alignment == 0 ||
             stopAt(launch_.writer.misaligned(site, item, extent, at, bytes, alignment));
    };
    if (number == checked::Stray) {
      const auto extent = find(offset, bytes, [](const Extent &) { return true; });
      return !extent || check(*extent, offset - extent->start);
    }
    const checked::Object &object = launch_.tables.objects[number];
    if (*object.name) return check(extentOf(number, 0), offset);
    for (const Extent &extent : launch_.arguments)
      if (extent.argument->offset == object.slot) return check(extent, offset);
    return true;
  }

  bool onExpose(uint64_t number, uint64_t address, uint64_t isPrivate) {
    exposed |= !isPrivate;
    if (const Extent extent = extentOf(number, address); extent.bytes)
      variables_.try_emplace(address, extent);
    return true;
  }

  bool onBegin(uint64_t start, uint64_t end) {
    if (!localStart) {
      const uint64_t cellBytes = launch_.tables.cellBytes, cells = (end - start) / cellBytes;
      cells_.resize(2 * cells);
      marks = reinterpret_cast<uint64_t>(cells_.data()) - start / cellBytes * sizeof(uint64_t);
      values = marks + cells * sizeof(uint64_t);
      localStart = start;
      localBytes = end - start;
    }
    barrier = noSite;
    return onForget();
  }

  bool onForget() {
    interval += Mark::nextInterval;
    if (interval) return true;
    std::ranges::fill(cells_, 0);
    return onForget();
  }

  bool onTouch(uint64_t mark, uint64_t item, uint64_t address, uint64_t bytes) {
    if (address - localStart >= localBytes || launch_.isConfined) return true;
    const uint64_t size = launch_.tables.cellBytes, count = cells_.size() / 2;
    const int shift = std::countr_zero(size);
    const uint64_t first = (address - localStart) >> shift,
                   end = std::min(first + (bytes >> shift), count);
    for (uint64_t cell = first; cell < end; ++cell, address += size) {
      uint64_t value = 0;
      if (actionAt(mark & Mark::siteMask) == Action::Write)
        std::memcpy(&value, reinterpret_cast<void *>(address), size);
      if (merge(cells_[cell], cells_[count + cell], interval | mark, value)) continue;
      const auto object = find(address, 1, [](const Extent &) { return true; });
      return stopAt(launch_.writer.race(mark & Mark::siteMask, item, cells_[cell],
                                        object ? &*object : nullptr, address));
    }
    return true;
  }

  /// Adds an access to a cell's history, or returns false if it races with that.
  bool merge(uint64_t &mark, uint64_t &kept, uint64_t fresh, uint64_t value) const {
    const Action now = actionAt(fresh & Mark::siteMask), before = actionAt(mark & Mark::siteMask);
    const bool writes = fresh & Mark::written, wasWritten = mark & Mark::written;
    const bool isStale = mark < interval, isOwn = !((mark ^ fresh) & Mark::actorMask);
    if (isStale || (isOwn && now == Action::Write)) return mark = fresh, kept = value, true;
    if (!writes && !wasWritten) return true;

    // Polling an atomic counter through a volatile pointer is the custom of OpenCL C 1.x.
    const auto isAtomic = [](Action action) {
      return action != Action::Read && action != Action::Write;
    };
    if (isOwn || (isAtomic(now) && isAtomic(before))) {
      if (writes && !wasWritten) mark = fresh;
      return true;
    }
    // Work-items that all store the same value agree, and any of them may read it back.
    if (now != Action::Write || before != Action::Write || value != kept) return false;
    mark &= ~Mark::written;
    return true;
  }

  bool onArrive(uint64_t site, uint64_t item) {
    if (barrier == noSite) barrier = site, firstToArrive_ = item;
    return barrier == site || stopAt(launch_.writer.parted(barrier, firstToArrive_, site, item));
  }

  Launch &launch_;
  std::jmp_buf exit_{};
  std::vector<uint64_t> cells_; ///< The marks, and then the values.
  Extents variables_;
  Extent recent_;
  uint64_t firstToArrive_ = 0;
  uint64_t pageBytes_ = sysconf(_SC_PAGESIZE);
  std::array<uint64_t, 256> mappedPages_{};
};

thread_local Watcher *watcher = nullptr;

class CheckedTask final : public Task {
public:
  CheckedTask(const Task &groups, Launch &launch, size_t slot, std::byte *(*copyOfThread)())
      : groups_(groups), launch_(launch), slot_(slot), copyOfThread_(copyOfThread) {}

  void enter() const override {
    auto fresh = std::make_unique<Watcher>(launch_);
    groups_.enter();
    watcher = fresh.release();
    *reinterpret_cast<State **>(copyOfThread_() + slot_) = watcher;
  }

  void leave() const noexcept override {
    delete std::exchange(watcher, nullptr);
    groups_.leave();
  }

  void run(uint64_t first, uint64_t end) const noexcept override {
    if (first < launch_.faultyGroup) watcher->run(groups_, first, end);
  }

private:
  const Task &groups_;
  Launch &launch_;
  size_t slot_;
  std::byte *(*copyOfThread_)();
};

} // namespace

Variant checkedVariant(const LaunchPlan &plan, const Size3 &globalSize) {
  Variant variant{.zeroOffset = plan.variant.zeroOffset,
                  .imageFacts = plan.variant.imageFacts,
                  .checked = true};
  if (!edgeVariant(plan, globalSize)) variant.localSize = plan.variant.localSize;
  return variant;
}

std::vector<std::byte> Checks::widen(std::span<const std::byte> arguments) {
  std::vector<std::byte> block(checked::stateSlot(arguments.size()) + sizeof(State *));
  std::ranges::copy(arguments, block.begin());
  return block;
}

Pool::Duration Checks::run(Pool &pool, const Task &groups, const LaunchRange &range,
                           std::span<const std::byte> arguments, std::byte *(*copyOfThread)(),
                           Pool::Duration expected) const {
  Launch launch(*this, range, arguments);
  const Pool::Duration took =
      pool.run(CheckedTask(groups, launch, arguments.size() - sizeof(State *), copyOfThread),
               range.groupCount[0] * range.groupCount[1] * range.groupCount[2], expected);
  if (!launch.hasFault) return took;
  if (!launch.fault) throw std::bad_alloc();
  if (isConfined)
    throw Error(CL_INVALID_OPERATION, "{}",
                launch.fault->summary.empty()
                    ? "a stored pointer leads to memory whose extent is not known"
                    : "--check would stop it, or it reads the host's own memory");
  // Not CL_OUT_OF_RESOURCES, after which PyOpenCL frees memory, repeats its call and goes on.
  printDiagnostics(stderr, launch.fault->report +
                               "note: the launch stops here, and fails with CL_INVALID_OPERATION");
  throw Error(CL_INVALID_OPERATION, "{}", launch.fault->summary);
}

} // namespace weft::cpu
