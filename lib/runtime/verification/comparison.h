#pragma once

#include "runtime/verification/outputs.h"

namespace weft::verification {

/// How a run's result differs from the scalar path's.
struct Differences {
  size_t scalars = 0;  ///< Those that do not agree.
  size_t examined = 0; ///< Those that were compared, and are not zero in both.
  /// The first of them: its place, and its value in this run and on the scalar path.
  std::string place, found, expected;
};

/// Compares what successive runs leave in one `Output`, with no second copy of it.
///
/// The output is cut into chunks, and a run is remembered by their hashes. Only the chunks in which
/// the first two runs differ are kept: an eighth of the output at most, or 4 MB.
class Comparison {
public:
  explicit Comparison(Output output);

  const Output &output() const { return output_; }

  /// After the first run of the device's own code.
  void rememberHashes();
  /// After that of the scalar path. Returns whether the two differ.
  bool keepReference();

  /// After any later run: its differences in the chunks that are kept.
  Differences compare() const;
  /// After another run of the scalar path: whether a chunk that the first two runs agreed on has
  /// changed.
  bool hasChangedElsewhere() const;

private:
  struct Chunk {
    driver::Address firstElement; ///< It may lie before `start`, at the start of the output.
    driver::Address start, end;
  };

  Chunk chunkAt(size_t index) const;
  uint64_t hashOf(size_t index) const;
  template <class Use> void forEachScalar(const Chunk &chunk, Use use) const;
  void compare(const Chunk &chunk, const std::string &reference, Differences &differences) const;

  Output output_;
  driver::Address firstElement_;
  size_t chunkBytes_;
  std::string mask_; ///< For a chunk: zero at its padding. Empty if it has none.
  std::vector<uint64_t> hashes_;
  std::vector<bool> differed_;
  std::map<size_t, std::string> kept_;
};

} // namespace weft::verification
