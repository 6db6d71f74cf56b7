#include "runtime/log.h"

#include "runtime/constant_names.h"
#include "runtime/context.h"
#include "weft/support/threads.h"

#include <cstdio>
#include <set>

namespace weft {
namespace {

/// The sentences that have been printed. Only so many are remembered.
class Printed {
public:
  bool isNew(std::string_view sentence) {
    const std::lock_guard lock(mutex_);
    if (sentences_.size() == 1000) sentences_.clear();
    return sentences_.emplace(sentence).second;
  }

private:
  std::mutex mutex_;
  std::set<std::string> sentences_;
};

cl_int report(std::string_view subject, Listener listener, cl_int code,
              const char *cause) noexcept {
  try {
    const std::string sentence = fmt::format("{}: {} ({})", subject, cause, nameOf(code));
    log(LogLevel::Error, sentence);
    if (listener.function) listener.function(sentence.c_str(), nullptr, 0, listener.data);
    return code;
  } catch (const std::exception &) {
    return code; // There is no memory even for the sentence.
  }
}

} // namespace

void log(LogLevel level, std::string_view sentence) {
  static const LogLevel wanted = settings::log.value().value_or(LogLevel::Off);
  if (level <= wanted && (level != LogLevel::Error || perProcess<Printed>().isNew(sentence)))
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
