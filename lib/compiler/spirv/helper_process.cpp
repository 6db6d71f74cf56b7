#include "spirv/helper_process.h"

#include "weft/support/error.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Errno.h>

#include <csignal>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using llvm::sys::RetryAfterSignal;

namespace weft {
namespace {

/// Returns an `errno` value. Unlike `fork`, this copies no memory and runs no application's hooks.
int spawn(pid_t &child, const std::string &program, int connection) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&files, connection, standard);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  char *const arguments[] = {const_cast<char *>(program.c_str()), nullptr};
  char *const environment[] = {nullptr};
  const int error =
      posix_spawn(&child, program.c_str(), &files, &attributes, arguments, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

/// If the program has died, its output says more than the error here.
void sendAll(int connection, llvm::StringRef input) {
  while (!input.empty()) {
    const ssize_t sent =
        RetryAfterSignal(-1, send, connection, input.begin(), input.size(), MSG_NOSIGNAL);
    if (sent < 0) break;
    input = input.drop_front(sent);
  }
  shutdown(connection, SHUT_WR);
}

std::string receiveAll(int connection) {
  std::string output;
  char piece[1 << 16];
  for (ssize_t size; (size = RetryAfterSignal(-1, read, connection, +piece, sizeof piece)) > 0;)
    output.append(piece, size);
  return output;
}

} // namespace

std::string runHelper(const std::string &program, llvm::StringRef input) {
  const auto cannotStart = [&](int error) {
    return Error(CL_OUT_OF_RESOURCES, "cannot start {}: {}", program, llvm::sys::StrError(error));
  };
  // A pipe would raise SIGPIPE, and a file in memory SIGXFSZ.
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) throw cannotStart(errno);
  pid_t child = 0;
  const int error = spawn(child, program, ends[1]);
  close(ends[1]);
  const llvm::scope_exit cleanUp([&] {
    close(ends[0]);
    // This fails, harmlessly, if the application ignores SIGCHLD or has waited first.
    if (!error) RetryAfterSignal(-1, waitpid, child, nullptr, 0);
  });
  if (error) throw cannotStart(error);
  sendAll(ends[0], input);
  return receiveAll(ends[0]);
}

} // namespace weft
