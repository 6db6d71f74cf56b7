#pragma once

#include "api/api_test.h"
#include "api/pointer_extensions.h"
#include "weft/queries.h"

#include <fmt/core.h>

namespace weft::test {

/// Runs under WEFT_VERIFY on the devices of `faulty_driver.cpp`: the CPU, and a card on the
/// stand-in.
class VerificationTest : public DeviceTest {
protected:
  static constexpr size_t items = 256;

  void SetUp() override {
    ASSERT_TRUE(
        info<std::string>(clGetDeviceInfo, device, deviceSelectorQuery).starts_with("faulty"))
        << "CTest sets the variables that these tests need";
  }

  bool isCpu() const {
    return info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY);
  }

  /// A kernel `k` whose optimised code has `MISCOMPILED` as 1, and its scalar code as 0. Its body
  /// may use `int i` and `int l`, its global and local ids.
  Kernel build(const std::string &parameters, const std::string &body,
               const std::string &options = "", const std::string &preamble = "") const {
    std::string source = preamble;
    for (const int wrong : {0, 1})
      source += fmt::format("\n#undef MISCOMPILED\n#define MISCOMPILED {}\n"
                            "kernel void k{}({}) {{\n#define l ((int)get_local_id(0))\n"
                            "const int i = get_global_id(0); {} }}",
                            wrong, wrong ? "_miscompiled" : "", parameters, body);
    return makeKernel(buildProgram(source, "-cl-std=CL3.0 " + options), "k");
  }

  /// What `action` prints on standard error.
  static std::string saidDuring(const std::function<void()> &action) {
    testing::internal::CaptureStderr();
    try {
      action();
    } catch (...) {
      std::cout << testing::internal::GetCapturedStderr();
      throw;
    }
    return testing::internal::GetCapturedStderr();
  }

  /// The same for a launch of `items` work-items in groups of 64.
  template <class... Arguments>
  std::string saidOf(cl_kernel kernel, const Arguments &...arguments) const {
    return saidDuring([&] { run(kernel, {{items}, {64}}, arguments...); });
  }

  /// The end of a report of these two values.
  std::string values(const std::string &found, const std::string &expected) const {
    return fmt::format(fmt::runtime(isCpu() ? " is {} optimised, and {} scalar\n"
                                            : " is {} on faulty:1, and {} on the CPU\n"),
                       found, expected);
  }

  template <class T> Buffer zeros(size_t count = items) const {
    return makeBuffer(std::vector<T>(count));
  }
};

} // namespace weft::test
