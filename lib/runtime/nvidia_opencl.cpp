#include "runtime/nvidia_opencl.h"

#include "weft/support/setting_values.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace weft {
namespace {

namespace fs = std::filesystem;

/// A driver that an ICD loader is told of.
struct Registration {
  std::string library;
  fs::path file; ///< The `.icd` file. Empty if a variable names the library.

  bool isNvidias() const {
    return fs::path(library).filename().string().starts_with("libnvidia-opencl") ||
           file.filename().string().starts_with("nvidia");
  }
};

Registration readIcdFile(const fs::path &file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return {std::string(settings::trimmed(line)), file};
}

/// OPENCL_VENDOR_PATH is ocl-icd's.
fs::path systemFolder() {
  const std::string_view chosen = settings::textOf("OPENCL_VENDOR_PATH");
  return chosen.empty() ? "/etc/OpenCL/vendors" : chosen;
}

/// A folder, or for ocl-icd one `.icd` file or one library.
fs::path vendors() {
  const std::string_view chosen = settings::textOf("OCL_ICD_VENDORS");
  return chosen.empty() ? systemFolder() : chosen;
}

/// In the order in which Khronos's loader goes through them.
std::vector<Registration> registrations() {
  std::vector<Registration> all;
  std::istringstream named{std::string(settings::textOf("OCL_ICD_FILENAMES"))};
  for (std::string library; std::getline(named, library, ':');) all.push_back({library});

  const fs::path place = vendors();
  std::error_code ignored;
  if (fs::is_directory(place, ignored)) {
    for (const fs::path &file : fs::directory_iterator(place, ignored))
      if (file.extension() == ".icd") all.push_back(readIcdFile(file));
  } else if (place.extension() == ".icd") {
    const bool isSystems = !place.has_parent_path() && fs::exists(systemFolder() / place, ignored);
    all.push_back(readIcdFile(isSystems ? systemFolder() / place : place));
  } else {
    all.push_back({place});
  }
  std::erase_if(all, [](const Registration &driver) { return driver.library.empty(); });
  return all;
}

std::vector<std::string> loadedLibraries() {
  std::vector<std::string> paths;
  const auto add = [](dl_phdr_info *library, size_t, void *list) {
    static_cast<std::vector<std::string> *>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

/// Null if the library is not loaded.
void *handleOf(const std::string &library) {
  void *handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle) dlclose(handle);
  return handle;
}

/// A container or a login node may have the files of NVIDIA's driver, and no library or no card.
/// A loader makes this call too, so it starts nothing that would not be started.
bool hasPlatform(const std::string &library) {
  void *handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!handle) return false;
  auto *lookUp =
      reinterpret_cast<void *(*)(const char *)>(dlsym(handle, "clGetExtensionFunctionAddress"));
  auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(lookUp ? lookUp("clIcdGetPlatformIDsKHR")
                                                                 : nullptr);
  cl_uint platforms = 0;
  return list && list(0, nullptr, &platforms) == CL_SUCCESS && platforms > 0;
}

bool isThisLibrary(const std::string &library) {
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&findNvidiaOpenCl), &self);
  return handleOf(library) == handleOf(self.dli_fname);
}

/// A loader has its folder open while it goes through it. A program that opens Weft by itself does
/// not, nor does a loader that was built with another folder, as conda's is.
bool isBeingRead(const fs::path &folder) {
  std::error_code ignored;
  for (const fs::path &descriptor : fs::directory_iterator("/proc/self/fd", ignored))
    if (fs::equivalent(descriptor, folder, ignored)) return true;
  return false;
}

} // namespace

std::optional<std::string> findNvidiaOpenCl() {
  std::vector<Registration> candidates = registrations();
  bool hasLoader = false;
  for (std::string &library : loadedLibraries()) {
    hasLoader |= fs::path(library).filename().string().starts_with("libOpenCL");
    candidates.push_back({std::move(library)});
  }
  for (const Registration &driver : candidates)
    if (driver.isNvidias() && (!hasLoader || handleOf(driver.library)) &&
        hasPlatform(driver.library))
      return driver.library;
  return std::nullopt;
}

bool wouldDisplaceNvidiaOpenCl() {
  const std::vector<Registration> all = registrations();
  const auto nvidia = std::ranges::find_if(all, &Registration::isNvidias);
  if (nvidia == all.end() || nvidia->file.empty()) return false;
  // A library that is named in OCL_ICD_FILENAMES is meant to come first.
  const auto keepsItsPlace = [](const Registration &driver) {
    return handleOf(driver.library) && (driver.file.empty() || !isThisLibrary(driver.library));
  };
  return std::ranges::none_of(all, keepsItsPlace) && isBeingRead(vendors()) &&
         hasPlatform(nvidia->library);
}

} // namespace weft
