#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace weft {

/// The text of the records in a printf buffer; see `printf_buffer.h`.
///
/// It follows OpenCL C, whatever the host's locale and rounding mode. A conversion that is
/// malformed, lacks an argument or has one of the wrong kind is printed as written. Decoding stops
/// at a damaged record.
std::string formatPrintfRecords(std::string_view records);

/// Prints that text a piece at a time, since wide fields can make gigabytes of a full buffer.
void printRecords(std::string_view records, std::FILE *file);

} // namespace weft
