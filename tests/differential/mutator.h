#pragma once

#include "random.h"

#include <string>
#include <vector>

namespace differential {

/// Writes a real kernel again in other words: with other types for its indices, with guards, with
/// helpers whose pointers are `restrict`, and with other forms of its loops.
///
/// Most changes keep the kernel's meaning. A narrower type may not, so a mutant is only of use once
/// it has given the original's result on the scalar path.
class Mutator {
public:
  /// Parses `source` with Clang. `dimensions` are those of its launch.
  Mutator(std::string source, const std::string &options, size_t dimensions);

  std::string mutate(Random &random) const;

  /// A part of the syntax tree. Its children lie inside it, in order and apart.
  struct Syntax {
    int kind = 0; ///< A `CXCursorKind`.
    size_t begin = 0, end = 0;
    std::string type;
    bool isNumber = false; ///< A scalar or a vector.
    bool isPlace = false;  ///< More is done with it than to read its value.
    std::vector<Syntax> children;
  };

private:
  std::string source_;
  size_t dimensions_;
  Syntax root_;
};

} // namespace differential
