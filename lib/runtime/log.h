#pragma once

#include <CL/cl.h>

#include <optional>
#include <string>
#include <string_view>

namespace weft {

class Context;

/// The application's callback for a context's errors, if it has given one.
struct Listener {
  void(CL_CALLBACK *function)(const char *, const void *, size_t, void *) = nullptr;
  void *data = nullptr;
};

enum class LogLevel { Off, Error, Info };

/// The level that a value of WEFT_LOG names, if any.
std::optional<LogLevel> parseLogLevel(std::string_view text);

/// Prints a line on standard error, if WEFT_LOG asks for its level.
void log(LogLevel level, std::string_view sentence);

/// Tells the log and the context, if there is one, why `subject` has thrown the exception that is
/// being handled. Returns the exception's OpenCL code.
cl_int reportException(std::string_view subject, const Context *context) noexcept;
cl_int reportException(std::string_view subject, Listener listener) noexcept;

std::string lowerCase(std::string_view text);

} // namespace weft
