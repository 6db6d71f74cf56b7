#include "runtime/transfers.h"

#include "runtime/queue.h"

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

  ~CopyCommand() override {
    if (!read_) return;
    read_->isUnderWay = false;
    from_.buffer->context().pendingReads().remove(*read_);
  }

  void plan(Queue &queue, bool isBlocking) override {
    if (from_.buffer && to_.buffer) return;
    const Box &box = from_.buffer ? to_ : from_;
    const driver::Address start = box.offset, end = start + box.span(extent_);
    const Queue *orderedBy = queue.inOrder() ? &queue : nullptr;
    PendingReads &reads = queue.context().pendingReads();
    const PendingReads::Overlap earlier = reads.find(start, end, orderedBy);
    const SharedHold shared = queue.context().sharedMemory().find(reinterpret_cast<void *>(start));
    if (shared && shared->placement == driver::Placement::Device)
      throw Error(CL_INVALID_VALUE, "ptr is in a device's own memory");

    if (earlier.anyStaged || !queue.device().driver().queuesCopiesWith(start, end - start)) {
      if (!from_.buffer && !box.hasGaps(extent_)) source_ = earlier.source;
      // Kernels that are still in a stream may use shared memory.
      const bool mayStage = !shared && (from_.buffer || !earlier.any || source_);
      if (mayStage && (!isBlocking || bytes() <= maxBlockingStagedBytes))
        piece_ = queue.device().staging().take(bytes());
      waitsUntilDue_ = !piece_;
    }
    if (!from_.buffer || waitsUntilDue_) return;
    read_ =
        std::make_shared<PendingReads::Read>(start, end, orderedBy, box.hasGaps(extent_), piece_);
    reads.add(read_);
  }

  bool usesStream(const Device &) const override { return !waitsUntilDue_; }

  void gather(Device &device) override {
    const bool leavesGaps = to_.hasGaps(extent_);
    copy_ = {resolve(from_, device, Access::Read),
             resolve(to_, device, leavesGaps ? Access::ReadWrite : Access::Overwrite), extent_};
    if (!piece_) return;
    const driver::Copy::Side staged = packedAt(piece_.get(), extent_);
    if (from_.buffer)
      delivery_ = {staged, std::exchange(copy_.to, staged), extent_};
    else if (source_ && source_->isUnderWay)
      copy_.from = packedAt(source_->piece.get() + (from_.offset - source_->start), extent_);
    else
      copyOnHost({std::exchange(copy_.from, staged), staged, extent_});
  }

  void issue(Device &device, driver::Stream &stream) override {
    waitsUntilDue_ ? device.copyNow(copy_) : stream.copy(copy_);
    if (read_) read_->isUnderWay = true;
  }

  void finish() override { copyOnHost(delivery_); }

private:
  /// A caller who waits anyway gains more from pieces that overlap.
  static constexpr size_t maxBlockingStagedBytes = size_t{128} << 10;

  driver::Copy::Side resolve(const Box &box, const Device &device, Access access) const {
    if (!box.buffer) return {box.offset, driver::Placement::Host, box.rowPitch, box.slicePitch};
    return {box.buffer->acquire(&device, box.offset, box.span(extent_), access),
            driver::Placement::Device, box.rowPitch, box.slicePitch};
  }

  Box from_, to_;
  Size3 extent_;
  driver::Copy copy_, delivery_;
  bool waitsUntilDue_ = false;
  Staging::Piece piece_; ///< Stands in for the application's memory in the stream.
  std::shared_ptr<PendingReads::Read> read_;
  std::shared_ptr<const PendingReads::Read>
      source_; ///< For a write, the read that gives its bytes.
};

class FillCommand final : public Command {
public:
  FillCommand(Box box, const Size3 &extent, std::span<const std::byte> pattern)
      : box_(std::move(box)), extent_(extent), pattern_(pattern.begin(), pattern.end()) {}

  std::string_view name() const override { return "a fill"; }
  size_t bytes() const override { return extent_[0] * extent_[1] * extent_[2]; }

  void gather(Device &device) override {
    address_ = box_.buffer->acquire(&device, box_.offset, box_.span(extent_),
                                    box_.hasGaps(extent_) ? Access::ReadWrite : Access::Overwrite);
  }

  void issue(Device &, driver::Stream &stream) override {
    if (!box_.hasGaps(extent_)) return stream.fill(address_, box_.span(extent_), pattern_);

    // A stream fills only one row. Copies then double the rows that are done, and the slices.
    const driver::Copy::Side start{address_, driver::Placement::Device, box_.rowPitch,
                                   box_.slicePitch};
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
  driver::Address address_ = 0;
};

class MoveCommand final : public Command {
public:
  MoveCommand(std::vector<BufferRange> ranges, bool toHost, bool isMap, Access access)
      : ranges_(std::move(ranges)), toHost_(toHost), isMap_(isMap), access_(access) {}

  std::string_view name() const override { return "a map or migration"; }
  bool usesStream(const Device &) const override { return false; }

  void issue(Device &device, driver::Stream &) override {
    for (const auto &[buffer, offset, size] : ranges_) {
      if (isMap_) buffer->storage().expectMapping(buffer->origin() + offset, size);
      buffer->acquire(toHost_ ? nullptr : &device, offset, size, access_);
    }
  }

private:
  std::vector<BufferRange> ranges_;
  bool toHost_, isMap_;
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
  return std::make_unique<MoveCommand>(std::move(ranges), toHost, false, access);
}

std::unique_ptr<Command> mapCommand(BufferRange range, Access access) {
  return std::make_unique<MoveCommand>(std::vector{std::move(range)}, true, true, access);
}

} // namespace weft
