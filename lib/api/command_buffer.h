#pragma once

#include <string_view>

namespace weft {

/// An entry point of cl_khr_command_buffer, or null. They have no symbols, as the Khronos headers
/// of Debian 12 declare an earlier version under the same names.
void *findCommandBufferFunction(std::string_view name);

} // namespace weft
