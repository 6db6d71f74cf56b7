#pragma once

#include <cstdint>

/// How kernels hand printf's arguments to the runtime, which formats them.
///
/// The buffer is a `PrintfHeader` followed by `capacity` bytes of records. A record describes
/// itself, so the runtime needs no table from the compiler. It holds, with no padding:
///
///  - its own size in bytes, as a `uint32_t`;
///  - the format, with its terminating NUL;
///  - for each argument, a `PrintfArgument` and then `count * elementBytes` bytes.
///
/// A work-item reserves its record by advancing `used` atomically. If the record does not fit,
/// `used` stays as it is and printf returns -1.
namespace weft {

struct PrintfHeader {
  uint32_t used;
  uint32_t capacity;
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
