#pragma once

#include <pthread.h>

namespace weft {

/// Makes `fork` wait for work that takes locks of the whole process, such as LLVM's, libltdl's or
/// that of a static being initialised. A child would inherit them locked, with nobody to unlock.
class ForkGate {
public:
  /// While it lives, other threads cannot fork. It does nothing if `gate` is null.
  class Pass {
  public:
    explicit Pass(ForkGate *gate) : gate_(isInside ? nullptr : gate) {
      if (!gate_) return;
      pthread_rwlock_rdlock(&gate_->lock_);
      isInside = true;
    }
    Pass(const Pass &) = delete;
    ~Pass() {
      if (!gate_) return;
      isInside = false;
      pthread_rwlock_unlock(&gate_->lock_);
    }

  private:
    ForkGate *gate_;
  };

  /// The three handlers for `pthread_atfork`. A thread that holds a `Pass` may itself fork, as
  /// NVIDIA's driver does when it starts.
  void close() {
    if (!isInside) pthread_rwlock_wrlock(&lock_);
  }
  void reopen() {
    if (!isInside) pthread_rwlock_unlock(&lock_);
  }
  void renew() {
    *this = {};
    if (isInside) pthread_rwlock_rdlock(&lock_);
  }

private:
  static inline thread_local bool isInside = false;
  /// Threads that build all the time must not keep a fork waiting for ever.
  pthread_rwlock_t lock_ = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
};

} // namespace weft
