#include "support/device_test.h"

#include "weft/queries.h"

#include <unistd.h>

#include <cstdlib>

namespace weft::test {

std::string deviceLabel(const testing::TestParamInfo<size_t> &parameter) {
  auto label = info<std::string>(clGetDeviceInfo, devices()[parameter.param], deviceSelectorQuery);
  std::erase(label, ':');
  return label;
}

const std::filesystem::path &scratchFolder() {
  static const struct Folder {
    Folder() {
      std::string pattern = std::filesystem::temp_directory_path() / "weft-test-XXXXXX";
      if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot create " + pattern);
      path = pattern;
    }
    ~Folder() {
      std::error_code ignored;
      if (getpid() == owner) std::filesystem::remove_all(path, ignored);
    }
    std::filesystem::path path;
    pid_t owner = getpid(); ///< A forked child leaves the folder alone.
  } folder;
  return folder.path;
}

} // namespace weft::test
