#include "runtime/platform.h"
#include "api/command_buffer.h"
#include "api/entry.h"
#include "api/versions.h"
#include "runtime/plugins.h"
#include "weft/queries.h"
#include "weft/support/newer_opencl.h"

using namespace weft;

namespace {

/// The specification leaves a null platform to the implementation.
cl_platform_id orWeft(cl_platform_id handle) {
  return handle ? handle : Platform::instance().handle();
}

/// Answers a call that lists handles.
template <class Raw>
void giveList(const std::function<std::vector<Raw>()> &find, cl_uint room, Raw *out,
              cl_uint *countOut) {
  if (out && room == 0) throw Error(CL_INVALID_VALUE, "num_entries is 0, but a list is given");
  if (!out && !countOut) throw Error(CL_INVALID_VALUE, "neither the list nor its length is wanted");
  give(countOut, 0);
  const std::vector<Raw> all = find();
  if (out) std::copy_n(all.begin(), std::min<size_t>(room, all.size()), out);
  give(countOut, all.size());
}

} // namespace

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *countOut) {
  return guarded([&] {
    giveList<cl_platform_id>([] { return std::vector{Platform::instance().handle()}; }, room,
                             platforms, countOut);
  });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *platforms, cl_uint *countOut) {
  bool isListed = false;
  if (const cl_int code = guarded([&] { isListed = !Platform::staysUnlisted(); })) return code;
  if (isListed) return clGetPlatformIDs(room, platforms, countOut);
  give(countOut, 0);
  return CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int clGetPlatformInfo(cl_platform_id handle, cl_platform_info name, size_t size, void *value,
                         size_t *sizeOut) {
  return guarded(orWeft(handle), [&](Platform &platform) {
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_PLATFORM_PROFILE: return reply(profileText);
    case CL_PLATFORM_VERSION: return reply(versionText());
    case CL_PLATFORM_NUMERIC_VERSION: return reply(openclVersion());
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return reply("Weft");
    case CL_PLATFORM_EXTENSIONS:
      return reply(spaceSeparated(extensionsOf(platform.commonFeatures())));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return reply(extensionsOf(platform.commonFeatures()));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply(cl_ulong{1});
    case CL_PLATFORM_ICD_SUFFIX_KHR: return reply("WEFT");
    case platformNotesQuery: return reply(platform.notes());
    default: throw unknownQuery(name);
    }
  });
}

cl_int clGetDeviceIDs(cl_platform_id handle, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *countOut) {
  // An ICD loader counts each type of device to sort the platforms, so that is not logged.
  const bool mayBeLoader = !devices && isInstallableClientDriver();
  const cl_int code = guarded(orWeft(handle), [&](Platform &platform) {
    checkDeviceType(type);
    giveList<cl_device_id>(
        [&] {
          return handlesOf(mayBeLoader ? platform.devicesOfType(type) : platform.devices(type));
        },
        room, devices, countOut);
  });
  return code == CL_SUCCESS && mayBeLoader && *countOut == 0 ? CL_DEVICE_NOT_FOUND : code;
}

void *clGetExtensionFunctionAddress(const char *name) {
#define WEFT_FUNCTION(function)                                                                    \
  {                                                                                                \
    #function, reinterpret_cast<void *>(&(function))                                               \
  }
  const std::pair<std::string_view, void *> functions[] = {
      WEFT_FUNCTION(clCreateCommandQueueWithPropertiesKHR),
      WEFT_FUNCTION(clCreateProgramWithILKHR),
      WEFT_FUNCTION(clDeviceMemAllocINTEL),
      WEFT_FUNCTION(clEnqueueMemAdviseINTEL),
      WEFT_FUNCTION(clEnqueueMemFillINTEL),
      WEFT_FUNCTION(clEnqueueMemcpyINTEL),
      WEFT_FUNCTION(clEnqueueMigrateMemINTEL),
      WEFT_FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR),
      WEFT_FUNCTION(clGetMemAllocInfoINTEL),
      WEFT_FUNCTION(clHostMemAllocINTEL),
      WEFT_FUNCTION(clIcdGetPlatformIDsKHR),
      WEFT_FUNCTION(clMemBlockingFreeINTEL),
      WEFT_FUNCTION(clMemFreeINTEL),
      WEFT_FUNCTION(clSetKernelArgDevicePointerEXT),
      WEFT_FUNCTION(clSetKernelArgMemPointerINTEL),
      WEFT_FUNCTION(clSharedMemAllocINTEL),
  };
#undef WEFT_FUNCTION
  for (const auto &[known, address] : functions)
    if (name && name == known) return address;
  return name ? findCommandBufferFunction(name) : nullptr;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id handle, const char *name) {
  return Platform::isValid(handle) ? clGetExtensionFunctionAddress(name) : nullptr;
}

// Unloading is a hint, and built programs need the compiler until their last launch.
cl_int clUnloadPlatformCompiler(cl_platform_id handle) {
  return guarded(handle, [](Platform &) {});
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }
