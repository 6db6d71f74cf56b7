#pragma once

#include "runtime/verification/comparison.h"
#include "runtime/verification/run.h"

namespace weft::verification {

struct Judgement {
  struct Fault {
    std::string output; ///< Its name.
    Differences differences;
    Agreement agreement;
  };

  bool isIdentical = false;  ///< The device's own code gives the scalar path's result.
  bool isConclusive = false; ///< Some output has one right value, and was compared.
  std::vector<Fault> faults;
};

/// Runs a launch in `shadow` on both paths, and if they differ, as often as it takes to tell
/// whether OpenCL allows that. Throws the reason if it cannot.
Judgement judge(const Subject &subject, Shadow &shadow);

} // namespace weft::verification
