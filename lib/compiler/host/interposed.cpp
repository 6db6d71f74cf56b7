// Functions that LLVM and Clang call, replaced within this library alone. CMakeLists.txt has the
// linker send each call of NAME to __wrap_NAME, and each of __real_NAME to the process's own.

#include "host/isolation.h"

#include <clang/Basic/Stack.h>

#include <new>

// Clang would go on in a new thread whenever it has used about 8 MB of stack, with only 8 MB more.
// These take the place of the member of its library that does so.
void clang::noteBottomOfStack(bool) {}
bool clang::isStackNearlyExhausted() { return false; }
void clang::runWithSufficientStackSpaceSlow(llvm::function_ref<void()>,
                                            llvm::function_ref<void()> work) {
  work();
}

namespace {

/// Outside a job, a failure is left to the caller.
template <class Allocate> void *allocateForJob(size_t bytes, Allocate allocate) {
  if (bytes > weft::maxBlockBytes) weft::abandonJob(bytes);
  void *block = allocate();
  if (!block && bytes) weft::abandonJob(bytes);
  return block;
}

/// A static C++ library's `nothrow` form would come back here, through the plain one.
void *newForJob(size_t bytes, void *(*allocate)(size_t)) {
  if (bytes > weft::maxBlockBytes) weft::abandonJob(bytes);
  try {
    return allocate(bytes);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): the job ends outside it
  }
  weft::abandonJob(bytes);
  throw std::bad_alloc();
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

/// `exit` must not destroy LLVM's statics under a thread that is compiling, or before an exit
/// handler that builds a program. The library is never unloaded, so nothing need destroy them.
int __wrap___cxa_atexit(void (*)(void *), void *, void *) { return 0; }

void *__real_malloc(size_t);
void *__real_calloc(size_t, size_t);
void *__real_realloc(void *, size_t);
void *__real__Znwm(size_t);
void *__real__Znam(size_t);
void *__real__ZnwmSt11align_val_tRKSt9nothrow_t(size_t, std::align_val_t, const std::nothrow_t &);

void *__wrap_malloc(size_t bytes) {
  return allocateForJob(bytes, [&] { return __real_malloc(bytes); });
}
void *__wrap_calloc(size_t count, size_t size) {
  return allocateForJob(count * size, [&] { return __real_calloc(count, size); });
}
void *__wrap_realloc(void *block, size_t bytes) {
  return allocateForJob(bytes, [&] { return __real_realloc(block, bytes); });
}

// The forms of operator new: plain, for arrays, and the aligned one under LLVM's containers.
void *__wrap__Znwm(size_t bytes) { return newForJob(bytes, __real__Znwm); }
void *__wrap__Znam(size_t bytes) { return newForJob(bytes, __real__Znam); }
void *__wrap__ZnwmSt11align_val_tRKSt9nothrow_t(size_t bytes, std::align_val_t alignment,
                                                const std::nothrow_t &tag) {
  return allocateForJob(
      bytes, [&] { return __real__ZnwmSt11align_val_tRKSt9nothrow_t(bytes, alignment, tag); });
}

// The locks under which LLVM allocates: those of its statics, its registries and its targets.
int __real___cxa_guard_acquire(void *);
void __real___cxa_guard_release(void *);
int __real_pthread_once(pthread_once_t *, void (*)());
int __real_pthread_mutex_lock(pthread_mutex_t *);
int __real_pthread_mutex_unlock(pthread_mutex_t *);

int __wrap___cxa_guard_acquire(void *guard) {
  const int acquired = __real___cxa_guard_acquire(guard);
  weft::countLocks(acquired);
  return acquired;
}
void __wrap___cxa_guard_release(void *guard) {
  weft::countLocks(-1);
  __real___cxa_guard_release(guard);
}
int __wrap_pthread_once(pthread_once_t *once, void (*work)()) {
  weft::countLocks(1);
  const int error = __real_pthread_once(once, work);
  weft::countLocks(-1);
  return error;
}
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
  weft::countLocks(1);
  return __real_pthread_mutex_lock(mutex);
}
int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex) {
  weft::countLocks(-1);
  return __real_pthread_mutex_unlock(mutex);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
