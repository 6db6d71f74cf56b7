#pragma once

#include "pool.h"
#include "weft/driver/driver.h"

namespace weft::cpu {

/// Runs a launch that a `Kernel` has prepared, on this thread and the pool's.
void runLaunch(Pool &pool, const driver::PreparedLaunch &launch,
               std::span<const std::byte> arguments, driver::Address printfBuffer);

} // namespace weft::cpu
