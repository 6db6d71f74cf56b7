#include "api/entry.h"
#include "runtime/platform.h"

using namespace weft;

namespace {

std::vector<cl_context_properties> readContextProperties(const cl_context_properties *list) {
  return readProperties(list, CL_INVALID_PROPERTY, [](auto name, auto value) {
    if (name == CL_CONTEXT_PLATFORM)
      Platform::from(reinterpret_cast<cl_platform_id>(value));
    else if (name != CL_CONTEXT_INTEROP_USER_SYNC)
      throw Error(CL_INVALID_PROPERTY, "{} is no context property that Weft takes", nameOf(name));
    else if (value != CL_TRUE && value != CL_FALSE)
      throw Error(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is {}, not a cl_bool", value);
  });
}

/// The callback is also told why its context could not be made.
cl_context createContext(const cl_context_properties *list,
                         const std::function<std::vector<Device *>()> &findDevices,
                         Context::Notify notify, void *data, cl_int *codeOut,
                         const char *call = __builtin_FUNCTION()) {
  try {
    auto properties = readContextProperties(list);
    checkCallback(notify, data);
    const Ref<Context> context = make<Context>(findDevices(), std::move(properties), notify, data);
    give(codeOut, CL_SUCCESS);
    return context->retain();
  } catch (const std::exception &) {
    give(codeOut, reportException(call, Listener{notify, data}));
    return nullptr;
  }
}

} // namespace

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices, Context::Notify notify, void *data,
                           cl_int *codeOut) {
  const auto findDevices = [&] {
    return distinctDevices(nonEmptyListOf(count, devices, "devices"),
                           [](cl_device_id handle) -> Device & { return Device::from(handle); });
  };
  return createContext(properties, findDevices, notify, data, codeOut);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   Context::Notify notify, void *data, cl_int *codeOut) {
  const auto findDevices = [&] {
    checkDeviceType(type);
    return Platform::instance().devices(type);
  };
  return createContext(properties, findDevices, notify, data, codeOut);
}

cl_int clRetainContext(cl_context handle) {
  return guarded(handle, [](Context &context) { context.retain(); });
}

cl_int clReleaseContext(cl_context handle) {
  return guarded(handle, [](Context &context) { context.release(); });
}

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t size, void *value,
                        size_t *sizeOut) {
  return guarded(handle, [&](Context &context) {
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return reply(context.references());
    case CL_CONTEXT_NUM_DEVICES: return reply(cl_uint(context.devices().size()));
    case CL_CONTEXT_DEVICES: return reply(handlesOf(context.devices()));
    case CL_CONTEXT_PROPERTIES: return reply(context.properties());
    default: throw unknownQuery(name);
    }
  });
}

cl_int clSetContextDestructorCallback(cl_context handle,
                                      void(CL_CALLBACK *notify)(cl_context, void *), void *data) {
  return guarded(handle, [&](Context &context) {
    context.destructorCallbacks.add(required(notify, "pfn_notify"), data);
  });
}
