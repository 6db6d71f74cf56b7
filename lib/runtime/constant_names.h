#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// OpenCL's constants by name, for messages. One that the headers lack is shown as a number.
namespace weft {

/// An error code, or an enumerant such as a query, a property or a channel order.
std::string nameOf(int64_t constant);

/// The bits of a field whose names start with `prefix`, as in `CL_MAP_READ | CL_MAP_WRITE`.
std::string namesOf(std::string_view prefix, uint64_t bits);

} // namespace weft
