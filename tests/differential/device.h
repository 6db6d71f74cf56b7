#pragma once

#include "generator.h"

#include <CL/cl.h>

#include <optional>

namespace differential {

/// The first device of an OpenCL platform. It is used only in child processes, which may crash.
class Device {
public:
  /// Takes the first platform whose name contains `platformName`, or throws.
  explicit Device(const std::string &platformName);
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  ~Device();

  /// Builds and runs a test, and describes the first departure from the reference.
  ///
  /// Each buffer lies against an inaccessible page at one end and guard bytes at the other, so
  /// even a read outside it is likely to show.
  std::optional<std::string> check(const Test &test, const char *options) const;

private:
  void checkLaunch(cl_kernel kernel, const Test &test, size_t launch) const;

  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
};

} // namespace differential
