#include "bench/bench.h"

#include "bench/case.h"
#include "bench/chart.h"
#include "bench/host_patterns.h"
#include "bench/report.h"

#include <regex.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <set>

namespace weft::tools {
namespace {

namespace fs = std::filesystem;
using Figures = std::map<std::string, std::string>;

std::vector<Case> readCases(const BenchOptions &options) {
  const fs::path path = options.cases.empty() ? installed(WEFT_CASES_DIR) : fs::path(options.cases);
  std::set<fs::path> files{path};
  if (fs::is_directory(path)) {
    files.clear();
    for (const fs::path &file : fs::directory_iterator(path))
      if (file.extension() == ".cl" && !file.filename().string().starts_with('.'))
        files.insert(file);
  }
  regex_t pattern;
  if (regcomp(&pattern, options.only.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw BadInput("'{}' is not a regular expression", options.only);
  const std::unique_ptr<regex_t, void (*)(regex_t *)> release(&pattern, regfree);

  std::vector<Case> cases;
  for (const fs::path &file : files)
    if (regexec(&pattern, file.stem().c_str(), 0, nullptr, 0) == 0)
      cases.emplace_back(file, options.size);
  if (cases.empty())
    throw BadInput("{} has no .cl file{}", path.string(),
                   options.only.empty() ? "" : fmt::format(" that matches '{}'", options.only));
  return cases;
}

std::optional<double> median(std::vector<double> samples) {
  if (samples.empty()) return std::nullopt;
  std::ranges::sort(samples);
  return (samples[samples.size() / 2] + samples[(samples.size() - 1) / 2]) / 2;
}

class Benchmark {
public:
  explicit Benchmark(const BenchOptions &options)
      : runner_(options.timeout), runtimes_(findRuntimes(runner_, options.runtimes, options.all)),
        report_(runtimes_, options.json), rounds_(options.rounds  ? options.rounds
                                                  : options.quick ? 1
                                                                  : 3),
        milliseconds_(options.quick ? "30" : "150"), size_(options.size), chart_(options.chart) {
    if (chart_.empty()) return;
    if (runtimes_.size() < 2) throw BadInput("--chart shows leads, so it needs a second runtime");
    writeFile(chart_, ""); // Better to fail now than after the measurements.
  }

  bool runCases(const std::vector<Case> &cases) {
    size_t longestName = 0, done = 0;
    for (const Case &work : cases)
      longestName = std::max(longestName, work.path.stem().string().size());
    report_.beginCases(longestName);
    bool sound = true;
    for (const Case &work : cases) {
      Result result{work.path.stem(), {{"run_ms", {}}, {"build_ms", {}}}};
      const std::string activity = fmt::format("[{}/{}] {}", ++done, cases.size(), result.name);
      sample(result, activity, [&](size_t runtime) {
        return runner_.run(runtimes_[runtime].source,
                           {"time", work.path, size_, outputOf(runtime), milliseconds_});
      });
      report_.showProgress(activity + ", checking");
      checkOutputs(work, result);
      report_.addCase(result);
      sound &= result.isSound();
    }
    report_.endCases();
    if (!chart_.empty()) writeFile(chart_, drawChart(report_.results(), runtimes_));
    return sound;
  }

  bool runLaunches() {
    Result result{"launch"};
    sample(result, result.name, [&](size_t runtime) {
      const Source &source = runtimes_[runtime].source;
      Figures figures = runner_.run(source, {"launch", milliseconds_});
      figures["cached_first_result_ms"] = runner_.run(source, {"launch", "0"})["first_result_ms"];
      return figures;
    });
    report_.printFigures(result, {
                                     {"first_result_ms", "First result, empty cache (ms)"},
                                     {"cached_first_result_ms", "First result, filled cache (ms)"},
                                     {"round_trip_us", "Launch and finish, one group (us)"},
                                     {"round_trip_16k_us", "Launch and finish, 16,384 items (us)"},
                                     {"batched_launch_us", "One launch in a batch (us)"},
                                     {"read_word_us", "Blocking read of a word (us)"},
                                 });
    return result.isSound();
  }

  bool runHostPatterns() {
    Result result{"host"};
    sample(result, result.name, [&](size_t runtime) {
      return runner_.run(runtimes_[runtime].source, {"host", size_, milliseconds_});
    });
    Report::Labels labels;
    for (const HostPattern &pattern : hostPatterns(largestTransfer(size_)))
      labels.emplace_back(pattern.key + "_us", pattern.label + " (us)");
    report_.printFigures(result, labels);
    return result.isSound();
  }

private:
  fs::path outputOf(size_t runtime) const { return runner_.file(fmt::format("output{}", runtime)); }

  /// Runtimes take turns, so that a change in the machine's load falls on all of them.
  void sample(Result &result, const std::string &activity,
              const std::function<Figures(size_t runtime)> &measure) const {
    std::vector<std::map<std::string, std::vector<double>>> samples(runtimes_.size());
    for (unsigned round = 1; round <= rounds_; ++round) {
      for (size_t i = 0; i < runtimes_.size(); ++i) {
        if (round > 1 && samples[i].empty()) continue;
        report_.showProgress(
            fmt::format("{} on {}, round {} of {}", activity, runtimes_[i].name, round, rounds_));
        runner_.emptyCache();
        try {
          for (const auto &[key, value] : measure(i)) {
            samples[i][key].push_back(std::stod(value));
            result.figures.try_emplace(key);
          }
        } catch (const Failure &error) {
          samples[i].clear();
          result.failures.push_back(fmt::format("on {}, {}", runtimes_[i].name, error.what()));
        }
      }
    }
    for (auto &[key, times] : result.figures)
      for (auto &taken : samples) times.byRuntime.push_back(median(taken[key]));
  }

  void checkOutputs(const Case &work, Result &result) const {
    const auto &times = result.figures["run_ms"].byRuntime;
    if (!times[0]) return;
    const std::string subject = readFile(outputOf(0));
    const auto compareWith = [&](size_t output, const std::string &name) {
      if (const auto difference = work.difference(subject, readFile(outputOf(output))))
        result.differences.push_back(
            fmt::format("{} against {}: {}", runtimes_[0].name, name, *difference));
    };
    for (size_t i = 1; i < runtimes_.size(); ++i)
      if (times[i]) compareWith(i, runtimes_[i].name);
    if (runtimes_.size() > 1) return;
    try {
      runner_.run(runtimes_[0].source, {"reference", work.path, size_, outputOf(1)});
      compareWith(1, "-cl-opt-disable");
    } catch (const Failure &error) {
      result.failures.push_back(fmt::format("with -cl-opt-disable, {}", error.what()));
    }
  }

  Runner runner_;
  std::vector<Runtime> runtimes_;
  Report report_;
  unsigned rounds_;
  std::string milliseconds_; ///< For how long a measurement repeats what it times.
  std::string size_, chart_;
};

} // namespace

ExitStatus bench(const BenchOptions &options) {
  if (options.launch) return Benchmark(options).runLaunches() ? Success : Failed;
  if (options.host) return Benchmark(options).runHostPatterns() ? Success : Failed;
  const std::vector<Case> cases = readCases(options);
  return Benchmark(options).runCases(cases) ? Success : Failed;
}

} // namespace weft::tools
