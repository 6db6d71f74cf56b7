#include "runtime/shared_commands.h"

#include <cstring>

namespace weft {
namespace {

using driver::Placement;

void *pointerTo(const SharedRange &range) { return reinterpret_cast<void *>(range.start); }

driver::Copy::Side sideOf(const SharedRange &range) { return {range.start, range.placement()}; }

class SharedCopyCommand final : public Command {
public:
  SharedCopyCommand(SharedRange from, SharedRange to)
      : from_(std::move(from)), to_(std::move(to)) {}

  std::string_view name() const override { return "a copy of shared memory"; }
  size_t bytes() const override { return from_.size; }

  bool usesStream(const Device &device) const override {
    if (staysOnHost()) return device.properties().sharesHostMemory;
    return std::ranges::all_of(std::array{&from_, &to_}, [&](const SharedRange *range) {
      // Memory that the application has pinned through a mapping may have staged reads pending.
      if (range->placement() == Placement::Host)
        return device.properties().sharesHostMemory ||
               (range->block && device.driver().queuesCopiesWith(range->start, range->size));
      return range->isReachedBy(device);
    });
  }

  void issue(Device &device, driver::Stream &stream) override {
    const Size3 extent{from_.size, 1, 1};
    const Device *source = from_.owner(), *destination = to_.owner();
    if (usesStream(device))
      stream.copy({sideOf(from_), sideOf(to_), extent});
    else if (staysOnHost())
      std::memcpy(pointerTo(to_), pointerTo(from_), from_.size);
    else if (source && destination && source != destination)
      copyThroughHost(*source, *destination);
    else
      (source        ? *source
       : destination ? *destination
                     : device)
          .copyNow({sideOf(from_), sideOf(to_), extent});
  }

private:
  bool staysOnHost() const {
    return from_.placement() == Placement::Host && to_.placement() == Placement::Host;
  }

  void copyThroughHost(const Device &source, const Device &destination) const {
    const size_t pieceBytes = std::min(from_.size, size_t{16} << 20);
    const auto piece = source.driver().allocate(pieceBytes, Placement::Host, driver::weftItself);
    const driver::Copy::Side host{piece->address(), Placement::Host};
    for (size_t done = 0; done < from_.size; done += pieceBytes) {
      const Size3 extent{std::min(pieceBytes, from_.size - done), 1, 1};
      source.copyNow({{from_.start + done}, host, extent});
      destination.copyNow({host, {to_.start + done}, extent});
    }
  }

  SharedRange from_, to_;
};

class SharedFillCommand final : public Command {
public:
  SharedFillCommand(SharedRange range, std::span<const std::byte> pattern)
      : range_(std::move(range)), pattern_(pattern.begin(), pattern.end()) {}

  std::string_view name() const override { return "a fill of shared memory"; }
  size_t bytes() const override { return range_.size; }

  bool usesStream(const Device &device) const override {
    return range_.placement() != Placement::Host || device.properties().sharesHostMemory;
  }

  void issue(Device &device, driver::Stream &stream) override {
    if (usesStream(device)) return stream.fill(range_.start, range_.size, pattern_);
    // Each copy doubles what has been filled.
    auto *start = static_cast<std::byte *>(pointerTo(range_));
    std::ranges::copy(pattern_, start);
    for (size_t done = pattern_.size(); done < range_.size; done *= 2)
      std::memcpy(start + done, start, std::min(done, range_.size - done));
  }

private:
  SharedRange range_;
  std::vector<std::byte> pattern_;
};

class PrefetchCommand final : public Command {
public:
  PrefetchCommand(std::vector<SharedRange> ranges, bool toHost)
      : ranges_(std::move(ranges)), toHost_(toHost) {}

  std::string_view name() const override { return "a map or migration of shared memory"; }

  void issue(Device &, driver::Stream &stream) override {
    for (const SharedRange &range : ranges_) stream.prefetch(range.start, range.size, toHost_);
  }

private:
  std::vector<SharedRange> ranges_;
  bool toHost_;
};

} // namespace

std::unique_ptr<Command> sharedCopyCommand(SharedRange from, SharedRange to) {
  if (from.size == 0) return nullptr;
  return std::make_unique<SharedCopyCommand>(std::move(from), std::move(to));
}

std::unique_ptr<Command> sharedFillCommand(SharedRange range, std::span<const std::byte> pattern) {
  if (range.size == 0) return nullptr;
  return std::make_unique<SharedFillCommand>(std::move(range), pattern);
}

std::unique_ptr<Command> prefetchCommand(std::vector<SharedRange> ranges, bool toHost) {
  std::erase_if(ranges, [](const SharedRange &range) {
    return range.placement() != Placement::Shared || range.size == 0;
  });
  if (ranges.empty()) return nullptr;
  return std::make_unique<PrefetchCommand>(std::move(ranges), toHost);
}

} // namespace weft
