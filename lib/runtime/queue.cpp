#include "runtime/queue.h"

#include "runtime/background.h"
#include "runtime/event.h"

namespace weft {

Queue::Queue(Context &context, Device &device, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties)
    : context_(context), device_(device), flags_(flags), properties_(std::move(properties)) {
  lanes_[0].stream = device.driver().openStream();
  context.addQueue(*this);
  try {
    Background::instance().add(*this);
  } catch (...) {
    context.removeQueue(*this);
    throw;
  }
}

Queue::~Queue() {
  Background::instance().remove(*this);
  context_->removeQueue(*this);
}

void Queue::setFlags(cl_command_queue_properties flags) {
  if ((flags ^ flags_) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    context_->scheduler().finish(*this);
  flags_ = flags;
}

Queue::Lane &Queue::chooseLane() {
  if (inOrder()) return lanes_[0];
  Lane &lane = *std::ranges::min_element(lanes_, {}, [](Lane &one) { return one.commands.load(); });
  if (!lane.stream) lane.stream = device_.driver().openStream();
  return lane;
}

Ref<Event> Queue::enqueue(cl_command_type type, std::unique_ptr<Command> command,
                          std::span<const cl_event> waitList, Ordering ordering) {
  Ref<Event> event = make<Event>(*this, type, std::move(command), ordering.blocking);
  context_->scheduler().enqueue(*event, waitList, ordering);
  if (ordering.blocking) {
    context_->scheduler().wait(*event);
    reportFault(/*isForCommand=*/true);
    if (event->status() < 0) throw Error(event->status(), "an event in the wait list has failed");
  }
  return event;
}

void Queue::finish() {
  const Ref<Queue> held(*this); // A callback or another thread may release it meanwhile.
  context_->scheduler().finish(*this);
  reportFault(/*isForCommand=*/false);
}

/// Without this, an application that keeps no events would take a failed kernel for a good one.
void Queue::reportFault(bool isForCommand) {
  if (const cl_int code = context_->scheduler().takeFault(*this, isForCommand))
    throw Error(code, "a command in the queue has failed");
}

} // namespace weft
