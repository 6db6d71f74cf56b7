#pragma once

#include "pool.h"
#include "weft/driver/driver.h"

/// Copies and fills, on several threads if they are large.
namespace weft::cpu {

void runCopy(Pool &pool, const driver::Copy &copy);
void runFill(Pool &pool, driver::Address start, size_t bytes, std::span<const std::byte> pattern);

} // namespace weft::cpu
