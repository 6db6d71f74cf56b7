#include "runtime/event.h"
#include "api/entry.h"

using namespace weft;

cl_event clCreateUserEvent(cl_context handle, cl_int *codeOut) {
  return creating(handle, codeOut, [](Context &context) { return make<Event>(context)->retain(); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return guarded(handle, [&](Event &event) {
    if (event.queue()) throw Error(CL_INVALID_EVENT, "the event is not a user event");
    if (status > CL_COMPLETE)
      throw Error(CL_INVALID_VALUE, "the status is {}, neither CL_COMPLETE nor negative", status);
    if (!event.context().scheduler().completeUserEvent(event, status))
      throw Error(CL_INVALID_OPERATION, "the event's status has already been set");
  });
}

cl_int clRetainEvent(cl_event handle) {
  return guarded(handle, [](Event &event) { event.retain(); });
}

cl_int clReleaseEvent(cl_event handle) {
  return guarded(handle, [](Event &event) { event.release(); });
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
  if (const cl_int code = guarded([&] { nonEmptyListOf(count, events, "event_list"); }))
    return code;
  return guarded(events[0], [&](Event &first) {
    const std::span list(events, count);
    for (cl_event handle : list) first.context().own(Event::from(handle));
    if (!Event::waitForAll(list))
      throw Error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event in the list has failed");
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, EventCallback::Function notify,
                          void *data) {
  return guarded(handle, [&](Event &event) {
    if (status != CL_SUBMITTED && status != CL_RUNNING && status != CL_COMPLETE)
      throw Error(CL_INVALID_VALUE, "{} is not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", status);
    event.addCallback(status, required(notify, "pfn_notify"), data);
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t size, void *value,
                      size_t *sizeOut) {
  return guarded(handle, [&](Event &event) {
    const InfoReply reply(size, value, sizeOut);
    Queue *queue = event.queue();
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return reply(queue ? queue->handle() : nullptr);
    case CL_EVENT_CONTEXT: return reply(event.context().handle());
    case CL_EVENT_COMMAND_TYPE: return reply(event.commandType());
    case CL_EVENT_REFERENCE_COUNT: return reply(event.references());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      if (queue && !event.isDone()) queue->poll();
      return reply(event.status());
    default: throw unknownQuery(name);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t size, void *value,
                               size_t *sizeOut) {
  return guarded(handle, [&](Event &event) {
    if (!event.isProfiled())
      throw Error(CL_PROFILING_INFO_NOT_AVAILABLE,
                  "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
    if (event.status() != CL_COMPLETE)
      throw Error(CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return reply(event.times().queued);
    case CL_PROFILING_COMMAND_SUBMIT: return reply(event.times().submitted);
    case CL_PROFILING_COMMAND_START: return reply(event.times().started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return reply(event.times().ended);
    default: throw unknownQuery(name);
    }
  });
}
