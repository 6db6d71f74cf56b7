#pragma once

#include "runtime/kernel.h"

namespace weft {

/// What a launch reaches through pointers, and holds until it ends.
struct PointedMemory {
  std::vector<SharedHold> blocks;
  /// Those with device addresses, which must move to the device as buffer arguments do.
  std::vector<Ref<Buffer>> buffers;
  std::vector<Ref<Buffer>>
      unlisted; ///< Others that checked mode knows of. They stay where they are.
};

/// Checks the pointers among a kernel's arguments, and finds where they and the kernel's listed
/// device addresses lead.
///
/// It also takes back what `launch` says of the arguments' sizes and overlap, where such a pointer,
/// or one that the kernel finds in memory, may make that untrue. Any buffers must be alive.
PointedMemory bindSharedArguments(const Kernel &kernel, const Kernel::Code &code,
                                  driver::Launch &launch);

} // namespace weft
