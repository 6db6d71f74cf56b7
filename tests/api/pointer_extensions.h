#pragma once

#include "support/session.h"
#include "weft/support/newer_opencl.h"

/// A function of an extension, which no library exports.
#define WEFT_CALL(function)                                                                        \
  reinterpret_cast<decltype(&(function))>(                                                         \
      clGetExtensionFunctionAddressForPlatform(::weft::test::platform(), #function))

namespace weft::test {

inline void *allocateUnified(cl_context context, cl_device_id device, cl_uint type, size_t bytes) {
  if (type == CL_MEM_TYPE_HOST_INTEL)
    return create(WEFT_CALL(clHostMemAllocINTEL), context, nullptr, bytes, 0);
  return create(type == CL_MEM_TYPE_DEVICE_INTEL ? WEFT_CALL(clDeviceMemAllocINTEL)
                                                 : WEFT_CALL(clSharedMemAllocINTEL),
                context, device, nullptr, bytes, 0);
}

inline constexpr cl_mem_properties addressProperty[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE,
                                                        0};

inline Buffer addressedBuffer(cl_context context, std::vector<int> values) {
  return Buffer(create(clCreateBufferWithProperties, context, addressProperty, CL_MEM_COPY_HOST_PTR,
                       4 * values.size(), values.data()));
}

inline std::vector<cl_ulong> addressesOf(cl_mem buffer) {
  return info<std::vector<cl_ulong>>(clGetMemObjectInfo, buffer, CL_MEM_DEVICE_ADDRESS_EXT);
}

} // namespace weft::test
