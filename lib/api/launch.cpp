#include "runtime/launch.h"
#include "api/enqueue.h"
#include "api/recordable.h"
#include "weft/support/newer_opencl.h"

#include <fmt/ranges.h>

using namespace weft;

namespace {

Size3 padded(const size_t *values, cl_uint dimensions, size_t unused) {
  Size3 all{unused, unused, unused};
  if (values) std::copy_n(values, dimensions, all.begin());
  return all;
}

std::string text(const Size3 &size) { return fmt::format("{}", fmt::join(size, "x")); }

void checkGlobalSize(const driver::Launch &launch) {
  size_t items = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (launch.globalOffset[axis] > SIZE_MAX - launch.globalSize[axis])
      throw Error(CL_INVALID_GLOBAL_OFFSET,
                  "in dimension {}, the offset plus the global size does not fit in size_t", axis);
    if (__builtin_mul_overflow(items, launch.globalSize[axis], &items))
      throw Error(CL_INVALID_GLOBAL_WORK_SIZE, "the global size {} has 2^64 work-items or more",
                  text(launch.globalSize));
  }
}

void checkLocalSize(const Kernel::Code &code, const Size3 &local, const Size3 &global) {
  const KernelInfo &info = *code.info;
  if (info.requiredGroupSize && local != info.requiredGroupSize)
    throw Error(CL_INVALID_WORK_GROUP_SIZE, "the local size is {}, but kernel '{}' requires {}",
                text(local), info.name, text(*info.requiredGroupSize));
  const Size3 &limits = code.device->properties().maxGroupSize;
  for (size_t axis = 0; axis < 3; ++axis)
    if (local[axis] > limits[axis])
      throw Error(CL_INVALID_WORK_ITEM_SIZE, "the local size {} exceeds the device's {}",
                  text(local), text(limits));
  const size_t items = local[0] * local[1] * local[2];
  if (items == 0 || items > code.kernel->boundOnGroupItems())
    throw Error(CL_INVALID_WORK_GROUP_SIZE,
                "the local size {} has {} work-items, but kernel '{}' takes from 1 to {}",
                text(local), items, info.name, code.kernel->maxGroupItems());
  if (const auto count = info.requiredSubGroupCount;
      count && (items - 1) / code.info->subGroupSize + 1 != count)
    throw Error(CL_INVALID_WORK_GROUP_SIZE,
                "the local size is {}, but kernel '{}' requires {} sub-groups of {}", text(local),
                info.name, *count, code.info->subGroupSize);
  for (size_t axis = 0; axis < 3; ++axis)
    if (!info.allowsEdgeGroups && global[axis] % local[axis])
      throw Error(
          CL_INVALID_WORK_GROUP_SIZE,
          "the local size {} does not divide the global size {}, which only programs "
          "built from SPIR-V or with -cl-std=CL3.0, and without -cl-uniform-work-group-size, allow",
          text(local), text(global));
}

driver::Launch rangeOf(const Kernel::Code &code, cl_uint dimensions, const size_t *offset,
                       const size_t *global, const size_t *local) {
  if (dimensions < 1 || dimensions > 3)
    throw Error(CL_INVALID_WORK_DIMENSION, "work_dim is {}, but must be 1, 2 or 3", dimensions);

  // Since OpenCL 2.1, a null or zero global size is an empty range.
  driver::Launch launch{.dimensions = dimensions,
                        .globalOffset = padded(offset, dimensions, 0),
                        .globalSize = global ? padded(global, dimensions, 1) : Size3{},
                        .localSize =
                            local ? padded(local, dimensions, 1) : code.info->requiredGroupSize};
  if (const auto count = code.info->requiredSubGroupCount; count && !launch.localSize)
    launch.localSize = {*count * code.info->subGroupSize, 1, 1};
  checkGlobalSize(launch);
  return launch;
}

std::unique_ptr<Command> rangeCommand(const Queue &queue, cl_kernel handle, cl_uint dimensions,
                                      const size_t *offset, const size_t *global,
                                      const size_t *local) {
  const Kernel &kernel = queue.context().own(Kernel::from(handle));
  auto code = kernel.codeFor(queue.device());
  const driver::Launch launch = checkedRange(queue, *code, dimensions, offset, global, local);
  return launchCommand(kernel, std::move(code), launch);
}

} // namespace

driver::Launch weft::checkedRange(const Queue &queue, const Kernel::Code &code, cl_uint dimensions,
                                  const size_t *offset, const size_t *global, const size_t *local) {
  driver::Launch launch = rangeOf(code, dimensions, offset, global, local);
  launch.isProfiled = queue.profiles();
  const bool isEmpty = std::ranges::count(launch.globalSize, 0);
  if (launch.localSize && !isEmpty) checkLocalSize(code, *launch.localSize, launch.globalSize);
  return launch;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue handle, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_NDRANGE_KERNEL,
           rangeCommand(queue, kernel, dimensions, offset, global, local));
  });
}

cl_int clEnqueueTask(cl_command_queue handle, cl_kernel kernel, cl_uint waitCount,
                     const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    const size_t one = 1;
    submit(CL_COMMAND_TASK, rangeCommand(queue, kernel, 1, nullptr, &one, &one));
  });
}

cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue handle, cl_kernel kernelHandle,
                                         cl_uint dimensions, const size_t *offset,
                                         const size_t *global, size_t *localOut) {
  return guarded(handle, [&](Queue &queue) {
    const Kernel &kernel = queue.context().own(Kernel::from(kernelHandle));
    const auto code = kernel.codeFor(queue.device());
    const driver::Launch launch = rangeOf(*code, dimensions, offset, global, nullptr);
    if (std::ranges::count(launch.globalSize, 0))
      throw Error(CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
    required(localOut, "suggested_local_work_size");
    launchCommand(kernel, code, {.globalSize = {}}); // This only checks the arguments.
    const Size3 local =
        launch.localSize ? *launch.localSize : code->kernel->suggestLocalSize(launch);
    std::copy_n(local.begin(), dimensions, localOut);
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel,
                                            cl_uint dimensions, const size_t *offset,
                                            const size_t *global, size_t *localOut) {
  return clGetKernelSuggestedLocalWorkSize(queue, kernel, dimensions, offset, global, localOut);
}
