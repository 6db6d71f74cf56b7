#include "runtime/staging.h"

#include "weft/support/error.h"

#include <algorithm>
#include <cstring>
#include <deque>

namespace weft {
namespace {

using namespace std::chrono_literals;
using driver::Copy;

Copy::Side advanced(Copy::Side side, const Size3 &by) {
  side.address += by[0] + by[1] * side.rowPitch + by[2] * side.slicePitch;
  return side;
}

/// The pieces of one copy that are in the stream.
class Pipeline {
public:
  Pipeline(driver::Stream &stream, Staging &staging) : stream_(stream), staging_(staging) {}

  void add(const Copy &part) {
    if (inStream_.size() == depth) finishOldest();
    const size_t bytes = part.extent[0] * part.extent[1] * part.extent[2];
    Staging::Piece piece = staging_.take(bytes);
    // Never the application's memory itself, which CUDA refuses if only a part of it is pinned.
    if (!piece) piece = {new std::byte[bytes], std::default_delete<std::byte[]>()};
    const Copy::Side packed = packedAt(piece.get(), part.extent);
    Step &step = inStream_.emplace_back(Step{std::move(piece)});
    if (part.from.placement == driver::Placement::Host) {
      copyOnHost({part.from, packed, part.extent});
      stream_.copy({packed, part.to, part.extent});
    } else {
      stream_.copy({part.from, packed, part.extent});
      step.delivery = {packed, part.to, part.extent};
    }
    step.end = stream_.record(false);
  }

  /// Before each `add` but the first.
  void markLast() { inStream_.back().end->mark(); }

  void finish() {
    while (!inStream_.empty()) finishOldest();
  }

private:
  struct Step {
    Staging::Piece piece;
    Copy delivery; ///< What the host does afterwards. It is empty for a write.
    std::unique_ptr<driver::Fence> end;
  };
  static constexpr size_t depth = 3;

  void finishOldest() {
    inStream_.front().end->wait();
    copyOnHost(inStream_.front().delivery);
    inStream_.pop_front();
  }

  driver::Stream &stream_;
  Staging &staging_;
  std::deque<Step> inStream_;
};

} // namespace

Staging::Piece Staging::take(size_t bytes) {
  if (bytes > maxPieceBytes) return nullptr;
  bytes = (bytes + maxAlignment - 1) / maxAlignment * maxAlignment;
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(slabs_, [&](Slab &slab) {
    if (slab.pieces == 0) slab.used = 0;
    return bytes <= maxPieceBytes - slab.used;
  });
  Slab *slab = found == slabs_.end() ? addSlab() : &*found;
  if (!slab) return nullptr;
  auto *start = reinterpret_cast<std::byte *>(slab->memory->address()) + slab->used;
  slab->used += bytes;
  ++slab->pieces;
  return {start, [slab](std::byte *) { --slab->pieces; }};
}

Staging::Slab *Staging::addSlab() try {
  if (slabs_.size() == maxSlabs || driver::Clock::now() < nextAttempt_) return nullptr;
  return &slabs_.emplace_back(
      device_.allocate(maxPieceBytes, driver::Placement::Host, driver::weftItself));
} catch (const Error &error) {
  if (error.code() != CL_MEM_OBJECT_ALLOCATION_FAILURE) throw;
  nextAttempt_ = driver::Clock::now() + 1s;
  return nullptr;
}

Copy::Side packedAt(const std::byte *start, const Size3 &extent) {
  return {reinterpret_cast<driver::Address>(start), driver::Placement::Host, extent[0],
          extent[0] * extent[1]};
}

void copyOnHost(const Copy &copy) {
  for (size_t slice = 0; slice < copy.extent[2]; ++slice)
    for (size_t row = 0; row < copy.extent[1]; ++row)
      std::memcpy(reinterpret_cast<void *>(advanced(copy.to, {0, row, slice}).address),
                  reinterpret_cast<void *>(advanced(copy.from, {0, row, slice}).address),
                  copy.extent[0]);
}

void copyInPieces(const Copy &copy, driver::Stream &stream, Staging &staging) {
  // The first and the last piece overlap nothing, and each costs a few microseconds.
  const Size3 &extent = copy.extent;
  size_t room =
      std::clamp(extent[0] * extent[1] * extent[2] / 8, size_t{128} << 10, size_t{1} << 20);
  Size3 step;
  for (size_t axis = 0; axis < 3; ++axis) {
    step[axis] = std::clamp(room, size_t{1}, extent[axis]);
    room /= extent[axis];
  }

  Pipeline pipeline(stream, staging);
  for (size_t z = 0; z < extent[2]; z += step[2])
    for (size_t y = 0; y < extent[1]; y += step[1])
      for (size_t x = 0; x < extent[0]; x += step[0]) {
        if (x || y || z) pipeline.markLast();
        pipeline.add({advanced(copy.from, {x, y, z}),
                      advanced(copy.to, {x, y, z}),
                      {std::min(step[0], extent[0] - x), std::min(step[1], extent[1] - y),
                       std::min(step[2], extent[2] - z)}});
      }
  pipeline.finish();
}

} // namespace weft
