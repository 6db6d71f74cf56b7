#pragma once

#include "weft/driver/kernel_info.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

/// How the CUDA driver launches the PTX that the compiler generates.
///
/// `Module::generate` returns the text of a PTX module with one entry. The entry has a parameter
/// for each of the kernel's arguments, bar empty structs, and then one for `LaunchValues`. An
/// argument's parameter has the size and contents of its slot in the block that `ArgumentInfo`
/// describes, so cuLaunchKernel's `kernelParams` can point into that block. An image has three:
/// one for each 64-bit word of its slot.
///
/// These facts of a `Variant` matter, and the others are ignored:
///
///  - `localSize` becomes `.reqntid`, so it must be the size of the blocks. Set it when they have
///    the kernel's required size. It also makes the assembler fit its registers to such a block,
///    which is the remedy when one variant takes fewer threads than another has promised.
///  - `zeroOffset` promises that `globalOffset`, `firstId` and `firstGroup` are all zero.
///  - `smallIds` makes ids 32 bits wide.
///  - `distinctBuffers` puts every buffer that is only read on the read-only path, unless
///    `overlaps` pairs it with one that is written.
///  - `imageFacts` fixes the formats and the samplers.
namespace weft::ptx {

/// The entry's name, which profilers show. It is the kernel's own, unless PTX does not allow that.
inline std::string entryName(const KernelInfo &kernel) {
  std::string name = kernel.name;
  const auto isForeign = [](char c) {
    return (c < '0' || c > '9') && (c < 'A' || c > 'Z') && (c < 'a' || c > 'z');
  };
  std::ranges::replace_if(name, isForeign, '_');
  constexpr std::array reserved{"",           "_",       "WARP_SZ", "function_name",
                                "inlined_at", "vprintf", "malloc",  "free"};
  const bool isAllowed = std::ranges::count(reserved, name) == 0 && !name.starts_with("__") &&
                         (name[0] < '0' || name[0] > '9');
  return isAllowed ? name : "weft_" + name;
}

inline bool hasParameter(const ArgumentInfo &argument) { return argument.size != 0; }

/// The entry's last parameter. Unused dimensions have sizes and counts of 1, and zeros elsewhere.
///
/// A range may be run as several grids: when it is beyond the limits of one, and when the groups
/// at its edges are smaller. Only `firstId` and `firstGroup` differ between them.
struct LaunchValues {
  std::array<uint64_t, 3> globalOffset, globalSize;
  std::array<uint64_t, 3> groupCount; ///< globalSize / enqueuedLocalSize, rounded up.
  std::array<uint64_t, 3> firstId;    ///< The global id of the grid's first thread, with offset.
  std::array<uint64_t, 3> firstGroup; ///< The group id of the grid's first block.
  uint64_t printfBuffer;              ///< See `printf_buffer.h`. Only read if printf is used.
  uint64_t variables;                 ///< The address of the program's `VariableBlock`.
  std::array<uint32_t, 3> enqueuedLocalSize;
  uint32_t dimensions;
};

/// The largest argument block. Every PTX version has room for it and `LaunchValues`.
inline constexpr size_t maxArgumentBytes = 4096;

/// The most shared memory that a module may declare, and that a launch gets without opting in.
inline constexpr size_t maxStaticSharedBytes = size_t{48} * 1024;

/// Shared memory starts at address 0, which a kernel that could mistake it for NULL leaves unused.
inline size_t nullGap(const KernelInfo &kernel) { return kernel.uses.localNull ? maxAlignment : 0; }

/// Where the `local` arguments start in dynamic shared memory. The kernel's own `local` variables
/// are static if they can be, and otherwise come first. The entry adds this to the offsets in the
/// arguments' slots, and the driver to the size of dynamic shared memory that it asks for.
inline size_t localArgumentsStart(const KernelInfo &kernel) {
  if (kernel.localBytes <= maxStaticSharedBytes && !nullGap(kernel)) return 0;
  return nullGap(kernel) + (kernel.localBytes + maxAlignment - 1) / maxAlignment * maxAlignment;
}

/// The oldest architecture that the compiler takes, as 10 * major + minor.
inline constexpr unsigned oldestArchitecture = 75;

} // namespace weft::ptx
