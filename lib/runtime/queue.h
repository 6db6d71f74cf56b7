#pragma once

#include "runtime/command.h"
#include "runtime/context.h"
#include "runtime/timeline.h"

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
  cl_command_queue_properties flags() const { return flags_.load(std::memory_order_relaxed); }
  /// For the commands to come. A change of order first waits for those that it has.
  void setFlags(cl_command_queue_properties flags);
  const std::vector<cl_queue_properties> &properties() const { return properties_; }
  bool inOrder() const { return !(flags() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  bool profiles() const { return flags() & CL_QUEUE_PROFILING_ENABLE; }

  /// `command` is null if there is nothing to do but keep order. A blocking call throws if the
  /// command fails.
  Ref<Event> enqueue(cl_command_type type, std::unique_ptr<Command> command,
                     std::span<const cl_event> waitList, Ordering ordering = {});
  void flush() { context_->scheduler().flush(*this); }
  void poll() { context_->scheduler().poll(*this); }
  void finish();
  void abandon() { flush(); }

  /// A stream, and how many commands are in it if it is asynchronous.
  struct Lane {
    std::unique_ptr<driver::Stream> stream;
    std::atomic<size_t> commands{0};
    const Event *last = nullptr;
  };
  driver::Stream &stream() const { return *lanes_[0].stream; }
  /// The lane for the next command on an asynchronous device. A stream runs in order, so a queue
  /// that need not spreads its commands over several.
  Lane &chooseLane();
  /// Held while choosing a lane or calling an asynchronous stream.
  std::mutex streamMutex;
  Backlog backlog;
  /// When its last profiled command ended.
  std::atomic<cl_ulong> lastEnd{0};
  /// Its number in the timeline, or zero if none is kept.
  const unsigned number = timeline::numberQueue();

private:
  void reportFault(bool isForCommand);

  Ref<Context> context_;
  Device &device_;
  std::atomic<cl_command_queue_properties> flags_;
  std::vector<cl_queue_properties> properties_;
  std::array<Lane, 8> lanes_; ///< All but the first are opened at need.
};

} // namespace weft
