#pragma once

#include "runtime/kernel.h"

namespace weft {

/// For checked mode: fills in `launch.reachable`, and adds to `holds` the blocks that it names. Its
/// first entry is the empty one of a null pointer, so that a driver can tell a checked launch by
/// it.
void listReachableMemory(const Kernel &kernel, const Kernel::Code &code, driver::Launch &launch,
                         std::vector<SharedHold> &holds);

} // namespace weft
