#pragma once

#include "weft/driver/driver.h"
#include "weft/support/fork_gate.h"

#include <string>
#include <vector>

/// The parts of Weft that are libraries of their own, found from this library's path. They stay
/// loaded for the rest of the process.
namespace weft {

/// Holds back `fork` while parts are loaded and devices are found.
ForkGate::Pass holdBackFork();

/// True in libweft.so, and false in Weft's own libOpenCL.so.1, beside which there is no platform.
bool isInstallableClientDriver();

/// The names of the installed drivers, sorted.
std::vector<std::string> installedDrivers();

driver::FindDevices &loadDriver(const std::string &name);

/// Loads the compiler at the first call, or throws CL_COMPILER_NOT_AVAILABLE.
const Compiler &compiler();
bool compilerIsInstalled();
/// Whether the SPIR-V helper is installed too. OpenCL 3.1 depends on it.
bool readsSpirv();

} // namespace weft
