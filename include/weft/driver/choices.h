#pragma once

#include <cstdint>

/// Decisions about a kernel's code on a CPU that the compiler may be unsure of. The driver can ask
/// for code with some of them reversed, and time both. None changes a result. Each is one bit, and
/// the lowest is tried first.
namespace weft::choices {

/// No region is widened, unless it calls a sub-group function. Only the driver can doubt this one.
inline constexpr uint32_t anyWidening = 1;
/// The loops that may gain by moving outside the work-item loops move if they would not, and the
/// reverse.
inline constexpr uint32_t loopOrder = 2;
/// The same for widening the regions whose gain from vectors is in doubt.
inline constexpr uint32_t widening = 4;
/// Scattered elements are loaded one by one, and not by the processor's gather instruction.
inline constexpr uint32_t gathers = 8;
/// The long regions that work in 64 bits get half the lanes, so that a value takes one register.
inline constexpr uint32_t lanes = 16;

} // namespace weft::choices
