#pragma once

#include "compilation.h"

namespace weft {

/// Prints the plan of each region, in the form of a compiler's diagnostics. `forbidden` says why
/// the regions without sub-group functions have none, if that is so.
std::string explainPlans(Compilation &compilation, std::optional<Reason> forbidden);

} // namespace weft
