#include "support/device_test.h"
#include "weft/settings.h"

#include <cstdlib>
#include <iostream>

int main(int argc, char **argv) try {
  // Tests neither read nor fill the user's cache, and an ICD loader sees only this build.
  setenv(weft::settings::cacheDir.name, (weft::test::scratchFolder() / "cache").c_str(), 1);
  setenv("OCL_ICD_VENDORS", WEFT_BUILD_DIR "/etc/OpenCL/vendors", 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
