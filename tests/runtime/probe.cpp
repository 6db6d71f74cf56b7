// Prints what an application finds: the platform's notes, and whether each device runs a kernel.

#include "support/session.h"
#include "weft/queries.h"

#include <iostream>

using namespace weft;
using namespace weft::test;

int main() try {
  const auto notes = info<std::string>(clGetPlatformInfo, platform(), platformNotesQuery);
  std::cout << notes.substr(0, notes.find("no SPIR-V")); // That one depends on the build.
  for (cl_device_id device : devices()) {
    const Session session(device);
    const Buffer buffer = session.makeBuffer(std::vector(4096, 6.0F));
    session.run(session.buildKernel("kernel void k(global float *x) { x[get_global_id(0)] *= 7; }"),
                {{4096}}, buffer);
    std::cout << info<std::string>(clGetDeviceInfo, device, deviceSelectorQuery)
              << " threads=" << info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS)
              << " lanes="
              << info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)
              << " result=" << session.read<float>(buffer).back() << '\n';
    clFlush(nullptr); // A mistake, for the log.
  }
  return 0;
} catch (const std::exception &error) {
  std::cout << error.what() << '\n';
  return 1;
}
