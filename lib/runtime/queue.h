#pragma once

#include "runtime/command.h"
#include "runtime/context.h"

namespace weft {

class Queue : public Object<_cl_command_queue> {
public:
  static constexpr std::string_view noun = "command queue";
  static constexpr cl_command_queue_properties supportedFlags =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context &context, Device &device, cl_command_queue_properties flags,
        std::vector<cl_queue_properties> properties);
  ~Queue();

  Context &context() const { return *context_; }
  Device &device() const { return device_; }
  cl_command_queue_properties flags() const { return flags_; }
  const std::vector<cl_queue_properties> &properties() const { return properties_; }
  bool inOrder() const { return !(flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  bool profiles() const { return flags_ & CL_QUEUE_PROFILING_ENABLE; }

  /// `command` is null if there is nothing to do but keep order. A blocking call throws if the
  /// command fails.
  Ref<Event> enqueue(cl_command_type type, std::unique_ptr<Command> command,
                     std::span<const cl_event> waitList, Ordering ordering = {});
  void flush() { context_->scheduler().flush(*this); }
  void finish();
  void abandon() { flush(); }

  driver::Stream &stream() const { return *stream_; }
  /// Held while calling an asynchronous stream.
  std::mutex streamMutex;
  Backlog backlog;
  /// When its last profiled command ended.
  std::atomic<cl_ulong> lastEnd{0};

private:
  void reportFault();

  Ref<Context> context_;
  Device &device_;
  cl_command_queue_properties flags_;
  std::vector<cl_queue_properties> properties_;
  std::unique_ptr<driver::Stream> stream_;
};

} // namespace weft
