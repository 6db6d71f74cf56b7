#pragma once

#include "weft/support/jobs.h"

namespace weft {

/// One thread at most for each processor that the process may use, started at need. `exit` does not
/// wait for them, and a forked child gets new ones.
Jobs &jobPool();

} // namespace weft
