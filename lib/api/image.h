#pragma once

#include "api/entry.h"
#include "runtime/kernel.h"

namespace weft {

/// Returns `object` if it is an image, or throws CL_INVALID_MEM_OBJECT.
Buffer &requireImage(Buffer &object);

bool hasImages(const Context &context);
/// Throws CL_INVALID_OPERATION unless one of the context's devices supports images.
void requireImages(const Context &context);

/// Answers the device queries about images. False for other queries.
bool replyForImages(const Target &target, cl_device_info name, const InfoReply &reply);

/// clSetKernelArg for an image and for a sampler, once the size has been checked.
void setImageArgument(Kernel &kernel, cl_uint index, const void *value);
void setSamplerArgument(Kernel &kernel, cl_uint index, const void *value);

} // namespace weft
