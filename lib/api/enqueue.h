#pragma once

#include "api/entry.h"
#include "runtime/event.h"

namespace weft {

/// The last three arguments of a clEnqueue* call, checked before the call does anything.
class Submission {
public:
  Submission(Queue &queue, cl_uint waitCount, const cl_event *waitList, cl_event *eventOut)
      : queue_(queue), eventOut_(eventOut),
        waitList_(listOf(waitCount, waitList, "event_wait_list", CL_INVALID_EVENT_WAIT_LIST)) {
    for (cl_event handle : waitList_)
      queue.context().own(Event::from(handle, CL_INVALID_EVENT_WAIT_LIST));
  }

  void operator()(cl_command_type type, std::unique_ptr<Command> command,
                  Ordering ordering = {}) const {
    const Ref<Event> event = queue_.enqueue(type, std::move(command), waitList_, ordering);
    if (eventOut_) *eventOut_ = event->retain();
  }

private:
  Queue &queue_;
  cl_event *eventOut_;
  std::span<const cl_event> waitList_;
};

} // namespace weft
