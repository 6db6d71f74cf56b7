#pragma once

#include <CL/cl_icd.h>

#include <filesystem>
#include <string>
#include <vector>

namespace weft::tools {

/// Throws unless the call that is named succeeded.
void check(cl_int status, const char *call);

/// A platform of an installable client driver. It is called through its own dispatch table, so no
/// ICD loader is needed, and no other driver is loaded beside it.
class Platform {
public:
  /// The library's first platform that has a device, or else its first. The library stays loaded.
  explicit Platform(const std::filesystem::path &library);

  const cl_icd_dispatch &api() const { return **reinterpret_cast<cl_icd_dispatch **>(handle_); }
  std::vector<cl_device_id> devices() const;

  std::string text(cl_platform_info query) const {
    return textOf(api().clGetPlatformInfo, handle_, query);
  }
  std::string text(cl_device_id device, cl_device_info query) const {
    return textOf(api().clGetDeviceInfo, device, query);
  }
  template <class T> T number(cl_device_id device, cl_device_info query) const {
    T answer{};
    check(api().clGetDeviceInfo(device, query, sizeof answer, &answer, nullptr), "clGetDeviceInfo");
    return answer;
  }

  /// The answer to any info query that gives a string.
  template <class Query, class... Arguments>
  static std::string textOf(Query query, Arguments... arguments) {
    size_t size = 0;
    check(query(arguments..., 0, nullptr, &size), "an info query");
    std::vector<char> answer(size + 1);
    check(query(arguments..., size, answer.data(), nullptr), "an info query");
    return answer.data();
  }

private:
  cl_platform_id handle_ = nullptr;
};

/// Calls a function whose last parameter receives the status, and checks that.
template <class Handle, class... Parameters, class... Arguments>
Handle create(const char *call, Handle (*function)(Parameters...), Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Handle handle = function(arguments..., &status);
  check(status, call);
  return handle;
}

} // namespace weft::tools
