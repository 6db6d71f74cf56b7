#include "bench/report.h"

#include "common/json.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace weft::tools {
namespace {

using Number = std::optional<double>;

Json toJson(Number number) { return number ? Json(*number) : Json(); }

Json toJson(const std::vector<Runtime> &runtimes) {
  Json list = Json::array();
  for (const Runtime &runtime : runtimes)
    list.push_back({{"name", runtime.name},
                    {"library", runtime.source.library.string()},
                    {"platform", runtime.platform},
                    {"version", runtime.version},
                    {"device", runtime.device}});
  return list;
}

Json toJson(const Result &result, const std::vector<Runtime> &runtimes) {
  Json object{{"name", result.name}};
  for (const auto &[key, times] : result.figures) {
    for (size_t i = 0; i < runtimes.size(); ++i)
      object[key]["times"][runtimes[i].name] = toJson(times.byRuntime[i]);
    object[key]["lead"] = toJson(times.lead());
  }
  object["failures"] = result.failures;
  object["differences"] = result.differences;
  return object;
}

std::vector<double> leadsOf(const std::vector<Result> &results, const char *key) {
  std::vector<double> leads;
  for (const Result &result : results)
    if (const Number lead = result.figures.at(key).lead()) leads.push_back(*lead);
  return leads;
}

Number geometricMean(const std::vector<double> &numbers) {
  double sum = 0;
  for (const double number : numbers) sum += std::log(number);
  return numbers.empty() ? Number() : std::exp(sum / double(numbers.size()));
}

void printProblems(const Result &result) {
  std::fflush(stdout);
  for (const auto &sentences : {result.failures, result.differences})
    for (const std::string &sentence : sentences)
      fmt::print(stderr, "{}: {}\n", result.name, sentence);
}

} // namespace

Number Times::lead() const {
  Number best;
  for (size_t i = 1; i < byRuntime.size(); ++i)
    if (byRuntime[i] && (!best || byRuntime[i] < best)) best = byRuntime[i];
  return best > 0 && byRuntime[0] > 0 ? *best / *byRuntime[0] : Number();
}

Report::Report(std::vector<Runtime> runtimes, bool json)
    : runtimes_(std::move(runtimes)), json_(json) {
  if (json) return;
  for (const Runtime &runtime : runtimes_)
    fmt::print("{}: {} on {}\n", runtime.name, runtime.version, runtime.device);
  fmt::print("\n");
}

void Report::showProgress(const std::string &activity) const {
  std::fflush(stdout);
  if (isatty(STDERR_FILENO)) fmt::print(stderr, "\33[K{:.78}\r", activity);
}

int Report::columnWidth(size_t runtime) const {
  return std::max(10, int(runtimes_[runtime].name.size()) + 1);
}

std::string Report::headings() const {
  std::string text;
  for (size_t i = 0; i < runtimes_.size(); ++i)
    text += fmt::format("{:>{}}", runtimes_[i].name, columnWidth(i));
  return runtimes_.size() > 1 ? text + "    lead" : text;
}

std::string Report::cells(const Times &times) const {
  const auto cell = [](Number number, int width, const char *unit) {
    return fmt::format(" {:>{}}", number ? fmt::format("{:.2f}{}", *number, unit) : "-", width - 1);
  };
  std::string text;
  for (size_t i = 0; i < runtimes_.size(); ++i)
    text += cell(times.byRuntime[i], columnWidth(i), "");
  return runtimes_.size() > 1 ? text + cell(times.lead(), 8, "x") : text;
}

void Report::beginCases(size_t longestName) {
  nameWidth_ = std::max<size_t>(longestName, 4);
  if (json_) return;
  const std::string names = headings();
  fmt::print("{0:{1}}{2:>{4}} |{3:>{4}}\n", "", nameWidth_, "run (ms)", "build (ms)", names.size());
  fmt::print("{0:{1}}{2} |{2}  result\n", "case", nameWidth_, names);
}

void Report::addCase(const Result &result) {
  showProgress("");
  results_.push_back(result);
  const char *verdict = result.isSound() ? "ok" : result.differences.empty() ? "FAILED" : "WRONG";
  if (json_)
    fmt::print(stderr, "{:{}}  {}\n", result.name, nameWidth_, verdict);
  else
    fmt::print("{:{}}{} |{}  {}\n", result.name, nameWidth_, cells(result.figures.at("run_ms")),
               cells(result.figures.at("build_ms")), verdict);
  printProblems(result);
}

void Report::endCases() const {
  const std::vector<double> runLeads = leadsOf(results_, "run_ms");
  const Number run = geometricMean(runLeads), build = geometricMean(leadsOf(results_, "build_ms"));
  const Number worst = run ? std::ranges::min(runLeads) : Number();
  size_t wrong = 0, failed = 0;
  Json cases = Json::array();
  for (const Result &result : results_) {
    wrong += !result.differences.empty();
    failed += !result.failures.empty();
    cases.push_back(toJson(result, runtimes_));
  }
  if (json_)
    return printJson({{"runtimes", toJson(runtimes_)},
                      {"cases", cases},
                      {"summary",
                       {{"run_lead", toJson(run)},
                        {"worst_run_lead", toJson(worst)},
                        {"build_lead", toJson(build)},
                        {"wrong", wrong},
                        {"failed", failed}}}});

  fmt::print("\n{} wrong and {} failed of {}, checked against {}.\n", wrong, failed,
             results_.size(), runtimes_.size() > 1 ? "each other" : "-cl-opt-disable");
  if (run && build)
    fmt::print("Lead of {} (geometric mean): {:.2f}x to run, {:.2f}x at worst; {:.2f}x to build.\n",
               runtimes_[0].name, *run, *worst, *build);
}

void Report::printFigures(const Result &result, const Labels &labels) const {
  showProgress("");
  if (json_) {
    printJson({{"runtimes", toJson(runtimes_)}, {result.name, toJson(result, runtimes_)}});
  } else {
    fmt::print("{:38}{}\n", "", headings());
    for (const auto &[key, label] : labels)
      if (result.figures.contains(key))
        fmt::print("{:38}{}\n", label, cells(result.figures.at(key)));
  }
  printProblems(result);
}

} // namespace weft::tools
