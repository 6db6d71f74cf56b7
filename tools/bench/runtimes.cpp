#include "bench/runtimes.h"

#include "common/system.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>

namespace weft::tools {
namespace {

namespace fs = std::filesystem;

constexpr const char *standardVendors = "/etc/OpenCL/vendors";

/// The usable runtimes in a folder of `.icd` files, one such file or a library, each named after
/// its file, and why the others cannot be used.
struct Vendors {
  Vendors(const Runner &runner, const fs::path &path, const std::string &weftDevices = "") {
    std::set<fs::path> files{path};
    if (fs::is_directory(path) || path == standardVendors) {
      files.clear();
      std::error_code absent;
      for (const fs::path &file : fs::directory_iterator(path, absent))
        if (file.extension() == ".icd") files.insert(file);
    }
    for (const fs::path &file : files) {
      try {
        const Source source{libraryOf(file), weftDevices};
        auto facts = runner.run(source, {"identify"});
        runtimes.push_back(
            {file.stem(), source, facts["platform"], facts["version"], facts["device"]});
      } catch (const Failure &error) {
        problems += fmt::format("\n  {}: {}", file.string(), error.what());
      }
    }
  }

  /// A bare name that is not a file here is left for the dynamic linker to find.
  static fs::path libraryOf(const fs::path &file) {
    if (file.extension() != ".icd") return fs::exists(file) ? fs::absolute(file) : file;
    if (!fs::is_regular_file(file)) throw Failure("there is no such file");
    const std::vector<std::string> lines = linesOf(readFile(file));
    if (lines.empty() || lines[0].empty()) throw Failure("it names no library");
    return lines[0].substr(0, lines[0].find_last_not_of(" \t") + 1);
  }

  std::vector<Runtime> runtimes;
  std::string problems;
};

fs::path systemVendors() {
  const char *chosen = std::getenv("OCL_ICD_VENDORS");
  return chosen && *chosen ? chosen : standardVendors;
}

Runtime findAt(const Runner &runner, const fs::path &path) {
  const Vendors vendors(runner, path);
  if (vendors.runtimes.empty())
    throw BadInput("{} has no usable OpenCL runtime{}", path.string(), vendors.problems);
  return vendors.runtimes[0];
}

/// `name` is `weft` or `weft:DEVICE`.
Runtime findWeft(const Runner &runner, const std::string &name) {
  const size_t colon = name.find(':');
  if (colon == std::string::npos) return findAt(runner, installed(WEFT_LIBRARY));
  const std::string device = name.substr(colon + 1);
  const Vendors vendors(runner, installed(WEFT_LIBRARY), device);
  if (vendors.runtimes.empty())
    throw BadInput("Weft has no device '{}'; 'weft devices' lists them", device);
  return vendors.runtimes[0];
}

Runtime findNamed(const Vendors &vendors, const std::string &name) {
  std::string choices = "weft";
  for (const Runtime &runtime : vendors.runtimes) {
    if (strcasestr(runtime.name.c_str(), name.c_str()) ||
        strcasestr(runtime.platform.c_str(), name.c_str()))
      return runtime;
    choices += fmt::format(", {} ({})", runtime.name, runtime.platform);
  }
  throw BadInput("no installed platform is named '{}'; the choices are NAME=VENDORS, {}{}", name,
                 choices, vendors.problems);
}

} // namespace

std::vector<Runtime> findRuntimes(const Runner &runner, std::vector<std::string> names, bool all) {
  std::optional<Vendors> system; // loading every driver takes a while, so only at need
  const auto installedVendors = [&]() -> const Vendors & {
    return system ? *system : system.emplace(runner, systemVendors());
  };

  if (names.empty()) names = {"weft"};
  std::vector<Runtime> runtimes;
  for (const std::string &word : names) {
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (name.empty() || equals == word.size() - 1 || name.find('/') != std::string::npos)
      throw BadInput("'{}' is neither a platform's name nor NAME=VENDORS", word);
    if (std::ranges::count(runtimes, name, &Runtime::name))
      throw BadInput("two runtimes are named '{}'", name);
    runtimes.push_back(equals != std::string::npos ? findAt(runner, word.substr(equals + 1))
                       : strcasecmp(name.substr(0, name.find(':')).c_str(), "weft") == 0
                           ? findWeft(runner, name)
                           : findNamed(installedVendors(), name));
    runtimes.back().name = name;
  }
  if (!all) return runtimes;

  for (const Runtime &runtime : installedVendors().runtimes)
    if (std::ranges::none_of(runtimes, [&](const Runtime &chosen) {
          return chosen.name == runtime.name || chosen.source.library == runtime.source.library;
        }))
      runtimes.push_back(runtime);
  if (!system->problems.empty()) fmt::print(stderr, "weft: left out:{}\n", system->problems);
  return runtimes;
}

} // namespace weft::tools
