#include "common/icd.h"

#include "common/system.h"

#include <array>

namespace weft::tools {

void check(cl_int status, const char *call) {
  if (status != CL_SUCCESS) throw Failure("{} failed with OpenCL error {}", call, status);
}

Platform::Platform(const std::filesystem::path &library) {
  const auto lookUp = reinterpret_cast<void *(*)(const char *)>(
      loadSymbol(library, "clGetExtensionFunctionAddress"));
  const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(lookUp("clIcdGetPlatformIDsKHR"));
  std::array<cl_platform_id, 16> handles{};
  if (!list || list(handles.size(), handles.data(), nullptr) != CL_SUCCESS || !handles[0])
    throw Failure("{} offers no OpenCL platform", library.string());
  for (cl_platform_id handle : handles) {
    handle_ = handle;
    if (handle && !devices().empty()) return;
  }
  handle_ = handles[0];
}

std::vector<cl_device_id> Platform::devices() const {
  cl_uint count = 0;
  const cl_int status = api().clGetDeviceIDs(handle_, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND) return {};
  check(status, "clGetDeviceIDs");
  std::vector<cl_device_id> found(count);
  check(api().clGetDeviceIDs(handle_, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr),
        "clGetDeviceIDs");
  return found;
}

} // namespace weft::tools
