#include "runtime/shared_commands.h"

#include <cstring>

namespace weft {
namespace {

class SharedCopyCommand final : public Command {
public:
  SharedCopyCommand(SharedRange from, SharedRange to)
      : from_(std::move(from)), to_(std::move(to)) {}

  std::string_view name() const override { return "a copy of shared memory"; }
  size_t bytes() const override { return from_.size; }

  bool usesStream(const Device &device) const override {
    if (!from_.block && !to_.block) return device.properties().sharesHostMemory;
    const SharedRange &other = from_.block ? to_ : from_;
    return other.block || device.driver().queuesCopiesWith(other.start, other.size);
  }

  void issue(Device &device, driver::Stream &stream) override {
    const driver::Copy copy{sideOf(from_), sideOf(to_), {from_.size, 1, 1}};
    if (usesStream(device))
      stream.copy(copy);
    else if (from_.block || to_.block)
      device.copyNow(copy);
    else
      std::memcpy(reinterpret_cast<void *>(to_.start), reinterpret_cast<void *>(from_.start),
                  from_.size);
  }

private:
  static driver::Copy::Side sideOf(const SharedRange &range) {
    return {range.start, range.block ? driver::Placement::Shared : driver::Placement::Host};
  }

  SharedRange from_, to_;
};

class SharedFillCommand final : public Command {
public:
  SharedFillCommand(SharedRange range, std::span<const std::byte> pattern)
      : range_(std::move(range)), pattern_(pattern.begin(), pattern.end()) {}

  std::string_view name() const override { return "a fill of shared memory"; }
  size_t bytes() const override { return range_.size; }

  void issue(Device &, driver::Stream &stream) override {
    stream.fill(range_.start, range_.size, pattern_);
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
  std::erase_if(ranges, [](const SharedRange &range) { return !range.block || range.size == 0; });
  if (ranges.empty()) return nullptr;
  return std::make_unique<PrefetchCommand>(std::move(ranges), toHost);
}

} // namespace weft
