#pragma once

#include "api/entry.h"

namespace weft {

/// Answers the device queries about what OpenCL C can do, from the table that also gives kernels
/// their feature macros. Returns false for other queries.
bool replyForLanguage(const Target &target, cl_device_info name, const InfoReply &reply);

} // namespace weft
