// What every call goes through, and cuGetProcAddress.

#include "cuda_stand_in/api/driver.h"
#include "cuda_stand_in/api/ledger.h"

#include <algorithm>

#include <pthread.h>

namespace weft::standin {
namespace {

enum class Needs : std::uint8_t { Nothing, Driver, Context };

bool forked = false;

Result guarded(const char *name, Needs needs, const std::function<Result()> &body) {
  if (forked) return NotInitialised;
  if (const int injected = countCall(name)) return Result(injected);
  try {
    if (Scheduler::onStreamThread()) throw Failure(NotPermitted, "called from a host function");
    const std::lock_guard lock(driver.mutex);
    if (needs != Needs::Nothing && driver.cards.empty())
      throw Failure(NotInitialised, "cuInit has not succeeded");
    if (needs == Needs::Context && currentCard().scheduler.stickyError != Success)
      return currentCard().scheduler.stickyError;
    const bool wasInitialised = !driver.cards.empty();
    const Result result = body();
    if (!wasInitialised && !driver.cards.empty())
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
    return result;
  } catch (const Failure &failure) {
    if (failure.result != OutOfMemory) reportViolation(fmt::format("{}: {}", name, failure.what()));
    return failure.result;
  } catch (const std::bad_alloc &) {
    return OutOfMemory;
  }
}

/// Gives a C function with the parameters of the one that Guard calls.
template <class Guard, class... Args> void *entryPoint(Result (*)(Args...), Guard) {
  return reinterpret_cast<void *>(+[](Args... args) -> Result { return Guard()(args...); });
}

struct Entry {
  std::string_view name;
  int version;
  void *address;
};

const Entry entries[] = {
#define FUNCTION(name, version, needs, parameters)                                                 \
  {#name, version, entryPoint(api::name, [](auto... args) {                                        \
     return guarded(#name, Needs::needs, [&] { return api::name(args...); });                      \
   })},
#include "cuda_stand_in/api/functions.def"
#undef FUNCTION
};

Result findFunction(const char *symbol, void **function, int version, std::uint64_t flags,
                    int *status) {
  enum { Found, SymbolNotFound, VersionNotSufficient };
  require(symbol && function, "a pointer is null");
  require(flags <= 2, "unknown flags");
  if (version > driverVersion()) return InvalidValue;
  const Entry *entry = std::ranges::find(entries, symbol, &Entry::name);
  const int answer = entry == std::end(entries) ? SymbolNotFound
                     : version < entry->version ? VersionNotSufficient
                                                : Found;
  *function = answer == Found ? entry->address : nullptr;
  if (status) *status = answer;
  return Success;
}

} // namespace

Result api::cuGetErrorName(int error, const char **name) {
  switch (error) {
#define RESULT(ownName, value, cudaName)                                                           \
  case ownName: pointee(name) = #cudaName; return Success;
#include "cuda_stand_in/results.def"
#undef RESULT
  default: pointee(name) = nullptr; return InvalidValue;
  }
}

Result api::cuGetErrorString(int error, const char **text) {
  const Result result = cuGetErrorName(error, text);
  if (result == Success) *text = error ? "an error of the stand-in" : "no error";
  return result;
}

} // namespace weft::standin

int cuGetProcAddress_v2(const char *symbol, void **function, int version, std::uint64_t flags,
                        int *status) {
  using namespace weft::standin;
  return guarded("cuGetProcAddress", Needs::Nothing,
                 [&] { return findFunction(symbol, function, version, flags, status); });
}
