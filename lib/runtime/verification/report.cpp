#include "runtime/verification/report.h"

#include "runtime/log.h"
#include "weft/support/diagnostics.h"
#include "weft/support/threads.h"

#include <set>

namespace weft::verification {
namespace {

struct Record {
  bool isNew(const std::string &sentence) {
    const std::lock_guard lock(mutex);
    return said.insert(sentence).second;
  }

  std::atomic<uint64_t> verified{0}, skipped{0}, differing{0};
  std::mutex mutex;
  std::set<std::string> said;
};

void logTotals() {
  const Record &record = perProcess<Record>();
  log(LogLevel::Info,
      fmt::format("launches: {} verified, {} skipped, {} differing", record.verified.load(),
                  record.skipped.load(), record.differing.load()));
}

} // namespace

bool isOn() {
  static const bool wanted = [] {
    if (settings::verify.isOn()) std::atexit(logTotals);
    return settings::verify.isOn();
  }();
  return wanted;
}

void reportAgreement() { ++perProcess<Record>().verified; }

void reportNothingToCompare(std::string_view kernel, std::string_view reason) {
  Record &record = perProcess<Record>();
  ++record.skipped;
  if (const std::string sentence =
          fmt::format("kernel '{}' has no result to compare: {}", kernel, reason);
      record.isNew(sentence))
    log(LogLevel::Info, sentence);
}

void reportSkipped(std::string_view kernel, std::string_view reason) {
  Record &record = perProcess<Record>();
  ++record.skipped;
  if (const std::string sentence =
          fmt::format("weft: note: kernel '{}' runs unverified: {}", kernel, reason);
      record.isNew(sentence))
    printDiagnostics(stderr, sentence);
}

void reportDifference(std::string_view diagnostics) {
  ++perProcess<Record>().differing;
  printDiagnostics(stderr, diagnostics);
}

} // namespace weft::verification
