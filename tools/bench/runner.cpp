#include "bench/runner.h"

#include "common/system.h"
#include "weft/support/settings.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace weft::tools {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void onInterrupt(int) { interrupted = 1; }

/// Runs a program to its end, with its output in `log`, and returns its wait status.
int execute(std::vector<std::string> words, const std::filesystem::path &log, unsigned timeout) {
  std::vector<char *> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string &word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const pid_t child = fork();
  if (child < 0) throw Failure("cannot start a process: {}", std::strerror(errno));
  if (child == 0) {
    const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    alarm(timeout);
    execv(arguments[0], arguments.data());
    std::perror(arguments[0]);
    _exit(Failed);
  }
  int status = 0;
  do {
    if (interrupted) kill(child, SIGKILL);
  } while (waitpid(child, &status, 0) < 0 && errno == EINTR);
  if (interrupted) throw Stop<Interrupted>("interrupted");
  return status;
}

} // namespace

Runner::Runner(unsigned timeoutSeconds) : timeout_(timeoutSeconds) {
  std::string name =
      std::filesystem::absolute(std::filesystem::temp_directory_path()) / "weft-XXXXXX";
  if (!mkdtemp(name.data())) throw Failure("cannot make {}: {}", name, std::strerror(errno));
  folder_ = name;
  for (const char *variable :
       {"XDG_CACHE_HOME", settings::cacheDir.name, "POCL_CACHE_DIR", "CUDA_CACHE_PATH"})
    setenv(variable, file("cache").c_str(), 1);
  emptyCache();

  // An interruption unwinds the stack, so that the folder is removed.
  struct sigaction action{};
  action.sa_handler = onInterrupt;
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) sigaction(signal, &action, nullptr);
}

Runner::~Runner() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Runner::emptyCache() const {
  std::filesystem::remove_all(file("cache"));
  std::filesystem::create_directory(file("cache"));
}

std::map<std::string, std::string> Runner::run(const Source &source,
                                               const std::vector<std::string> &job) const {
  std::vector<std::string> words{installed(WEFT_PRIVATE_DIR) / "weft-measure", file("report"),
                                 source.library, source.weftDevices};
  words.insert(words.end(), job.begin(), job.end());
  std::filesystem::remove(file("report"));
  const int status = execute(words, file("log"), timeout_);
  if (status != 0 || !std::filesystem::exists(file("report"))) {
    constexpr size_t shown = 4000;
    std::string why = readFile(file("log")).substr(0, shown);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
      why += fmt::format("it took more than {} s (see --timeout)", timeout_);
    else if (WIFSIGNALED(status))
      why += fmt::format("it crashed: {}", strsignal(WTERMSIG(status)));
    why.erase(why.find_last_not_of('\n') + 1);
    throw Failure("{}", why.empty() ? "it ended without a result" : why);
  }

  // What a runtime prints is otherwise of interest only if it fails.
  if (settings::verify.isOn()) std::fputs(readFile(file("log")).c_str(), stderr);

  std::map<std::string, std::string> report;
  for (const std::string &line : linesOf(readFile(file("report")))) {
    const size_t space = line.find(' ');
    report[line.substr(0, space)] = line.substr(space + 1);
  }
  return report;
}

} // namespace weft::tools
