#pragma once

#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace weft {

/// While it lives, this thread rounds to nearest, keeps subnormals and has no traps. Afterwards the
/// thread's own modes and exception flags are back.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint &) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
};

#if defined(__x86_64__)
/// The same around kernels, which never use the x87 unit, whose state is slow to save.
class KernelFloatingPoint {
public:
  KernelFloatingPoint() {
    if ((saved_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
  }
  KernelFloatingPoint(const KernelFloatingPoint &) = delete;
  ~KernelFloatingPoint() { _mm_setcsr(saved_); }

private:
  unsigned saved_ = _mm_getcsr();
};
#else
using KernelFloatingPoint = DefaultFloatingPoint;
#endif

} // namespace weft
