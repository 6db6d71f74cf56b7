#pragma once

#include "runtime/shared_arguments.h"

namespace weft {

/// For checked mode: fills in `launch.reachable`, and adds to `holds` the memory that it names. Its
/// first entry is the empty one of a null pointer, so that a driver can tell a checked launch by
/// it.
void listReachableMemory(const Kernel &kernel, const Kernel::Code &code, driver::Launch &launch,
                         PointedMemory &holds);

} // namespace weft
