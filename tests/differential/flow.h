#pragma once

#include "tree.h"

#include <stdexcept>

namespace differential {

/// The program is not valid OpenCL C, or its result is not defined.
struct Invalid : std::runtime_error {
  using std::runtime_error::runtime_error;
  Node *statement = nullptr; ///< The one that was running, if any.
};

/// A statement with no statement inside it, or a jump. As a list of these, a work-item can stop
/// at a barrier and go on later.
struct Step {
  enum Kind { Run, Jump, JumpUnless, JumpIfCase } kind = Run;
  Node *statement = nullptr;
  size_t target = 0;
  int64_t caseValue = 0;
};

struct Flow {
  std::vector<Step> steps;
  std::vector<size_t> entries; ///< The first step of each function.
};

/// Throws `Invalid` if a variable is used outside its scope or a jump has nowhere to go.
Flow flatten(Program &program);

} // namespace differential
