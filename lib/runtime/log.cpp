#include "runtime/log.h"

#include "runtime/context.h"
#include "weft/settings.h"

#include <cstdio>

namespace weft {
namespace {

std::string errorName(cl_int code) {
  switch (code) {
#define WEFT_ERROR(name)                                                                           \
  case name: return #name;
#include "runtime/error_codes.def"
#undef WEFT_ERROR
  default: return fmt::format("error {}", code);
  }
}

cl_int report(std::string_view subject, Listener listener, cl_int code,
              const char *cause) noexcept {
  try {
    const std::string sentence = fmt::format("{}: {} ({})", subject, cause, errorName(code));
    log(LogLevel::Error, sentence);
    if (listener.function) listener.function(sentence.c_str(), nullptr, 0, listener.data);
    return code;
  } catch (const std::exception &) {
    return code; // There is no memory even for the sentence.
  }
}

} // namespace

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char &letter : lower)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return lower;
}

std::optional<LogLevel> parseLogLevel(std::string_view text) {
  const std::string name = lowerCase(text);
  if (name.empty() || name == "off" || name == "0") return LogLevel::Off;
  if (name == "error" || name == "1") return LogLevel::Error;
  if (name == "info" || name == "2") return LogLevel::Info;
  return std::nullopt;
}

void log(LogLevel level, std::string_view sentence) {
  // Whoever misspells the level still wants a log, and the platform notes the mistake in it.
  static const LogLevel wanted = parseLogLevel(settings::log.value()).value_or(LogLevel::Error);
  if (level <= wanted)
    std::fprintf(stderr, "weft: %.*s\n", static_cast<int>(sentence.size()), sentence.data());
}

cl_int reportException(std::string_view subject, const Context *context) noexcept {
  return reportException(subject, context ? context->listener() : Listener{});
}

cl_int reportException(std::string_view subject, Listener listener) noexcept {
  try {
    throw;
  } catch (const Error &error) {
    return report(subject, listener, error.code(), error.what());
  } catch (const std::bad_alloc &) {
    return report(subject, listener, CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
  } catch (const std::exception &error) {
    return report(subject, listener, CL_OUT_OF_RESOURCES, error.what());
  }
}

} // namespace weft
