#pragma once

#include "kernel.h"

#include <map>

namespace weft::cuda {

/// A card's copies and fills. Its context must be current.
///
/// CUDA's own calls do most of them. Two small kernels, compiled at need, do the rest: fills with
/// a pattern of more than four bytes, and boxes within the card, whose pitches CUDA may refuse.
class Transfers {
public:
  explicit Transfers(const DeviceResources &resources) : resources_(resources) {}

  void copy(const OpenStream &stream, driver::Copy copy);
  void fill(const OpenStream &stream, driver::Address start, size_t bytes,
            std::span<const std::byte> pattern);
  void prefetch(const OpenStream &stream, driver::Address start, size_t bytes, bool toHost) const;

private:
  enum class Job { Copy, Fill };
  using Bytes = std::span<const std::byte>;

  void copyWithKernel(const OpenStream &stream, const driver::Copy &copy);
  void run(const OpenStream &stream, Job job, size_t elementBytes, const Size3 &range,
           std::initializer_list<Bytes> arguments);
  Kernel &kernelFor(Job job, size_t elementBytes);

  const DeviceResources &resources_;
  std::mutex mutex_;
  std::map<size_t, Executable> byElementBytes_;
};

} // namespace weft::cuda
