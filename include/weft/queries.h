#pragma once

#include <CL/cl.h>

/// Weft's own info queries. Other platforms answer them with CL_INVALID_VALUE.
namespace weft {

/// For clGetPlatformInfo, a string with one sentence per line: why a driver offers no device, and
/// what is wrong with a setting. Empty if there is nothing to say.
inline constexpr cl_platform_info platformNotesQuery = 0x57460001;

/// For clGetDeviceInfo, a string: the name that selects the device in WEFT_DEVICES, such as
/// `cpu:0`.
inline constexpr cl_device_info deviceSelectorQuery = 0x57460002;

} // namespace weft
