#pragma once

#include "weft/support/settings.h"

#include <CL/cl.h>

#include <string_view>

namespace weft {

class Context;

/// The application's callback for a context's errors, if it has given one.
struct Listener {
  void(CL_CALLBACK *function)(const char *, const void *, size_t, void *) = nullptr;
  void *data = nullptr;
};

using settings::LogLevel;

/// Prints a line on standard error, if WEFT_LOG asks for its level. An error is printed once.
void log(LogLevel level, std::string_view sentence);

/// Tells the log and the context, if there is one, why `subject` has thrown the exception that is
/// being handled. Returns the exception's OpenCL code.
cl_int reportException(std::string_view subject, const Context *context) noexcept;
cl_int reportException(std::string_view subject, Listener listener) noexcept;

} // namespace weft
