#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <csignal>
#include <cstdint>
#include <functional>
#include <memory>

/// Threads that do not disturb the application's process, for the runtime and the drivers.
namespace weft {

/// All but those that a thread raises by itself.
inline sigset_t applicationSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int own : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGPROF})
    sigdelset(&signals, own);
  return signals;
}

/// `pthread_create` for a thread that takes none of those. It inherits the mask of this one.
inline int createQuietThread(pthread_t &thread, const pthread_attr_t &attributes,
                             void *(*run)(void *), void *argument) {
  const sigset_t blocked = applicationSignals();
  sigset_t own;
  pthread_sigmask(SIG_BLOCK, &blocked, &own);
  const int error = pthread_create(&thread, &attributes, run, argument);
  pthread_sigmask(SIG_SETMASK, &own, nullptr);
  return error;
}

/// Starts a detached thread, or returns false. Its stack has room for any kernel's spills, and it
/// takes none of the signals that are meant for the application.
inline bool startThread(const char *name, std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{32} << 20);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

  using Start = std::pair<const char *, std::function<void()>>;
  const auto run = [](void *argument) -> void * {
    const std::unique_ptr<Start> start(static_cast<Start *>(argument));
    pthread_setname_np(pthread_self(), start->first);
    start->second();
    return nullptr;
  };
  auto *start = new (std::nothrow) Start(name, std::move(body));
  pthread_t thread;
  const bool started = start && createQuietThread(thread, attributes, run, start) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) delete start;
  return started;
}

/// One step of a busy wait.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Polls `done` for up to `patience`, and returns its last answer.
template <class Done> bool spinUntil(std::chrono::microseconds patience, Done done) {
  if (done()) return true;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  do {
    for (int i = 0; i < 64; ++i) {
      relax();
      if (done()) return true;
    }
    sched_yield(); // The thread that we wait for may need this processor.
  } while (std::chrono::steady_clock::now() < deadline);
  return done();
}

/// Lets threads sleep until they are notified. `notify` makes no system call while none sleeps.
/// Read `count`, check for work, then sleep: a notification in between is not lost.
class EventCount {
public:
  uint32_t count() const { return count_.load(); }

  void notify(int sleepersToWake = INT_MAX) {
    ++count_;
    if (sleepersToWake && sleepers_.load())
      syscall(SYS_futex, &count_, FUTEX_WAKE_PRIVATE, sleepersToWake);
  }

  /// May return early. A `limit` of zero is none; any other is under a second.
  void sleep(uint32_t seen, std::chrono::nanoseconds limit = {}) {
    const timespec timeout{0, limit.count()};
    ++sleepers_;
    syscall(SYS_futex, &count_, FUTEX_WAIT_PRIVATE, seen, limit.count() ? &timeout : nullptr);
    --sleepers_;
  }

private:
  std::atomic<uint32_t> count_{0}, sleepers_{0};
};

/// A mutex for sections so short that spinning briefly is cheaper than a system call.
class AdaptiveMutex {
public:
  void lock() {
    for (int spins = 0; spins < 200; ++spins, relax())
      if (uint32_t state = state_.load(std::memory_order_relaxed);
          state == Free && state_.compare_exchange_weak(state, Held, std::memory_order_acquire))
        return;
    while (state_.exchange(Wanted, std::memory_order_acquire) != Free)
      syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, Wanted, nullptr);
  }

  void unlock() {
    if (state_.exchange(Free, std::memory_order_release) == Wanted)
      syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
  }

private:
  enum : uint32_t { Free, Held, Wanted };
  std::atomic<uint32_t> state_{Free};
};

template <class T> struct ProcessSlot {
  static void clear() { instance = nullptr; }

  static inline std::atomic<T *> instance{nullptr};
  /// The hook is added at load time, since a `fork` that has begun would not call a later one.
  static inline const int hookError = pthread_atfork(nullptr, nullptr, clear);
};

/// The process's one `T`, for a class that owns threads. It is never destroyed, so `exit` waits for
/// nothing, and a forked child, which inherits no threads, gets a new one. A constructor may run
/// for an instance that is discarded, so it must start no thread.
template <class T, class... Arguments> T &perProcess(const Arguments &...arguments) {
  std::atomic<T *> &instance = ProcessSlot<T>::instance;
  if (T *existing = instance.load(std::memory_order_acquire)) return *existing;
  if (ProcessSlot<T>::hookError) throw std::bad_alloc();
  auto fresh = std::make_unique<T>(arguments...);
  T *winner = nullptr;
  return instance.compare_exchange_strong(winner, fresh.get()) ? *fresh.release() : *winner;
}

} // namespace weft
