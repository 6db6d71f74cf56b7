#pragma once

#include "card.h"
#include "weft/driver/driver.h"

namespace weft::cuda {

/// The ranges of host memory that Weft has pinned. Every card can copy from them.
void addPinned(driver::Address start, size_t bytes);
void removePinned(driver::Address start) noexcept;
bool isPinned(driver::Address start, size_t bytes);

/// Zeroed pages, of which only those that are used take memory.
///
/// Pinning costs more than one staged copy. So a large range is pinned when its buffer is mapped
/// for the second time, if the system allows it.
std::unique_ptr<driver::Memory> allocateHostCopy(Card &card, size_t bytes);

} // namespace weft::cuda
