#pragma once

#include <CL/cl.h>
#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace weft {

/// A failure with the code that the specification names for it and a sentence for the user.
class Error : public std::runtime_error {
public:
  template <class... Arguments>
  Error(cl_int code, fmt::format_string<Arguments...> sentence, Arguments &&...arguments)
      : std::runtime_error(fmt::format(sentence, std::forward<Arguments>(arguments)...)),
        code_(code) {}

  cl_int code() const { return code_; }

private:
  cl_int code_;
};

} // namespace weft
