#include "support/device_test.h"
#include "weft/support/settings.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace {
const pid_t firstProcess = getpid();
} // namespace

// What the sanitizers ask a program, in the trees of tools/run-sanitizers.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): their names
extern "C" {
/// Tests ask for more memory than there is, and start threads in forked children.
const char *__asan_default_options() { return "allocator_may_return_null=1"; }
const char *__tsan_default_options() {
  return "allocator_may_return_null=1 die_after_fork=0 halt_on_error=1 atexit_sleep_ms=0";
}
/// The compiler is not instrumented, so its atomics would not be seen.
const char *__tsan_default_suppressions() { return "called_from_lib:libweft-compiler.so"; }
/// A forked child lacks the threads that held its parent's memory.
int __lsan_is_turned_off() { return getpid() != firstProcess; }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

int main(int argc, char **argv) try {
  // Tests neither read nor fill the user's cache, and an ICD loader sees only this build.
  setenv(weft::settings::cacheDir.name, (weft::test::scratchFolder() / "cache").c_str(), 1);
  setenv(weft::settings::verifyIr.name, "on", 0);
  // Otherwise a test of a long kernel could end before the optimiser had seen it.
  setenv(weft::settings::quickCode.name, "off", 0);
  setenv("OCL_ICD_VENDORS", WEFT_BUILD_DIR "/etc/OpenCL/vendors", 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
