#include "api/enqueue.h"

#include <CL/cl_ext.h>

using namespace weft;

namespace {

/// For the calls of OpenCL 1.x, which know of no on-device queues.
void checkLegacyFlags(cl_command_queue_properties flags) {
  if (flags & ~Queue::supportedFlags)
    throw Error(CL_INVALID_VALUE, "unknown queue properties in {}", namesOf("CL_QUEUE_", flags));
}

void checkFlags(cl_command_queue_properties flags) {
  constexpr cl_command_queue_properties onDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  checkLegacyFlags(flags & ~onDevice);
  if (!(flags & onDevice)) return;
  if (!(flags & CL_QUEUE_ON_DEVICE) || !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
    throw Error(CL_INVALID_VALUE, "the queue properties {} cannot be combined",
                namesOf("CL_QUEUE_", flags));
  throw Error(CL_INVALID_QUEUE_PROPERTIES, "the device has no on-device queues");
}

} // namespace

cl_command_queue clCreateCommandQueueWithProperties(cl_context handle, cl_device_id deviceHandle,
                                                    const cl_queue_properties *list,
                                                    cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    Device &device = context.device(deviceHandle);
    cl_command_queue_properties flags = 0;
    bool hasSize = false;
    auto properties = readProperties(list, CL_INVALID_VALUE, [&](auto name, auto value) {
      if (name == CL_QUEUE_PROPERTIES)
        flags = value;
      else if (name == CL_QUEUE_SIZE)
        hasSize = true;
      else
        throw Error(CL_INVALID_VALUE, "{} is no queue property that Weft takes", nameOf(name));
    });
    checkFlags(flags);
    if (hasSize) throw Error(CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for on-device queues");
    return make<Queue>(context, device, flags, std::move(properties))->retain();
  });
}

cl_command_queue clCreateCommandQueueWithPropertiesKHR(cl_context handle, cl_device_id device,
                                                       const cl_queue_properties_khr *list,
                                                       cl_int *codeOut) {
  return clCreateCommandQueueWithProperties(handle, device, list, codeOut);
}

cl_command_queue clCreateCommandQueue(cl_context handle, cl_device_id deviceHandle,
                                      cl_command_queue_properties flags, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    Device &device = context.device(deviceHandle);
    checkLegacyFlags(flags);
    return make<Queue>(context, device, flags, std::vector<cl_queue_properties>{})->retain();
  });
}

cl_int clRetainCommandQueue(cl_command_queue handle) {
  return guarded(handle, [](Queue &queue) { queue.retain(); });
}

cl_int clReleaseCommandQueue(cl_command_queue handle) {
  return guarded(handle, [](Queue &queue) { queue.release(); });
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t size,
                             void *value, size_t *sizeOut) {
  return guarded(handle, [&](Queue &queue) {
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_QUEUE_CONTEXT: return reply(queue.context().handle());
    case CL_QUEUE_DEVICE: return reply(queue.device().handle());
    case CL_QUEUE_REFERENCE_COUNT: return reply(queue.references());
    case CL_QUEUE_PROPERTIES: return reply(queue.flags());
    case CL_QUEUE_PROPERTIES_ARRAY: return reply(queue.properties());
    case CL_QUEUE_DEVICE_DEFAULT: return reply(cl_command_queue{});
    case CL_QUEUE_SIZE: throw Error(CL_INVALID_COMMAND_QUEUE, "only an on-device queue has a size");
    default: throw unknownQuery(name);
    }
  });
}

// As in OpenCL 1.0, no other thread may be using the queue.
cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties flags,
                                 cl_bool enable, cl_command_queue_properties *oldFlags) {
  return guarded(handle, [&](Queue &queue) {
    checkLegacyFlags(flags);
    give(oldFlags, queue.flags());
    queue.setFlags(enable ? queue.flags() | flags : queue.flags() & ~flags);
  });
}

cl_int clFlush(cl_command_queue handle) {
  return guarded(handle, [](Queue &queue) { queue.flush(); });
}

cl_int clFinish(cl_command_queue handle) {
  return guarded(handle, [](Queue &queue) { queue.finish(); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue handle, cl_uint waitCount,
                                   const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_MARKER, nullptr, {.followsAllEarlier = waitCount == 0});
  });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue handle, cl_uint waitCount,
                                    const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_BARRIER, nullptr,
           {.followsAllEarlier = waitCount == 0, .precedesAllLater = true});
  });
}

cl_int clEnqueueMarker(cl_command_queue handle, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, 0, nullptr, required(eventOut, "event"));
    submit(CL_COMMAND_MARKER, nullptr, {.followsAllEarlier = true});
  });
}

cl_int clEnqueueBarrier(cl_command_queue handle) {
  return clEnqueueBarrierWithWaitList(handle, 0, nullptr, nullptr);
}

cl_int clEnqueueWaitForEvents(cl_command_queue handle, cl_uint count, const cl_event *events) {
  return guarded(handle, [&](Queue &queue) {
    for (cl_event event : nonEmptyListOf(count, events, "event_list")) Event::from(event);
    const Submission submit(queue, count, events, nullptr);
    submit(CL_COMMAND_BARRIER, nullptr, {.precedesAllLater = true});
  });
}
