// Prints each platform with its numbers of CPUs and GPUs, and whether CUDA has been loaded.
//
// The argument is the ICD loader to open. With `unsorted` the program finds the drivers itself, as
// Khronos's loader and NVIDIA's do: those in OCL_ICD_FILENAMES, and then those in the folder
// OCL_ICD_VENDORS, one at a time and in the folder's order.

#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

namespace {

std::vector<cl_platform_id> platforms;

void addPlatforms(void *function) {
  const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(function);
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS) return;
  platforms.resize(platforms.size() + count);
  list(count, &*(platforms.end() - count), nullptr);
}

void addDriver(const std::string &library) {
  const bool isKnown =
      dlopen(library.c_str(), RTLD_NOW | RTLD_NOLOAD) && library.ends_with("libweft.so");
  if (void *handle = dlopen(library.c_str(), RTLD_NOW); handle && !isKnown)
    addPlatforms(reinterpret_cast<void *(*)(const char *)>(
        dlsym(handle, "clGetExtensionFunctionAddress"))("clIcdGetPlatformIDsKHR"));
}

void addDriversUnsorted() {
  const char *names = std::getenv("OCL_ICD_FILENAMES");
  std::istringstream named(names ? names : "");
  for (std::string library; std::getline(named, library, ':');) addDriver(library);
  for (const auto &file : std::filesystem::directory_iterator(std::getenv("OCL_ICD_VENDORS")))
    if (std::string library; std::getline(std::ifstream(file.path()), library)) addDriver(library);
}

} // namespace

int main(int, char **argv) try {
  if (std::string_view(argv[1]) == "unsorted")
    addDriversUnsorted();
  else
    addPlatforms(dlsym(dlopen(argv[1], RTLD_NOW), "clGetPlatformIDs"));

  for (cl_platform_id platform : platforms) {
    const cl_icd_dispatch &api = **reinterpret_cast<cl_icd_dispatch **>(platform);
    std::array<char, 64> name{};
    cl_uint cpus = 0, gpus = 0;
    api.clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, nullptr, &cpus);
    api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, nullptr, &gpus);
    std::cout << name.data() << ' ' << cpus << '+' << gpus << ", ";
  }
  std::cout << (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) ? "CUDA" : "no CUDA");
  return 0;
} catch (const std::exception &error) {
  std::cout << error.what();
  return 1;
}
