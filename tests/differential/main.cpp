// Compares random kernels, built with and without optimisation, with an interpreter.
// OpenCL runs only in child processes, so a crash or a hang is reported like a wrong result.

#include "device.h"
#include "reducer.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace differential {
namespace {

using Clock = std::chrono::steady_clock;

struct Options {
  uint64_t first = 1, count = 100;
  unsigned seconds = 0, jobs = 1, maxFailures = 1, reduceSeconds = 60, timeout = 60;
  std::string platform = "Weft", output = ".";
  bool print = false;
};

struct Build {
  const char *name, *options;
};
constexpr std::array<Build, 2> builds{{{"scalar", "-w -cl-opt-disable"}, {"default", "-w"}}};

/// A value that child processes share with their parent.
template <class T> T &shared() {
  void *memory =
      mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return *new (memory) T{};
}

/// What a child is doing, and what it found.
struct Report {
  uint64_t seed = 0;
  size_t build = 0;
  std::array<char, 4000> message{};

  /// Ends the process with `failed` unless the build agrees with the reference.
  void check(const Device &device, const Test &test, size_t index, unsigned timeout) {
    build = index;
    alarm(timeout);
    if (const auto failure = device.check(test, builds[index].options)) {
      message = {};
      failure->copy(message.data(), message.size() - 1);
      _exit(failed);
    }
    alarm(0);
  }

  /// The failure that a wait status stands for. Its kind is the part before the colon.
  std::string failure(int status) const {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) return "does not end: timed out";
    if (WIFSIGNALED(status)) return fmt::format("crashes: {}", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == failed) return message.data();
    return WEXITSTATUS(status) ? fmt::format("exits: status {}", WEXITSTATUS(status)) : "";
  }

  static constexpr int failed = 10, noDevice = 11;
};

pid_t spawn(const Options &options, const std::function<void(const Device &)> &work) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot start a process");
  if (child > 0) return child;
  try {
    const Device device(options.platform);
    work(device);
    _exit(0);
  } catch (const std::exception &error) {
    fmt::print(stderr, "{}\n", error.what());
    _exit(Report::noDevice);
  }
}

std::string checkAlone(const Options &options, const Test &test, size_t build, bool quietly) {
  static Report &report = shared<Report>();
  int status = 0;
  const pid_t child = spawn(options, [&](const Device &device) {
    if (quietly) close(STDERR_FILENO);
    report.check(device, test, build, quietly ? std::min(options.timeout, 5U) : options.timeout);
  });
  waitpid(child, &status, 0);
  return report.failure(status);
}

void save(const Options &options, const std::string &name, const Test &test, size_t build,
          const std::string &failure) {
  std::filesystem::create_directories(options.output);
  const std::filesystem::path path = std::filesystem::path(options.output) / name;
  std::ofstream file(path);
  file << "// The " << builds[build].name << " build " << failure.substr(0, failure.find('\n'))
       << "\n"
       << print(test.program);
  fmt::print("  {} {}\n", file.flush() ? "saved" : "could not save", path.string());
}

void investigate(const Options &options, uint64_t seed, size_t build, const std::string &failure) {
  fmt::print("seed {}: the {} build {}\n", seed, builds[build].name, failure);
  const Test test = generate(seed);
  save(options, fmt::format("seed_{}.cl", seed), test, build, failure);
  if (options.reduceSeconds == 0) return;
  const auto kind = [](const std::string &text) { return text.substr(0, text.find(':')); };
  std::string latest = failure;
  const auto failsAlike = [&](const Test &candidate) {
    const std::string found = checkAlone(options, candidate, build, true);
    if (kind(found) != kind(failure)) return false;
    latest = found;
    return true;
  };
  if (!failsAlike(test)) return fmt::print("  it does not fail again in a process of its own\n");
  const Test reduced = reduce(test, failsAlike, std::chrono::seconds(options.reduceSeconds));
  save(options, fmt::format("seed_{}_reduced.cl", seed), reduced, build, latest);
}

int run(const Options &options) {
  struct Progress {
    std::atomic<uint64_t> started, passed;
    std::atomic<bool> stop;
  };
  Progress &progress = shared<Progress>();
  const auto start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };

  std::map<pid_t, Report *> workers;
  const auto startWorker = [&](Report &report) {
    const pid_t child = spawn(options, [&](const Device &device) {
      while (!progress.stop && (options.seconds == 0 || elapsed() < options.seconds)) {
        const uint64_t index = progress.started++;
        if (index >= options.count) return;
        report.seed = options.first + index;
        const Test test = generate(report.seed);
        for (size_t build = 0; build < builds.size(); ++build)
          report.check(device, test, build, options.timeout);
        if (const uint64_t passed = ++progress.passed; passed % 500 == 0)
          fmt::print(stderr, "{} kernels agree after {:.0f} s\n", passed, elapsed());
      }
    });
    workers[child] = &report;
  };
  for (unsigned job = 0; job < options.jobs; ++job) startWorker(shared<Report>());

  unsigned failures = 0;
  bool hasDevice = true;
  while (!workers.empty()) {
    int status = 0;
    Report &report = *workers.extract(wait(&status)).mapped();
    if (WIFEXITED(status) && WEXITSTATUS(status) == Report::noDevice) hasDevice = false;
    if (status == 0 || !hasDevice) continue;
    if (++failures >= options.maxFailures) progress.stop = true;
    investigate(options, report.seed, report.build, report.failure(status));
    if (!progress.stop) startWorker(report);
  }
  if (!hasDevice) return 2;
  fmt::print("{} kernels agree and {} fail, from seed {}, in {:.0f} s on {}\n",
             progress.passed.load(), failures, options.first, elapsed(), options.platform);
  return failures ? 1 : 0;
}

} // namespace
} // namespace differential

int main(int argc, char **argv) try {
  using namespace differential;
  Options options;
  CLI::App app(
      "Compares random kernels, built with and without optimisation, with an interpreter.");
  app.footer("Example: weft-differential --count 10000 --jobs 2");
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", options.first, "The first seed");
  const CLI::Option *count = app.add_option("--count", options.count, "How many kernels to try");
  app.add_option("--seconds", options.seconds, "Run for this long instead");
  app.add_option("--jobs", options.jobs, "Processes to run at once")->check(CLI::Range(1, 1024));
  app.add_flag("--print", options.print, "Print the first seed's kernel and launches, and stop");
  app.add_option("--max-failures", options.maxFailures, "Stop after this many failures");
  app.add_option("--reduce-seconds", options.reduceSeconds, "Time to spend shrinking each failure");
  app.add_option("--timeout", options.timeout, "Seconds after which a kernel counts as hung");
  app.add_option("--output", options.output, "The folder for failing kernels");
  app.add_option("--platform", options.platform,
                 "Part of the platform's name. Set OCL_ICD_VENDORS for any but this build of Weft");
  CLI11_PARSE(app, argc, argv);
  if (options.seconds && !*count) options.count = UINT64_MAX;

  if (options.print) {
    fmt::print("{}", print(generate(options.first).program));
    return 0;
  }
  if (options.platform == "Weft") setenv("OCL_ICD_VENDORS", WEFT_LIBRARY, 0);
  setenv("WEFT_CACHE_DIR", "/dev/null", 1); // no folder can be made here, so nothing is cached
  const rlimit noCoreFiles{0, 0};
  setrlimit(RLIMIT_CORE, &noCoreFiles);
  return run(options);
} catch (const std::exception &error) {
  std::fprintf(stderr, "weft-differential: %s\n", error.what());
  return 2;
}
