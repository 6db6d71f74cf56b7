// Plays libnvidia-opencl.so.1: one platform with one GPU, which can only be listed. It has no
// platform if MOCK_NVIDIA_HAS_NO_CARD is set.

#include <CL/cl_icd.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

cl_int reply(std::string_view text, size_t room, void *value, size_t *sizeOut) {
  if (sizeOut) *sizeOut = text.size() + 1;
  if (value && room <= text.size()) return CL_INVALID_VALUE;
  if (value) std::memcpy(value, text.data(), text.size() + 1);
  return CL_SUCCESS;
}

cl_int platformInfo(cl_platform_id, cl_platform_info name, size_t room, void *value,
                    size_t *sizeOut) {
  return reply(name == CL_PLATFORM_EXTENSIONS       ? "cl_khr_icd"
               : name == CL_PLATFORM_ICD_SUFFIX_KHR ? "NV"
               : name == CL_PLATFORM_VERSION        ? "OpenCL 3.0 CUDA"
                                                    : "NVIDIA CUDA",
               room, value, sizeOut);
}

cl_int deviceIds(cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *);

cl_icd_dispatch table{.clGetPlatformInfo = platformInfo, .clGetDeviceIDs = deviceIds};
cl_icd_dispatch *platform = &table, *card = &table;

cl_int deviceIds(cl_platform_id, cl_device_type type, cl_uint, cl_device_id *devices,
                 cl_uint *count) {
  if (!(type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT))) return CL_DEVICE_NOT_FOUND;
  if (devices) *devices = reinterpret_cast<cl_device_id>(&card);
  if (count) *count = 1;
  return CL_SUCCESS;
}

cl_int platformIds(cl_uint, cl_platform_id *platforms, cl_uint *count) {
  if (std::getenv("MOCK_NVIDIA_HAS_NO_CARD")) return CL_PLATFORM_NOT_FOUND_KHR;
  if (platforms) *platforms = reinterpret_cast<cl_platform_id>(&platform);
  if (count) *count = 1;
  return CL_SUCCESS;
}

} // namespace

extern "C" [[gnu::visibility("default")]] void *clGetExtensionFunctionAddress(const char *name) {
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void *>(platformIds);
  if (std::string_view(name) == "clGetPlatformInfo") return reinterpret_cast<void *>(platformInfo);
  return nullptr;
}
