#include "transfers.h"

#include <bit>
#include <cstring>

namespace weft::cuda {
namespace {

using driver::Copy;
using driver::Placement;

/// The kernels are in the order of `Job`.
constexpr const char *source = R"(
  kernel void copy_box(global T *to, global const T *from, ulong4 pitch) {
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    to[x + y * pitch.s0 + z * pitch.s1] = from[x + y * pitch.s2 + z * pitch.s3];
  }
  kernel void fill(global T *to, T pattern) { to[get_global_id(0)] = pattern; })";

/// By the logarithm of their size.
constexpr std::array elementTypes{"uchar",  "ushort", "uint",   "ulong",
                                  "ulong2", "ulong4", "ulong8", "ulong16"};

template <class T> std::span<const std::byte> bytesOf(const T &value) {
  return std::as_bytes(std::span(&value, 1));
}

template <class T> T valueOf(std::span<const std::byte> bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

/// Merges the slices, and then the rows, that follow each other evenly on both sides.
void flatten(Copy &copy) {
  auto &[width, rows, slices] = copy.extent;
  if (rows == 1)
    for (Copy::Side *side : {&copy.from, &copy.to}) side->rowPitch = side->slicePitch;
  if (copy.from.slicePitch == rows * copy.from.rowPitch &&
      copy.to.slicePitch == rows * copy.to.rowPitch)
    rows *= std::exchange(slices, 1);
  if (copy.from.rowPitch == width && copy.to.rowPitch == width) {
    width *= std::exchange(rows, std::exchange(slices, 1));
    for (Copy::Side *side : {&copy.from, &copy.to}) side->rowPitch = side->slicePitch;
  }
}

void copyRow(const OpenStream &stream, const Copy::Side &from, const Copy::Side &to, size_t bytes) {
  if (from.placement == Placement::Host)
    call::cuMemcpyHtoDAsync(to.address, reinterpret_cast<void *>(from.address), bytes, stream());
  else if (to.placement == Placement::Host)
    call::cuMemcpyDtoHAsync(reinterpret_cast<void *>(to.address), from.address, bytes, stream());
  else
    call::cuMemcpyDtoDAsync(to.address, from.address, bytes, stream());
}

/// Between the host and the card.
void copyRows(const OpenStream &stream, const Copy::Side &from, const Copy::Side &to, size_t width,
              size_t rows) {
  const auto typeOf = [](const Copy::Side &side) {
    return side.placement == Placement::Host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  };
  // The type says which of a side's two addresses counts.
  const CUDA_MEMCPY2D copy{.srcMemoryType = typeOf(from),
                           .srcHost = reinterpret_cast<void *>(from.address),
                           .srcDevice = from.address,
                           .srcPitch = from.rowPitch,
                           .dstMemoryType = typeOf(to),
                           .dstHost = reinterpret_cast<void *>(to.address),
                           .dstDevice = to.address,
                           .dstPitch = to.rowPitch,
                           .WidthInBytes = width,
                           .Height = rows};
  call::cuMemcpy2DAsync(&copy, stream());
}

Copy::Side rowOf(Copy::Side side, size_t row, size_t slice) {
  side.address += row * side.rowPitch + slice * side.slicePitch;
  return side;
}

} // namespace

void Transfers::copy(const OpenStream &stream, Copy copy) {
  flatten(copy);
  const auto &[from, to, extent] = copy;
  const auto [width, rows, slices] = extent;
  if (rows == 1 && slices == 1) return copyRow(stream, from, to, width);
  if (from.placement == to.placement) return copyWithKernel(stream, copy);

  for (size_t slice = 0; slice < slices; ++slice) {
    if (std::max(from.rowPitch, to.rowPitch) <= resources_.configuration.limits.pitch)
      copyRows(stream, rowOf(from, 0, slice), rowOf(to, 0, slice), width, rows);
    else
      for (size_t row = 0; row < rows; ++row)
        copyRow(stream, rowOf(from, row, slice), rowOf(to, row, slice), width);
  }
}

void Transfers::copyWithKernel(const OpenStream &stream, const Copy &copy) {
  const auto &[from, to, extent] = copy;
  std::array<uint64_t, 4> pitches{to.rowPitch, to.slicePitch, from.rowPitch, from.slicePitch};
  uint64_t everySize = from.address | to.address | extent[0];
  for (const uint64_t pitch : pitches) everySize |= pitch;
  const size_t element = everySize % 16 == 0 ? 16 : everySize % 4 == 0 ? 4 : 1;
  for (uint64_t &pitch : pitches) pitch /= element;
  run(stream, Job::Copy, element, {extent[0] / element, extent[1], extent[2]},
      {bytesOf(to.address), bytesOf(from.address), bytesOf(pitches)});
}

void Transfers::fill(const OpenStream &stream, driver::Address start, size_t bytes, Bytes pattern) {
  for (size_t half; (half = pattern.size() / 2); pattern = pattern.first(half))
    if (!std::ranges::equal(pattern.first(half), pattern.last(half))) break;
  const size_t count = bytes / pattern.size();
  switch (pattern.size()) {
  case 1: return call::cuMemsetD8Async(start, valueOf<uint8_t>(pattern), count, stream());
  case 2: return call::cuMemsetD16Async(start, valueOf<uint16_t>(pattern), count, stream());
  case 4: return call::cuMemsetD32Async(start, valueOf<uint32_t>(pattern), count, stream());
  default: run(stream, Job::Fill, pattern.size(), {count, 1, 1}, {bytesOf(start), pattern});
  }
}

void Transfers::prefetch(const OpenStream &stream, driver::Address start, size_t bytes,
                         bool toHost) const {
  if (resources_.configuration.managesMemory)
    call::cuMemPrefetchAsync(start, bytes, toHost ? hostDevice : resources_.card.device(),
                             stream());
}

void Transfers::run(const OpenStream &stream, Job job, size_t elementBytes, const Size3 &range,
                    std::initializer_list<Bytes> arguments) {
  Kernel &kernel = kernelFor(job, elementBytes);
  std::vector<std::byte> block(kernel.info().argumentBytes);
  auto slot = kernel.info().arguments.begin();
  for (const Bytes argument : arguments) std::ranges::copy(argument, &block[slot++->offset]);
  const driver::Launch launch{.dimensions = 3, .globalSize = range, .buffersOverlap = true};
  queueLaunch(stream, *kernel.prepare(launch), block, 0);
}

Kernel &Transfers::kernelFor(Job job, size_t elementBytes) {
  const std::lock_guard lock(mutex_);
  auto entry = byElementBytes_.find(elementBytes);
  if (entry == byElementBytes_.end()) {
    const BuildResult built = resources_.host.compiler().build(
        {"transfers.cl", source},
        fmt::format("-D T={}", elementTypes.at(std::countr_zero(elementBytes))),
        resources_.configuration.properties.target);
    if (!built.module) throw Error(CL_OUT_OF_RESOURCES, "cannot build its kernel: {}", built.log);
    entry = byElementBytes_.try_emplace(elementBytes, resources_, built.module).first;
  }
  return entry->second.kernel(static_cast<size_t>(job));
}

} // namespace weft::cuda
