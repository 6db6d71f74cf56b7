#include "runtime/queue.h"

#include "runtime/background.h"
#include "runtime/event.h"

namespace weft {

Queue::Queue(Context &context, Device &device, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties)
    : context_(context), device_(device), flags_(flags), properties_(std::move(properties)),
      stream_(device.driver().openStream()) {
  Background::instance().add(*this);
}

Queue::~Queue() { Background::instance().remove(*this); }

Ref<Event> Queue::enqueue(cl_command_type type, std::unique_ptr<Command> command,
                          std::span<const cl_event> waitList, Ordering ordering) {
  Ref<Event> event = make<Event>(*this, type, std::move(command));
  context_->scheduler().enqueue(*event, waitList, ordering);
  if (ordering.blocking) {
    context_->scheduler().wait(*event);
    reportFault();
    if (event->status() < 0) throw Error(event->status(), "an event in the wait list has failed");
  }
  return event;
}

void Queue::finish() {
  const Ref<Queue> held(*this); // A callback or another thread may release it meanwhile.
  context_->scheduler().finish(*this);
  reportFault();
}

/// Without this, an application that keeps no events would take a failed kernel for a good one.
void Queue::reportFault() {
  if (const cl_int code = context_->scheduler().takeFault(*this))
    throw Error(code, "a command in the queue has failed");
}

} // namespace weft
