#pragma once

#include "vectoriser/widen/lane_addresses.h"

namespace weft {

/// The `constant` table that `load` reads, if it is short and the processor can permute it.
llvm::GlobalVariable *findShortTable(llvm::LoadInst &load, unsigned lanes);

/// Looks the lanes of a part up in such a table, which becomes a few constant vectors of words.
///
///     %c = load i8, ptr (@table + %i)  ->  %w = vpermd <the table's words>, %i >> 2
///                                          %c = trunc (%w >> 8 * (%i & 3))
///
/// An element must be proved to lie within one word. An inactive lane gets some element.
std::optional<Components> lookUpInTable(WideBuilder &builder, llvm::LoadInst &load,
                                        const LaneAddresses &addresses, unsigned part);

} // namespace weft
