#pragma once

#include "api/memory.h"
#include "runtime/kernel.h"
#include "runtime/shared_commands.h"

/// What shared virtual memory and unified shared memory have in common.
namespace weft {

/// The device whose driver allocates what the host and every device of the context can reach.
const Device &allocatorOf(const Context &context);

/// In one of the context's blocks, or else in any memory of the process. `name` is the parameter's.
SharedRange rangeAt(const Queue &queue, const void *pointer, size_t size, std::string_view name);

/// A copy between two such ranges, or CL_MEM_COPY_OVERLAP.
std::unique_ptr<Command> copyBetweenPointers(const Queue &queue, void *destination,
                                             const void *source, size_t size);
/// A fill of memory that the queue's device can reach.
std::unique_ptr<Command> fillAtPointer(const Queue &queue, void *pointer, std::string_view name,
                                       const void *pattern, size_t patternSize, size_t size);

/// Answers the device queries of cl_intel_unified_shared_memory. Returns false for others.
bool replyForUnifiedMemory(const Device &device, cl_device_info name, const InfoReply &reply);

} // namespace weft
