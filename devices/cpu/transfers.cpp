#include "transfers.h"

#include "weft/support/floating_point.h"

#include <algorithm>
#include <cstring>

namespace weft::cpu {
namespace {

/// The unit of work: a multiple of every pattern's size.
constexpr size_t pieceBytes = 64 << 10;
/// Less than this fits a core's own cache, and is not worth another's help.
constexpr size_t sharedBytes = 512 << 10;
constexpr double bytesPerNanosecond = 10;

size_t piecesIn(size_t bytes) { return (bytes + pieceBytes - 1) / pieceBytes; }

void runBytes(Pool &pool, const Task &task, uint64_t units, size_t bytes) {
  if (bytes < sharedBytes) return task.run(0, units);
  const KernelFloatingPoint floatingPoint;
  pool.run(task, units, Pool::Duration(static_cast<double>(bytes) / bytesPerNanosecond));
}

/// A unit is a row, or a piece of a long one.
class CopyTask final : public Task {
public:
  explicit CopyTask(const driver::Copy &copy) : copy_(copy), rowPieces_(piecesIn(copy.extent[0])) {}

  uint64_t units() const { return rowPieces_ * copy_.extent[1] * copy_.extent[2]; }

  void run(uint64_t first, uint64_t end) const noexcept override {
    while (first < end) {
      const size_t row = first / rowPieces_, piece = first % rowPieces_;
      const size_t pieces = std::min(rowPieces_ - piece, end - first), offset = piece * pieceBytes;
      // An application may read a buffer into the very memory that the buffer uses.
      std::memmove(at(copy_.to, row) + offset, at(copy_.from, row) + offset,
                   std::min(pieces * pieceBytes, copy_.extent[0] - offset));
      first += pieces;
    }
  }

private:
  std::byte *at(const driver::Copy::Side &side, size_t row) const {
    return reinterpret_cast<std::byte *>(side.address + row / copy_.extent[1] * side.slicePitch +
                                         row % copy_.extent[1] * side.rowPitch);
  }

  const driver::Copy &copy_;
  size_t rowPieces_;
};

class FillTask final : public Task {
public:
  FillTask(driver::Address start, size_t bytes, std::span<const std::byte> pattern)
      : start_(reinterpret_cast<std::byte *>(start)), bytes_(bytes) {
    for (size_t i = 0; i < block_.size(); ++i) block_[i] = pattern[i & (pattern.size() - 1)];
  }

  void run(uint64_t first, uint64_t end) const noexcept override {
    std::byte *next = start_ + first * pieceBytes;
    std::byte *const stop = start_ + std::min(end * pieceBytes, bytes_);
    const auto block = block_; // A local copy stays in registers.
    for (; stop - next >= std::ssize(block); next += block.size())
      std::memcpy(next, block.data(), block.size());
    std::memcpy(next, block_.data(), stop - next);
  }

private:
  std::byte *start_;
  size_t bytes_;
  std::array<std::byte, maxAlignment> block_{};
};

} // namespace

void runCopy(Pool &pool, const driver::Copy &copy) {
  const CopyTask task(copy);
  runBytes(pool, task, task.units(), copy.extent[0] * copy.extent[1] * copy.extent[2]);
}

void runFill(Pool &pool, driver::Address start, size_t bytes, std::span<const std::byte> pattern) {
  runBytes(pool, FillTask(start, bytes, pattern), piecesIn(bytes), bytes);
}

} // namespace weft::cpu
