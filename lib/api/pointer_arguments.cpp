// The three ways to give a kernel a pointer in place of a buffer, and the pointers that it finds in
// memory.

#include "api/entry.h"
#include "runtime/kernel.h"
#include "weft/support/newer_opencl.h"

using namespace weft;

namespace {

const ArgumentInfo &pointerArgument(const Kernel &kernel, cl_uint index) {
  const ArgumentInfo &argument = kernel.declaration(index);
  if (argument.kind == ArgumentKind::Buffer) return argument;
  throw Error(CL_INVALID_ARG_VALUE, "{} is not a pointer to global or constant memory",
              kernel.describeArgument(index));
}

std::vector<driver::Address> addressesIn(const void *value, size_t size) {
  if (size % sizeof(driver::Address))
    throw Error(CL_INVALID_VALUE, "{} bytes are not a list of pointers", size);
  std::vector<driver::Address> addresses(size / sizeof(driver::Address));
  if (size) std::memcpy(addresses.data(), value, size);
  return addresses;
}

bool flagIn(const void *value, size_t size) {
  if (size != sizeof(cl_bool)) throw Error(CL_INVALID_VALUE, "{} bytes are not a cl_bool", size);
  return *static_cast<const cl_bool *>(value);
}

} // namespace

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void *pointer) {
  return guarded(handle, [&](Kernel &kernel) {
    pointerArgument(kernel, index);
    const auto takesIt = [&](const Device *device) {
      return kernel.isAlignedFor(*device, index, pointer);
    };
    if (std::ranges::none_of(kernel.context().devices(), takesIt))
      throw kernel.misalignment(CL_INVALID_ARG_VALUE, index, pointer);
    kernel.setPointer(index, pointer, PointerKind::Svm);
  });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel handle, cl_uint index, const void *pointer) {
  return guarded(handle, [&](Kernel &kernel) {
    pointerArgument(kernel, index);
    kernel.setPointer(index, pointer, PointerKind::Unified);
  });
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel handle, cl_uint index,
                                      cl_mem_device_address_ext address) {
  return guarded(handle, [&](Kernel &kernel) {
    if (kernel.declaration(index).kind != ArgumentKind::Buffer ||
        kernel.declaration(index).addressSpace != CL_KERNEL_ARG_ADDRESS_GLOBAL)
      throw Error(CL_INVALID_ARG_INDEX, "{} is not a pointer to global memory",
                  kernel.describeArgument(index));
    kernel.setPointer(index, reinterpret_cast<const void *>(address), PointerKind::DeviceAddress);
  });
}

// Every kernel can reach all of the shared memory that its device can. Only buffers have to move.
cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                           const void *value) {
  return guarded(handle, [&](Kernel &kernel) {
    if (size > 0) required(value, "param_value");
    switch (name) {
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
      kernel.indirectAddresses = addressesIn(value, size);
      break;
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: addressesIn(value, size); break;
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL: flagIn(value, size); break;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
      if (flagIn(value, size) &&
          std::ranges::none_of(kernel.context().devices(), [](const Device *device) {
            return device->properties().svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
          }))
        throw Error(CL_INVALID_OPERATION, "no device of the context can use the host's own memory");
      break;
    default:
      throw Error(CL_INVALID_VALUE, "{} is no execution property that Weft takes", nameOf(name));
    }
  });
}
