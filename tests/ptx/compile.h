#pragma once

#include "weft/driver/target.h"

#include <string>
#include <vector>

namespace weft::test {

/// The variant of nearly every launch.
inline const Variant ordinaryLaunch{.zeroOffset = true, .smallIds = true, .distinctBuffers = true};

struct PtxJob {
  std::string source, options, architecture = "sm_75";
  Variant variant = ordinaryLaunch; ///< A kernel's required size is added, as the driver does.
};

/// The PTX module of each kernel. Throws with the log if the build fails.
std::vector<std::string> compileToPtx(const PtxJob &job);

} // namespace weft::test
