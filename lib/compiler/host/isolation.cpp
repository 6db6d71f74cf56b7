#include "host/isolation.h"

#include "weft/support/error.h"
#include "weft/support/threads.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Support/ErrorHandling.h>

#include <atomic>
#include <cfenv>
#include <csetjmp>
#include <mutex>

using namespace llvm;

namespace weft {
namespace {

/// Clang and LLVM recurse on the depth of expressions. Untouched pages cost nothing.
constexpr size_t stackBytes = size_t{256} << 20, spareStackBytes = size_t{32} << 20;

struct Job {
  function_ref<void()> work;
  std::exception_ptr failure;
  std::optional<size_t> wantedBytes; ///< Set if it was abandoned for want of memory.
  uintptr_t stackTop = 0;
  int locks = 0;
  std::jmp_buf start{};
};

thread_local Job *currentJob = nullptr;
ForkGate *forkGate = nullptr;
std::atomic<bool> hasLostALock{false};

uintptr_t stackPosition() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

void *runJob(void *argument) {
  Job &job = *static_cast<Job *>(argument);
  Job *const outer = std::exchange(currentJob, &job);
  job.stackTop = outer ? outer->stackTop : stackPosition();
  std::fesetenv(FE_DFL_ENV); // constants are folded with the host's arithmetic
  try {
    if (setjmp(job.start) == 0) job.work();
  } catch (...) {
    job.failure = std::current_exception();
  }
  currentJob = outer;
  return nullptr;
}

[[noreturn]] void leaveJob() {
  if (currentJob->locks > 0) hasLostALock = true;
  std::longjmp(currentJob->start, 1);
}

/// Blocking SIGXFSZ also makes a cache entry that passes the limit on file sizes a failed write.
int startJob(pthread_t &thread, Job &job) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  const int error = createQuietThread(thread, attributes, runJob, &job);
  pthread_attr_destroy(&attributes);
  return error;
}

void runOnThread(Job &job) {
  if (hasLostALock)
    throw Error(CL_OUT_OF_HOST_MEMORY,
                "the compiler ran out of memory while it was starting, and cannot start again");
  pthread_t thread;
  if (startJob(thread, job) != 0)
    throw Error(CL_OUT_OF_HOST_MEMORY,
                "the system refuses the compiler a thread with {} MB of stack", stackBytes >> 20);
  // The job uses this thread's stack, so a request to cancel the thread waits until it has ended.
  int mayCancel = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mayCancel);
  pthread_join(thread, nullptr);
  pthread_setcancelstate(mayCancel, nullptr);
}

/// LLVM has no clean-up code for exceptions, so its objects would be left pointing into the stack.
/// The job is abandoned instead, with its memory.
[[noreturn]] void throwFatalError(void *, const char *reason, bool) {
  const std::exception_ptr failure =
      std::make_exception_ptr(Error(CL_OUT_OF_RESOURCES, "internal compiler error: {}", reason));
  if (!currentJob) std::rethrow_exception(failure);
  currentJob->failure = failure;
  leaveJob();
}

[[noreturn]] void throwBadAlloc(void *, const char *, bool) {
  abandonJob(0);
  throw std::bad_alloc();
}

void collectError(const DiagnosticInfo *diagnostic, void *errors) {
  if (diagnostic->getSeverity() != DS_Error) return;
  raw_string_ostream text(*static_cast<std::string *>(errors));
  DiagnosticPrinterRawOStream printer(text);
  text << "error: ";
  diagnostic->print(printer);
  text << "\n";
}

} // namespace

void prepareIsolation(ForkGate *gate) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    install_fatal_error_handler(throwFatalError);
    install_bad_alloc_error_handler(throwBadAlloc);
  });
  if (gate) forkGate = gate;
}

ForkGate::Pass passForkGate() { return ForkGate::Pass(forkGate); }

void runIsolated(function_ref<void()> work) {
  const ForkGate::Pass pass(currentJob ? nullptr : forkGate);
  runPartIsolated(work);
}

void runPartIsolated(function_ref<void()> work) {
  Job job{work};
  if (currentJob)
    runJob(&job);
  else
    runOnThread(job);

  if (job.wantedBytes > maxBlockBytes)
    throw Error(CL_OUT_OF_RESOURCES,
                "the program needs a block of {} bytes in the compiler, and the limit is {}; look "
                "for a huge initialiser, macro or included file",
                *job.wantedBytes, maxBlockBytes);
  if (job.wantedBytes) throw Error(CL_OUT_OF_HOST_MEMORY, "the compiler has run out of memory");
  if (job.failure) std::rethrow_exception(job.failure);
}

bool stackIsLow() { return currentJob->stackTop - stackPosition() > stackBytes - spareStackBytes; }

void abandonJob(size_t bytes) {
  if (!currentJob) return;
  currentJob->wantedBytes = bytes;
  leaveJob();
}

void countLocks(int change) {
  if (currentJob) currentJob->locks += change;
}

ErrorCollectingContext::ErrorCollectingContext() {
  setDiagnosticHandlerCallBack(collectError, &errors_);
}

} // namespace weft
