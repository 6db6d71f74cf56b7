#pragma once

#include <optional>
#include <string>

/// NVIDIA's own OpenCL, which stays a program's first platform when Weft is installed beside it.
///
/// ocl-icd loads every driver and then sorts the platforms by their GPUs, so it is enough that Weft
/// offers none. Khronos's loader and NVIDIA's list the drivers in the order of their folder.
namespace weft {

/// The library of NVIDIA's OpenCL, if it has a platform and the process's ICD loader has loaded it.
/// In a process with no loader, such as `weft devices`, it is enough that a loader would.
std::optional<std::string> findNvidiaOpenCl();

/// Whether a loader that does not sort is asking for its first platform, and has NVIDIA's to come.
bool wouldDisplaceNvidiaOpenCl();

} // namespace weft
