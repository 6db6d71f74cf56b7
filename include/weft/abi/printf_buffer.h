#pragma once

#include <cstdint>

/// How kernels hand printf's arguments to the runtime, which formats them.
///
/// Each call makes a record. A record describes itself, so the runtime needs no table from the
/// compiler. It holds, with no padding:
///
///  - its own size in bytes, as a `uint32_t`;
///  - the format, with its terminating NUL;
///  - for each argument, a `PrintfArgument` and then `count * elementBytes` bytes.
///
/// A launch gets the address of a `PrintfHeader`, which says where the records go. If there is no
/// room for one, printf returns -1.
namespace weft {

struct PrintfHeader {
  /// Without `begin`, the header is followed by `capacity` bytes. A work-item reserves its record
  /// there with one atomic addition to `used`. If it does not fit, it adds one to `dropped`, and
  /// the first such call sets `filled` to where the records end.
  uint64_t used, dropped;
  uint32_t capacity, filled;
  /// The address of a word in host memory, which the first call sets to 1. It may be zero.
  uint64_t printed;

  /// Code for a CPU calls these two instead, unless they are null. The first gives the distance
  /// from the header to room for a record, or 0. The second follows once the record is written.
  uint64_t (*begin)(PrintfHeader *, uint32_t bytes);
  void (*end)(PrintfHeader *);
};

struct PrintfArgument {
  enum class Kind : uint16_t {
    Integer, ///< Pointers too.
    Float,
    String, ///< What `%s` points to: `count` characters, with no NUL.
  };
  Kind kind;
  uint16_t elementBytes;
  uint32_t count; ///< 1 for a scalar.
};

} // namespace weft
