#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace weft::standin {

/// CUresult.
enum Result : int {
#define RESULT(name, value, cudaName) name = (value),
#include "cuda_stand_in/results.def"
#undef RESULT
};

/// A broken rule, with the error that CUDA gives for it.
struct Failure : std::runtime_error {
  template <class... Args>
  Failure(Result result, fmt::format_string<Args...> format, Args &&...args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), result(result) {}

  Result result;
};

} // namespace weft::standin
