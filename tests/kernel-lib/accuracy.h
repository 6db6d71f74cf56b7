#pragma once

#include "evaluate.h"

#include <mpfr.h>

namespace weft::test {

/// An MPFR number that frees itself.
class Precise {
public:
  explicit Precise(Number value = 0, mpfr_prec_t precision = 96);
  Precise(const Precise &) = delete;
  ~Precise() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }
  operator mpfr_srcptr() const { return value_; }
  Number roundedTo(const Type &type, mpfr_rnd_t mode = MPFR_RNDN) const;

private:
  mpfr_t value_;
};

/// The distance of `actual` from `exact`, in units of the last place as the specification defines
/// them. Infinite if only one is NaN, or if `exact` is a zero or infinity that `actual` is not.
double ulpError(const Type &type, Number actual, Number exact);

} // namespace weft::test
