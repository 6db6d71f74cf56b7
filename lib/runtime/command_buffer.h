#pragma once

#include "runtime/kernel.h"
#include "runtime/queue.h"

#include <CL/cl_ext.h>

namespace weft {
class CommandBuffer;
} // namespace weft

// NOLINTNEXTLINE(bugprone-reserved-identifier): Khronos's name
struct _cl_command_buffer_khr : weft::Handle<weft::CommandBuffer, CL_INVALID_COMMAND_BUFFER_KHR> {};

namespace weft {

/// Commands that are recorded once and enqueued as one, any number of times.
///
/// They run in the order of their recording, which satisfies every synchronisation point and
/// barrier. From its second use on, a device that captures graphs gets the whole as one.
class CommandBuffer : public Object<_cl_command_buffer_khr> {
public:
  static constexpr std::string_view noun = "command buffer";

  CommandBuffer(Queue &queue, std::vector<cl_properties> properties)
      : queue_(queue), properties_(std::move(properties)) {}

  Queue &queue() const { return *queue_; }
  Context &context() const { return queue_->context(); }
  const std::vector<cl_properties> &properties() const { return properties_; }

  /// Synchronisation points count the recorded commands from 1.
  bool hasSyncPoint(cl_sync_point_khr point) const { return point > 0 && point <= syncPoints_; }
  /// `command` is a transfer within the device, or null if there is nothing to do.
  cl_sync_point_khr record(cl_command_type type, std::unique_ptr<Command> command);
  /// With the arguments that `kernel` has now. `launch` is as for `launchCommand`.
  cl_sync_point_khr record(const Kernel &kernel, const driver::Launch &launch);

  bool isFinalised() const { return isFinalised_; }
  /// Throws CL_INVALID_OPERATION if it is finalised.
  void requireRecording() const;
  void finalise();

  /// One run of it all, for a queue of the same device.
  std::unique_ptr<Command> command(const Queue &queue);

private:
  class Run;
  struct Step {
    cl_command_type type;
    /// A launch is made anew for each run, so that it gets the best code of that moment.
    std::function<std::shared_ptr<Command>(const Queue &)> make;
  };

  cl_sync_point_khr add(Step step, bool prints);
  /// Null at the first call, since capturing costs more than one run saves.
  const driver::Graph *graphOf(const std::function<void(driver::Stream &)> &work);

  Ref<Queue> queue_;
  std::vector<cl_properties> properties_;
  std::mutex mutex_;
  std::atomic<bool> isFinalised_{false};
  std::atomic<cl_sync_point_khr> syncPoints_{0};
  std::vector<Step> steps_;
  bool prints_ = false;
  uint64_t runs_ = 0;
  std::unique_ptr<driver::Graph> graph_; ///< It uses the steps' code and memory.
};

} // namespace weft
