#include "campaign.h"

#include "weft/support/bisection.h"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace differential {
namespace {

using Clock = std::chrono::steady_clock;

/// The exit statuses of a child.
constexpr int failed = 10, noDevice = 11;

/// A value that child processes share with their parent.
template <class T> T &shared() {
  void *memory =
      mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return *new (memory) T{};
}

/// The failure that a wait status stands for.
std::string failureOf(int status, const Witness &witness) {
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) return "does not end: timed out";
  if (WIFSIGNALED(status)) return fmt::format("crashes: {}", strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == noDevice) throw std::runtime_error(witness.message.data());
  if (WEXITSTATUS(status) == failed) return witness.message.data();
  return WEXITSTATUS(status) ? fmt::format("exits: status {}", WEXITSTATUS(status)) : "";
}

[[noreturn]] void leave(Witness &witness, int status, const std::string &message) {
  witness.message = {};
  message.copy(witness.message.data(), witness.message.size() - 1);
  _exit(status);
}

std::vector<std::string> optionalPasses(bool isCpu) {
  setenv("WEFT_COMMAND", WEFT_COMMAND, 0);
  const std::string command =
      fmt::format("\"$WEFT_COMMAND\" compile --list-passes --device {}", isCpu ? "cpu" : "cuda");
  // NOLINTNEXTLINE(bugprone-command-processor): the command holds only the tester's own words
  const std::unique_ptr<FILE, int (*)(FILE *)> list(popen(command.c_str(), "r"), pclose);
  std::vector<std::string> names;
  for (std::array<char, 256> line{}; list && std::fgets(line.data(), line.size(), list.get());)
    if (std::string name, kind;
        std::istringstream(line.data()) >> name >> kind && kind == "optional")
      names.push_back(name);
  if (names.empty()) throw std::runtime_error("cannot get the passes from " WEFT_COMMAND);
  return names;
}

} // namespace

void Witness::check(const Build &next, const std::function<std::optional<std::string>()> &attempt) {
  build = next;
  alarm(timeout);
  if (const auto failure = attempt()) leave(*this, failed, *failure);
  alarm(0);
}

Campaign::Campaign(CLI::App &command) {
  command.option_defaults()->always_capture_default();
  command.add_option("--seed", first_, "The first seed");
  countOption_ = command.add_option("--count", count_, "How many kernels to try");
  command.add_option("--seconds", seconds_, "Run for this long instead");
  command.add_option("--jobs", jobs_, "Processes to run at once")->check(CLI::Range(1, 1024));
  command.add_option("--max-failures", maxFailures_, "Stop after this many failures");
  command.add_option("--timeout", timeout_, "Seconds after which a kernel counts as hung");
  command.add_option("--output", output_, "The folder for failing kernels");
  command.add_option(
      "--platform", platform_,
      "Part of the platform's name. Set OCL_ICD_VENDORS for any but this build of Weft");
}

pid_t Campaign::spawn(Witness &witness, const std::function<void(const Device &)> &work) const {
  std::fflush(stdout);
  witness.timeout = timeout_;
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot start a process");
  if (child > 0) return child;
  if (testsWeft()) setenv("OCL_ICD_VENDORS", WEFT_LIBRARY, 0);
  setenv("WEFT_CACHE", "0", 1);
  setenv("WEFT_VERIFY_IR", "on", 0);
  setenv("WEFT_QUICK_CODE", "mixed", 0);
  setenv("WEFT_TUNING", "forced", 0);
  setenv("WEFT_CPU_THREADS", "2", 0); // A seed then gets the same code on any machine.
  const rlimit noCoreFiles{0, 0};
  setrlimit(RLIMIT_CORE, &noCoreFiles);
  try {
    work(Device(platform_));
    _exit(0);
  } catch (const std::exception &error) {
    leave(witness, noDevice, error.what());
  }
}

std::string Campaign::isolate(const std::function<void(const Device &, Witness &)> &work) const {
  static Witness &witness = shared<Witness>();
  int status = 0;
  waitpid(spawn(witness, [&](const Device &device) { work(device, witness); }), &status, 0);
  return failureOf(status, witness);
}

void Campaign::blamePass(bool isCpu,
                         const std::function<void(const Device &, Witness &)> &work) const {
  if (!testsWeft()) return;
  const auto pass =
      weft::bisectPasses(optionalPasses(isCpu), [&](const std::vector<std::string> &disabled) {
        return !isolate([&](const Device &device, Witness &witness) {
                  // The compiler reads it at the first build.
                  setenv("WEFT_DISABLE_PASSES", fmt::to_string(fmt::join(disabled, ",")).c_str(),
                         1);
                  close(STDERR_FILENO);
                  witness.timeout = std::min(witness.timeout, 10U);
                  work(device, witness);
                }).empty();
      });
  if (pass)
    fmt::print("  the failure appears with the pass '{}'\n", *pass);
  else
    fmt::print("  it also fails with every optional pass disabled\n");
}

void Campaign::save(const std::string &name, const Build &build, const std::string &failure,
                    const std::string &source) const {
  std::filesystem::create_directories(output_);
  const std::filesystem::path path = std::filesystem::path(output_) / name;
  std::ofstream file(path);
  file << "// The " << build.name << " build " << failure.substr(0, failure.find('\n')) << "\n"
       << source;
  fmt::print("  {} {}\n", file.flush() ? "saved" : "could not save", path.string());
}

int Campaign::run(std::string_view subjects, const Trial &trial, const Inquiry &inquiry) const {
  struct Progress {
    std::atomic<uint64_t> nextSeed, passed;
    std::atomic<bool> stop;
  };
  Progress &progress = shared<Progress>();
  progress.nextSeed = first_;
  const uint64_t count = seconds_ && !*countOption_ ? UINT64_MAX : count_;
  const auto start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };

  // Each worker has a share of the count, and goes on until it has reached that.
  struct Worker {
    Witness witness;
    uint64_t left;
  };
  std::map<pid_t, Worker *> workers;
  const auto startWorker = [&](Worker &worker) {
    workers[spawn(worker.witness, [&](const Device &device) {
      while (worker.left && !progress.stop && (seconds_ == 0 || elapsed() < seconds_)) {
        worker.witness.seed = progress.nextSeed++;
        if (!trial(device, worker.witness)) continue;
        --worker.left;
        if (const uint64_t passed = ++progress.passed; passed % 500 == 0)
          fmt::print(stderr, "{} {} agree after {:.0f} s\n", passed, subjects, elapsed());
      }
    })] = &worker;
  };
  for (unsigned job = 0; job < jobs_; ++job) {
    Worker &worker = shared<Worker>();
    worker.left = count / jobs_ + (job < count % jobs_);
    startWorker(worker);
  }

  unsigned failures = 0;
  while (!workers.empty()) {
    int status = 0;
    Worker &worker = *workers.extract(wait(&status)).mapped();
    if (status == 0) continue;
    const Witness &witness = worker.witness;
    const bool isLast = failures + 1 >= maxFailures_;
    if (inquiry(witness.seed, witness.build, failureOf(status, witness))) {
      ++failures;
      --worker.left;
      if (isLast) progress.stop = true;
    }
    if (!progress.stop) startWorker(worker);
  }
  fmt::print("{} {} agree and {} fail, of {} seeds from {}, in {:.0f} s on {}\n",
             progress.passed.load(), subjects, failures, progress.nextSeed - first_, first_,
             elapsed(), platform_);
  return failures ? 1 : 0;
}

} // namespace differential
