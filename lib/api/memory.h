#pragma once

#include "api/enqueue.h"
#include "runtime/transfers.h"

/// The checks that buffers, images and shared virtual memory have in common.
namespace weft {

inline constexpr cl_mem_flags kernelAccess =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags hostAccess =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags hostMemory =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void checkFlags(cl_mem_flags flags, cl_mem_flags allowed);
/// An object inside another may narrow its parent's access, and inherits what it does not name.
cl_mem_flags inheritFlags(cl_mem_flags flags, cl_mem_flags parent);
void checkHostPointer(cl_mem_flags flags, const void *hostPointer);
/// The largest object that one of the context's devices can hold.
cl_ulong allocationLimit(const Context &context);

/// A buffer or sub-buffer of the queue's context, and not an image.
Buffer &bufferOf(const Queue &queue, cl_mem handle);
Buffer &hostReadable(Buffer &buffer);
Buffer &hostWritable(Buffer &buffer);

void checkRange(const Buffer &buffer, size_t offset, size_t size);
Box rowIn(Buffer &buffer, size_t offset, size_t size);
Box rowAt(const void *pointer);
Size3 extentOf(const size_t *region);
/// `a * b + sum`, or CL_INVALID_VALUE if that overflows.
size_t multiplyAdd(size_t a, size_t b, size_t sum);

/// The pattern of a fill of `size` bytes from `start`, which is an offset or an address.
std::span<const std::byte> patternOf(const void *pattern, size_t patternSize, size_t start,
                                     size_t size);
void checkMapFlags(cl_map_flags flags);
void checkMigrationFlags(cl_mem_migration_flags flags);

/// A copy between memory objects, or CL_MEM_COPY_OVERLAP.
std::unique_ptr<Command> copyBetweenBuffers(Box from, Box to, const Size3 &extent);
/// Submits a command that maps a box of a memory object, and returns its pointer.
void *submitMap(const Submission &submit, cl_command_type type, const Box &box, const Size3 &extent,
                cl_map_flags flags, cl_bool blocking);

inline Ordering blockingIf(cl_bool blocking) { return {.blocking = blocking != CL_FALSE}; }

} // namespace weft
