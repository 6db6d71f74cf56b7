#pragma once

#include "runtime/device.h"

#include <cstdio>

namespace weft {

/// Takes the printf records of one run of a kernel; see `printf_buffer.h`.
class PrintfOutput {
public:
  /// A device that runs kernels on the host's threads has them printed as they come. Any other
  /// gets a buffer of `Device::printfBufferBytes`. With no `file`, nothing is printed.
  static std::unique_ptr<PrintfOutput> open(const Device &device, std::FILE *file);
  virtual ~PrintfOutput() = default;

  /// Of the `PrintfHeader`, for `driver::Stream::launch`.
  virtual driver::Address address() const = 0;
  /// Once the kernel has ended: prints the rest, and says on standard error how much was lost.
  virtual void close(std::string_view kernelName) = 0;
};

} // namespace weft
