#pragma once

#include "api/api_test.h"

#include <fmt/format.h>

#include <fstream>

namespace weft::test {

/// A test that reads what WEFT_LOG=info says of its kernel.
class LoggedTest : public testing::Test, protected Session {
protected:
  LoggedTest() : Session(devices().front()) {
    dup2(fileno(log_.get()), STDERR_FILENO);
    ++serial_;
  }
  ~LoggedTest() override {
    dup2(console_, STDERR_FILENO);
    close(console_);
  }

  /// Unique to each test, so that none finds it in the cache or sees the jobs of another.
  static std::string name() { return fmt::format("k{}", serial_); }

  /// How often the log has `text`, with the kernel's name in place of its braces.
  size_t logged(std::string_view text) const {
    std::ifstream file(fmt::format("/proc/self/fd/{}", fileno(log_.get())));
    size_t count = 0;
    for (std::string line; std::getline(file, line);)
      count += line.find(fmt::format(fmt::runtime(text), name())) != std::string::npos;
    return count;
  }

private:
  static inline int serial_ = 0;
  std::unique_ptr<FILE, int (*)(FILE *)> log_{std::tmpfile(), std::fclose};
  int console_ = dup(STDERR_FILENO);
};

} // namespace weft::test
