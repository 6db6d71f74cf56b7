#pragma once

#include "runtime/kernel.h"
#include "runtime/queue.h"

/// What a clEnqueue* call and its counterpart for a command buffer have in common. Each function
/// checks the arguments of the call that it is named after.
namespace weft {

std::unique_ptr<Command> copyBuffer(const Queue &queue, cl_mem source, cl_mem destination,
                                    size_t sourceOffset, size_t destinationOffset, size_t size);
std::unique_ptr<Command> copyBufferRect(const Queue &queue, cl_mem source, cl_mem destination,
                                        const size_t *sourceOrigin, const size_t *destinationOrigin,
                                        const size_t *region, size_t sourceRowPitch,
                                        size_t sourceSlicePitch, size_t destinationRowPitch,
                                        size_t destinationSlicePitch);
std::unique_ptr<Command> fillBuffer(const Queue &queue, cl_mem bufferHandle, const void *pattern,
                                    size_t patternSize, size_t offset, size_t size);
std::unique_ptr<Command> copyImage(const Queue &queue, cl_mem sourceHandle,
                                   cl_mem destinationHandle, const size_t *sourceOrigin,
                                   const size_t *destinationOrigin, const size_t *region);
std::unique_ptr<Command> copyImageToBuffer(const Queue &queue, cl_mem image, cl_mem buffer,
                                           const size_t *origin, const size_t *region,
                                           size_t offset);
std::unique_ptr<Command> copyBufferToImage(const Queue &queue, cl_mem buffer, cl_mem image,
                                           size_t offset, const size_t *origin,
                                           const size_t *region);
std::unique_ptr<Command> fillImage(const Queue &queue, cl_mem imageHandle, const void *colour,
                                   const size_t *origin, const size_t *region);

/// The range of clEnqueueNDRangeKernel, for `launchCommand`.
driver::Launch checkedRange(const Queue &queue, const Kernel::Code &code, cl_uint dimensions,
                            const size_t *offset, const size_t *global, const size_t *local);

} // namespace weft
