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
  size_t bytes() const override { return extent_[0] * extent_[1] * extent_[2]; }

  bool usesStream(const Device &device) const override {
    const Box &box = from_.buffer ? to_ : from_;
    return box.buffer || device.driver().queuesCopiesWith(box.offset, box.span(extent_));
  }

  void issue(Device &device, driver::Stream &stream) override {
    const bool leavesGaps = to_.hasGaps(extent_);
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
  FillCommand(Box box, const Size3 &extent, std::span<const std::byte> pattern)
      : box_(std::move(box)), extent_(extent), pattern_(pattern.begin(), pattern.end()) {}

  std::string_view name() const override { return "a fill"; }
  size_t bytes() const override { return extent_[0] * extent_[1] * extent_[2]; }

  void issue(Device &device, driver::Stream &stream) override {
    const size_t span = box_.span(extent_);
    if (!box_.hasGaps(extent_))
      return stream.fill(box_.buffer->acquire(&device, box_.offset, span, Access::Overwrite), span,
                         pattern_);

    // A stream fills only one row. Copies then double the rows that are done, and the slices.
    const driver::Copy::Side start{
        box_.buffer->acquire(&device, box_.offset, span, Access::ReadWrite),
        driver::Placement::Device, box_.rowPitch, box_.slicePitch};
    stream.fill(start.address, extent_[0], pattern_);
    Size3 done{extent_[0], 1, 1};
    for (const size_t axis : {1, 2})
      while (done[axis] < extent_[axis]) {
        driver::Copy copy{start, start, done};
        copy.to.address += done[axis] * (axis == 1 ? box_.rowPitch : box_.slicePitch);
        copy.extent[axis] = std::min(done[axis], extent_[axis] - done[axis]);
        stream.copy(copy);
        done[axis] += copy.extent[axis];
      }
  }

private:
  Box box_;
  Size3 extent_;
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
  return fillCommand({buffer, offset}, {size, 1, 1}, pattern);
}

std::unique_ptr<Command> fillCommand(Box box, const Size3 &extent,
                                     std::span<const std::byte> pattern) {
  return std::make_unique<FillCommand>(std::move(box), extent, pattern);
}

std::vector<BufferRange> rangesOf(const Box &box, const Size3 &extent) {
  if (!box.hasGaps(extent)) return {{box.buffer, box.offset, box.span(extent)}};
  std::vector<BufferRange> rows;
  for (size_t slice = 0; slice < extent[2]; ++slice)
    for (size_t row = 0; row < extent[1]; ++row)
      rows.push_back(
          {box.buffer, box.offset + slice * box.slicePitch + row * box.rowPitch, extent[0]});
  return rows;
}

std::unique_ptr<Command> moveCommand(std::vector<BufferRange> ranges, bool toHost, Access access) {
  return std::make_unique<MoveCommand>(std::move(ranges), toHost, access);
}

} // namespace weft
