#pragma once

#include "flow.h"

namespace differential {

/// The reference: runs each launch, one work-item at a time from barrier to barrier, and returns
/// the arguments as each launch leaves them. It shares nothing with any OpenCL implementation.
///
/// It also decides whether a program may be used as a test. It sets `Node::guarded` where that is
/// enough, and throws `Invalid` for a race, a divergent barrier, an access out of bounds, a read of
/// unwritten local memory, a NaN (whose bits are not specified) or a run that takes too long.
std::vector<Arguments> interpret(Program &program);

} // namespace differential
