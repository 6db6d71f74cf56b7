#include "api/kernel.h"

#include <CL/cl_ext.h>

using namespace weft;

namespace {

/// How many `size_t` a local size of `bytes` has.
size_t dimensionsIn(size_t bytes, std::string_view name) {
  if (bytes == 0 || bytes > sizeof(Size3) || bytes % sizeof(size_t) != 0)
    throw Error(CL_INVALID_VALUE, "{} is {}, but a local size has one to three size_t", name,
                bytes);
  return bytes / sizeof(size_t);
}

size_t itemsIn(const void *localSize, size_t bytes) {
  Size3 size{1, 1, 1};
  std::memcpy(size.data(), required(localSize, "input_value"),
              dimensionsIn(bytes, "input_value_size") * sizeof(size_t));
  return size[0] * size[1] * size[2];
}

size_t countIn(const void *input, size_t bytes) {
  size_t count = 0;
  if (bytes != sizeof count)
    throw Error(CL_INVALID_VALUE, "input_value_size is {}, but the input is one size_t", bytes);
  std::memcpy(&count, required(input, "input_value"), bytes);
  return count;
}

} // namespace

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id deviceHandle,
                               cl_kernel_sub_group_info name, size_t inputSize, const void *input,
                               size_t size, void *value, size_t *sizeOut) {
  return guarded(handle, [&](Kernel &kernel) {
    const Device &device = queriedDevice(kernel, deviceHandle);
    const auto code = kernel.codeFor(device);
    const KernelInfo &info = *code->info;
    const size_t width = info.subGroupSize;
    const size_t maxItems = info.requiredGroupSize
                                ? itemsIn(info.requiredGroupSize->data(), sizeof(Size3))
                                : code->kernel->maxGroupItems();
    const auto subGroupsFor = [&](size_t items) { return items / width + (items % width != 0); };
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: itemsIn(input, inputSize); return reply(width);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return reply(subGroupsFor(itemsIn(input, inputSize)));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      const size_t count = countIn(input, inputSize);
      Size3 local{};
      if (count != 0 && count <= maxItems / width) local = {count * width, 1, 1};
      if (info.requiredSubGroupCount.value_or(count) != count) local = {};
      if (info.requiredGroupSize && local != info.requiredGroupSize) local = {};
      return reply(std::span(local).first(
          value ? dimensionsIn(std::min(size, sizeof local), "param_value_size") : local.size()));
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return reply(subGroupsFor(maxItems));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return reply(info.requiredSubGroupCount.value_or(0));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return reply(info.requiredSubGroupSize.value_or(0));
    default: throw unknownQuery(name);
    }
  });
}

cl_int clGetKernelSubGroupInfoKHR(cl_kernel handle, cl_device_id device,
                                  cl_kernel_sub_group_info name, size_t inputSize,
                                  const void *input, size_t size, void *value, size_t *sizeOut) {
  return clGetKernelSubGroupInfo(handle, device, name, inputSize, input, size, value, sizeOut);
}
