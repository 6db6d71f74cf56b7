#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace weft {

enum class TargetKind { Cpu, Ptx };

/// What the compiler makes code for.
struct Target {
  TargetKind kind = TargetKind::Cpu;
  /// For a CPU: `sse4.2`, `avx2`, `avx512` or `neon`, or empty for this machine's own processor.
  ///
  /// For PTX: the card's compute capability, such as `sm_90`, or empty for the oldest. A card that
  /// the compiler does not know gets the newest architecture before it. The PTX version is the
  /// first that has the architecture, so any driver that can run the card can read it.
  std::string architecture;
};

/// Facts about a launch that code may be specialised on. The default assumes nothing.
struct Variant {
  /// The size of every work-group. If zero, it is read at run time, and the groups at the far
  /// edges of the range may be smaller than the others.
  std::array<uint32_t, 3> localSize{};
  /// With no `localSize`: powers of two that divide the size of every group, edges included.
  std::array<uint32_t, 3> localSizeMultiple{1, 1, 1};
  /// The application's groups have one work-item each, and no barriers or local memory. The code
  /// answers for them by itself, so the groups that really run can be of any size.
  bool itemsAreGroups = false;
  /// The global offset is zero.
  bool zeroOffset = false;
  /// In each dimension, the global offset plus the global size is at most `smallLimit`.
  bool smallIds = false;
  /// Every buffer argument points into an object of at most `smallLimit` bytes. If it is not to
  /// the start, `maxAlignment` bytes can be read there.
  bool smallBuffers = false;
  /// The memory of each buffer argument is reached through that argument alone.
  bool distinctBuffers = false;
  /// The `ImageFormat::code` of each image argument and the bits of each sampler argument, in the
  /// kernel's order. Code without them is only fit to be looked at. Images count as buffers above.
  std::vector<uint32_t> imageFacts;
  /// Bit `i` is set if argument `i` is an integer whose value is 1.
  uint64_t unitArguments = 0;
  /// The code tests its own accesses and barriers, as `checked_abi.h` describes. Only for a CPU.
  bool checked = false;
  /// The scalar path, as under `-cl-opt-disable`: what optimised code is compared with. Only for a
  /// CPU, whose code never assumes that a buffer is aligned.
  bool reference = false;
  /// With `reference`: other choices where OpenCL leaves them open. See `verification/perturb.h`.
  bool perturbed = false;

  /// A little under 2^31, so that the inactive lanes beside an active one stay below it too.
  static constexpr uint64_t smallLimit = (uint64_t{1} << 31) - (1 << 20);

  bool operator==(const Variant &) const = default;
};

} // namespace weft
