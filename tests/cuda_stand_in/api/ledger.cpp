#include "cuda_stand_in/api/ledger.h"

#include "cuda_stand_in/control.h"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

namespace weft::standin {
namespace {

struct Tally {
  std::uint64_t count = 0;
  std::map<std::uint64_t, int> failures; ///< By the count at which each happens.

  int advance() {
    const auto failure = failures.extract(++count);
    return failure ? failure.mapped() : 0;
  }
};

struct Ledger {
  std::mutex mutex;
  std::map<std::string, Tally, std::less<>> functions;
  Tally launches;
  std::vector<std::string> violations;
};

// Never destroyed: other threads may call the API while the process exits.
Ledger &ledger = *new Ledger;

} // namespace

int countCall(std::string_view function) {
  const std::lock_guard lock(ledger.mutex);
  return ledger.functions[std::string(function)].advance();
}

int countLaunch() {
  const std::lock_guard lock(ledger.mutex);
  return ledger.launches.advance();
}

void reportViolation(const std::string &sentence) {
  const std::lock_guard lock(ledger.mutex);
  fmt::print(stderr, "CUDA stand-in: {}\n", sentence);
  const char *strict = std::getenv("CUDA_STAND_IN_STRICT");
  if (strict && std::string_view(strict) == "1") std::abort();
  ledger.violations.push_back(sentence);
}

void failCall(const std::string &function, unsigned nth, int error) {
  const std::lock_guard lock(ledger.mutex);
  Tally &tally = ledger.functions[function];
  tally.failures[tally.count + nth] = error;
}

void failKernel(unsigned nth, int error) {
  const std::lock_guard lock(ledger.mutex);
  ledger.launches.failures[ledger.launches.count + nth] = error;
}

void cancelFailures() {
  const std::lock_guard lock(ledger.mutex);
  for (auto &[name, tally] : ledger.functions) tally.failures.clear();
  ledger.launches.failures.clear();
}

std::uint64_t calls(const std::string &function) {
  const std::lock_guard lock(ledger.mutex);
  return ledger.functions[function].count;
}

std::vector<std::string> takeViolations() {
  const std::lock_guard lock(ledger.mutex);
  return std::exchange(ledger.violations, {});
}

} // namespace weft::standin
