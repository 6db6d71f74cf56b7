#pragma once

#include "weft/support/newer_opencl.h"

#include <CL/cl_icd.h>

namespace weft {

/// The table of Debian's Khronos headers ends with OpenCL 3.0.
struct DispatchTable : cl_icd_dispatch {
  decltype(&::clGetKernelSuggestedLocalWorkSize) clGetKernelSuggestedLocalWorkSize;
};

} // namespace weft
