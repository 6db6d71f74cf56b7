#pragma once

#include "machine.h"
#include "weft/driver/driver.h"

namespace weft::cpu {

/// The CPU device as the machine and the settings make it. A bad setting is noted and ignored.
driver::Properties describeDevice(const Machine &machine, driver::Host &host);

/// A sub-device of `parent` that has `units`.
driver::Properties describePart(driver::Properties parent, const Units &units);

} // namespace weft::cpu
