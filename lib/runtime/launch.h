#pragma once

#include "runtime/command.h"
#include "runtime/kernel.h"

namespace weft {

/// A command that runs `kernel` with the arguments that it has now, or null if the range is empty.
/// `launch` has its range filled in and checked. Throws if the arguments are unfit for a launch.
std::unique_ptr<Command> launchCommand(const Kernel &kernel,
                                       std::shared_ptr<const Kernel::Code> code,
                                       driver::Launch launch);

} // namespace weft
