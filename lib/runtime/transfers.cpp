#include "runtime/transfers.h"

namespace weft {
namespace {

class CopyCommand final : public Command {
public:
  CopyCommand(Box from, Box to, const Size3 &extent)
      : from_(std::move(from)), to_(std::move(to)), extent_(extent) {}

  std::string_view name() const override {
    return !from_.buffer ? "a write" : !to_.buffer ? "a read" : "a copy";
  }

  bool usesStream(const Device &device) const override {
    const Box &box = from_.buffer ? to_ : from_;
    return box.buffer || device.driver().queuesCopiesWith(box.offset, box.span(extent_));
  }

  void issue(Device &device, driver::Stream &stream) override {
    const bool leavesGaps = to_.span(extent_) != extent_[0] * extent_[1] * extent_[2];
    const driver::Copy copy{
        resolve(from_, device, Access::Read),
        resolve(to_, device, leavesGaps ? Access::ReadWrite : Access::Overwrite), extent_};
    usesStream(device) ? stream.copy(copy) : device.copyNow(copy);
  }

private:
  driver::Copy::Side resolve(const Box &box, const Device &device, Access access) const {
    if (!box.buffer) return {box.offset, driver::Placement::Host, box.rowPitch, box.slicePitch};
    return {box.buffer->acquire(&device, box.offset, box.span(extent_), access),
            driver::Placement::Device, box.rowPitch, box.slicePitch};
  }

  Box from_, to_;
  Size3 extent_;
};

class FillCommand final : public Command {
public:
  FillCommand(BufferRange range, std::span<const std::byte> pattern)
      : range_(std::move(range)), pattern_(pattern.begin(), pattern.end()) {}

  std::string_view name() const override { return "a fill"; }

  void issue(Device &device, driver::Stream &stream) override {
    stream.fill(range_.buffer->acquire(&device, range_.offset, range_.size, Access::Overwrite),
                range_.size, pattern_);
  }

private:
  BufferRange range_;
  std::vector<std::byte> pattern_;
};

class MoveCommand final : public Command {
public:
  MoveCommand(std::vector<BufferRange> ranges, bool toHost, Access access)
      : ranges_(std::move(ranges)), toHost_(toHost), access_(access) {}

  std::string_view name() const override { return "a map or migration"; }
  bool usesStream(const Device &) const override { return false; }

  void issue(Device &device, driver::Stream &) override {
    for (const BufferRange &range : ranges_)
      range.buffer->acquire(toHost_ ? nullptr : &device, range.offset, range.size, access_);
  }

private:
  std::vector<BufferRange> ranges_;
  bool toHost_;
  Access access_;
};

} // namespace

bool overlap(const Box &a, const Box &b, const Size3 &extent) {
  if (&a.buffer->storage() != &b.buffer->storage()) return false;
  const auto rowStart = [&](const Box &box, size_t row) {
    return box.buffer->origin() + box.offset + row / extent[1] * box.slicePitch +
           row % extent[1] * box.rowPitch;
  };
  // The rows of each box ascend, so walk the two lists together.
  const size_t rows = extent[1] * extent[2];
  for (size_t i = 0, j = 0; i < rows && j < rows;) {
    const size_t startA = rowStart(a, i), startB = rowStart(b, j);
    if (startA + extent[0] <= startB)
      ++i;
    else if (startB + extent[0] <= startA)
      ++j;
    else
      return true;
  }
  return false;
}

std::unique_ptr<Command> copyCommand(Box from, Box to, const Size3 &extent) {
  if (extent[0] == 0) return nullptr;
  return std::make_unique<CopyCommand>(std::move(from), std::move(to), extent);
}

std::unique_ptr<Command> fillCommand(Buffer &buffer, size_t offset, size_t size,
                                     std::span<const std::byte> pattern) {
  if (size == 0) return nullptr;
  return std::make_unique<FillCommand>(BufferRange{buffer, offset, size}, pattern);
}

std::unique_ptr<Command> moveCommand(std::vector<BufferRange> ranges, bool toHost, Access access) {
  return std::make_unique<MoveCommand>(std::move(ranges), toHost, access);
}

} // namespace weft
