/// The Driver API, declared from `cuda.h` and not from Weft's header, so that a mistake in one is
/// not in both. Handles are plain numbers, which are passed as pointers are.
#pragma once

#include "cuda_stand_in/failure.h"

#include <cstdint>

namespace weft::standin {

using Handle = std::uintptr_t;
using Address = std::uint64_t;

/// CUDA_MEMCPY2D.
struct Copy2D {
  enum MemoryType : int { Host = 1, Device = 2 };
  struct Side {
    std::size_t x, y;
    MemoryType type;
    const void *host;
    Address device;
    Handle array;
    std::size_t pitch;
  };

  Side from, to;
  std::size_t width, height;
};

/// CUmemPoolProps.
struct PoolProperties {
  int allocationType, handleTypes, locationType, device;
  void *securityAttributes;
  unsigned char rest[64];
};

/// These return the errors that a correct program may meet, and throw Failure at a broken rule.
namespace api {
#define FUNCTION(name, version, needs, parameters) Result name parameters;
#include "cuda_stand_in/api/functions.def"
#undef FUNCTION
} // namespace api

} // namespace weft::standin

/// The library's only C symbol.
extern "C" [[gnu::visibility("default")]] int cuGetProcAddress_v2(const char *symbol,
                                                                  void **function, int version,
                                                                  std::uint64_t flags, int *status);
