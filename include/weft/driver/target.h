#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace weft {

/// What the compiler makes code for, and what that code may use. Each driver describes its own.
struct Target {
  std::string backEnd;      ///< A row of the table in `lib/compiler/targets/back_end.cpp`.
  std::string architecture; ///< The processor, in that back end's words.

  /// A sub-group is a run of work-items with consecutive local linear ids: a warp on a GPU, and the
  /// lanes of one or more vectors on a CPU. Only the last of a work-group may be short.
  std::vector<size_t> subGroupSizes; ///< Those that a kernel may require, in ascending order.
  size_t defaultSubGroupSize = 1;
  size_t maxSubGroups = 1; ///< In the largest work-group, if they have the smallest size.

  /// The optional parts of OpenCL. `features.h` says which extensions each one brings.
  bool hasImages = true, hasDoubles = true, hasIntelSubGroups = false;
  /// It takes `asm` statements in PTX, and has the extensions that programs look for on such a
  /// card.
  bool isNvidiaCard = false;
};

/// Facts about a launch that code may be specialised on. The default assumes nothing.
struct Variant {
  /// The size of every work-group. If zero, it is read at run time, and the groups at the far
  /// edges of the range may be smaller than the others.
  std::array<uint32_t, 3> localSize{};
  /// With no `localSize`: powers of two that divide the size of every group, edges included.
  std::array<uint32_t, 3> localSizeMultiple{1, 1, 1};
  /// In the dimensions after these, the range has a size of 1 and no offset. Only for a CPU.
  uint32_t dimensions = 3;
  /// The application's groups have one work-item each, and no barriers or local memory. The code
  /// computes their ids itself, so the groups that really run can be of any size.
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
  /// The exceptions to that: pairs of arguments, by `ArgumentInfo::offset`. Only for PTX.
  std::vector<std::pair<size_t, size_t>> overlaps;
  /// The `ImageFormat::code` of each image argument and the bits of each sampler argument, in the
  /// kernel's order. Code without them can be printed but not run. Images count as buffers above.
  std::vector<uint32_t> imageFacts;
  /// Some integer arguments, in order: their `ArgumentInfo::offset` and bits. Only for a CPU.
  using ArgumentValues = std::vector<std::pair<uint32_t, uint64_t>>;
  ArgumentValues argumentValues;
  /// The `choices` that are not made as the compiler would make them. Only for a CPU.
  uint32_t reversedChoices = 0;
  /// The code tests its own accesses and barriers, as `abi/checked.h` describes. Only for a CPU.
  bool checked = false;
  /// The scalar path, as under `-cl-opt-disable`: what optimised code is compared with. Only for a
  /// CPU, whose code never assumes that a buffer is aligned.
  bool reference = false;
  /// With `reference`: other choices where OpenCL leaves them open. See `debug/passes.h`.
  bool perturbed = false;
  /// Made in the least time, to run until the full code is ready. Only for a CPU.
  bool quick = false;
  /// Optional passes to leave out, beside `CompilerSettings::disabledPasses`. For a bisection.
  std::vector<std::string> disabledPasses;

  /// A little under 2^31, so that the inactive lanes beside an active one stay below it too.
  static constexpr uint64_t smallLimit = (uint64_t{1} << 31) - (1 << 20);

  bool operator==(const Variant &) const = default;
};

} // namespace weft
