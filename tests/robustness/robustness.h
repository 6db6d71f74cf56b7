#pragma once

#include "api/api_test.h"
#include "support/child.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

namespace weft::test {

/// Set in a build with AddressSanitizer or ThreadSanitizer, which map vast ranges of addresses and
/// keep freed memory.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool isSanitized = true;
#else
inline constexpr bool isSanitized = false;
#endif

inline cl_device_id cpu() {
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  return device;
}

class CpuTest : public testing::Test, public Session {
protected:
  CpuTest() : Session(cpu()) {}
};

/// Builds a kernel that adds `amount`, and says whether a launch for every thread is right.
inline bool adds(const Session &session, int amount) {
  const Buffer buffer = session.makeBuffer(counting<int>(1 << 14));
  session.run(session.buildKernel("kernel void k(global int *n) { n[get_global_id(0)] += " +
                                  std::to_string(amount) + "; }"),
              {{1 << 14}}, buffer);
  return session.read<int>(buffer) == counting(1 << 14, amount);
}

/// A number from /proc/self/status, such as `VmRSS`, in bytes.
inline size_t processBytes(const std::string &field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(field + ':')) return std::stoull(line.substr(field.size() + 1)) << 10;
  throw std::runtime_error("/proc/self/status has no " + field);
}

/// Lowers one of the process's limits while it lives.
class LoweredLimit {
public:
  LoweredLimit(int resource, rlim_t value) : resource_(resource) {
    getrlimit(resource, &before_);
    const rlimit lowered{value, before_.rlim_max};
    setrlimit(resource, &lowered);
  }
  LoweredLimit(const LoweredLimit &) = delete;
  ~LoweredLimit() { setrlimit(resource_, &before_); }

private:
  int resource_;
  rlimit before_{};
};

/// Runs `body` in a new process, in which Weft has done nothing yet. It must get to the end with no
/// failure, and `exit` must then succeed.
template <class Body> void inNewProcess(Body body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    alarm(100);
    body();
    const testing::TestResult &result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    std::exit(result.Failed());
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

} // namespace weft::test
