#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

/// How the CPU driver calls the code that the compiler generates.
namespace weft::cpu {

/// One launch. Unused dimensions have an offset of 0 and sizes of 1.
///
/// A kernel that does not use groups (`KernelUses::groups`) may be given any `localSize` that its
/// `StepShape` allows.
struct LaunchRange {
  std::array<uint64_t, 3> globalOffset, globalSize, localSize;
  std::array<uint64_t, 3> groupCount; ///< globalSize / localSize, rounded up.
  uint64_t dimensions;
  uint64_t variables; ///< The address of the program's `VariableBlock`.
  void *printfBuffer; ///< See `printf_buffer.h`. Only read if the kernel uses printf.
};

/// Runs the work-groups numbered [firstGroup, endGroup), with dimension 0 counting fastest.
///
/// `arguments` is the block that `ArgumentInfo` describes. `localArguments` and `scratch` belong
/// to the calling thread and need no initial contents; the second directly follows the first. All
/// three are `maxAlignment` aligned.
/// The floating-point state must be the default: round to nearest, subnormals kept, no traps.
using RunGroups = void(const std::byte *arguments, const LaunchRange *range,
                       std::byte *localArguments, std::byte *scratch, uint64_t firstGroup,
                       uint64_t endGroup);
inline constexpr const char *runGroupsSymbol = "weft_run_groups";

/// The block of work-items that the code runs at once.
///
/// A group that the driver makes up need not be a multiple of `Variant::localSizeMultiple`, as long
/// as the global size is, and the group is a multiple of that or of `size`, whichever is smaller.
struct StepShape {
  std::array<uint32_t, 3> order; ///< The dimensions, from the one whose ids are visited fastest.
  std::array<uint32_t, 3> size;  ///< By dimension.
  /// Not zero if a group reads a longer run of memory at a time, the more work-items it has.
  uint32_t prefersLargeGroups = 0;
  uint32_t doubts = 0; ///< The `choices` that the compiler was unsure of.
};
inline constexpr const char *stepShapeSymbol = "weft_step_shape";

/// The size of `scratch`, which holds local variables and private memory, for groups of up to
/// `groupItems` work-items. A launch for which it exceeds `Variant::smallLimit` must be refused.
using ScratchBytes = uint64_t(uint64_t groupItems);
inline constexpr const char *scratchBytesSymbol = "weft_scratch_bytes";

} // namespace weft::cpu
