#include "runtime/command_buffer.h"

#include "runtime/launch.h"
#include "runtime/verification/report.h"

namespace weft {

class CommandBuffer::Run final : public Command {
public:
  Run(CommandBuffer &buffer, const Queue &queue) : buffer_(buffer), queueNumber_(queue.number) {
    commands_.reserve(buffer.steps_.size());
    for (const Step &step : buffer.steps_) commands_.push_back(step.make(queue));
    const Device &device = queue.device();
    // Each launch that prints would hold a buffer of the card's until the end.
    isQueued_ = device.properties().asynchronous && !buffer.prints_ && !verification::isOn() &&
                std::ranges::all_of(commands_, [&](auto &one) { return one->usesStream(device); });
  }

  std::string_view name() const override {
    return current_ ? current_->name() : "a command buffer";
  }
  bool usesStream(const Device &) const override { return isQueued_; }
  bool canIssueNow(const Device &device) const override {
    return std::ranges::all_of(commands_, [&](auto &one) { return one->canIssueNow(device); });
  }
  bool lacksCode() const override { return current_ && current_->lacksCode(); }

  void gather(Device &device) override {
    if (isQueued_) forEach([&](Command &command, size_t) { command.gather(device); });
  }

  void issue(Device &device, driver::Stream &stream) override {
    if (!isQueued_) return runInTurn(device, stream);
    const auto issueAll = [&](driver::Stream &to) {
      forEach([&](Command &command, size_t) { command.issue(device, to); });
    };
    const driver::Graph *graph = buffer_->graphOf(issueAll);
    graph ? stream.replay(*graph) : issueAll(stream);
  }

  void finish() override {
    if (isQueued_) forEach([](Command &command, size_t) { command.finish(); });
  }

private:
  /// If `action` throws, `current_` stays the command that is to blame.
  template <class Action> void forEach(Action action) {
    for (size_t index = 0; index < commands_.size(); ++index)
      action(*(current_ = commands_[index].get()), index);
    current_ = nullptr;
  }

  void runInTurn(Device &device, driver::Stream &queueStream) {
    // The queue's own stream may be taking later commands meanwhile.
    const auto own = device.properties().asynchronous ? device.driver().openStream() : nullptr;
    forEach([&](Command &command, size_t index) {
      command.gather(device);
      const bool isTimed = queueNumber_ && !own;
      const cl_ulong started = isTimed ? nanoseconds() : 0;
      command.issue(device, own ? *own : queueStream);
      if (own) own->record(false)->wait();
      if (isTimed)
        timeline::addCommand(queueNumber_, device, buffer_->steps_[index].type, &command,
                             CL_SUCCESS, started, started, nanoseconds());
      command.finish();
    });
  }

  Ref<CommandBuffer> buffer_;
  unsigned queueNumber_;
  std::vector<std::shared_ptr<Command>> commands_;
  Command *current_ = nullptr;
  bool isQueued_; ///< Otherwise the host waits for each command before it issues the next.
};

cl_sync_point_khr CommandBuffer::record(cl_command_type type, std::unique_ptr<Command> command) {
  if (!command) return add({}, false);
  return add(
      {type, [shared = std::shared_ptr(std::move(command))](const Queue &) { return shared; }},
      false);
}

cl_sync_point_khr CommandBuffer::record(const Kernel &kernel, const driver::Launch &launch) {
  const auto code = kernel.codeFor(queue_->device());
  // This checks the arguments, and starts the generation of code.
  if (!launchCommand(kernel, code, launch)) return add({}, false);
  std::vector<Ref<Buffer>> held;
  for (const Kernel::Argument &argument : kernel.arguments())
    if (argument.buffer) held.emplace_back(*argument.buffer);
  const auto remake = [copy = make<Kernel>(kernel), held, code, launch](const Queue &queue) {
    driver::Launch again = launch;
    again.isProfiled = queue.profiles();
    return std::shared_ptr(launchCommand(*copy, code, again));
  };
  return add({CL_COMMAND_NDRANGE_KERNEL, remake}, code->info->uses.printf);
}

cl_sync_point_khr CommandBuffer::add(Step step, bool prints) {
  const std::lock_guard lock(mutex_);
  requireRecording();
  if (step.make) steps_.push_back(std::move(step));
  prints_ |= prints;
  return ++syncPoints_;
}

void CommandBuffer::requireRecording() const {
  if (isFinalised_) throw Error(CL_INVALID_OPERATION, "the command buffer has been finalised");
}

void CommandBuffer::finalise() {
  const std::lock_guard lock(mutex_);
  requireRecording();
  isFinalised_ = true;
}

std::unique_ptr<Command> CommandBuffer::command(const Queue &queue) {
  if (!isFinalised_) throw Error(CL_INVALID_OPERATION, "the command buffer is not finalised yet");
  return steps_.empty() ? nullptr : std::make_unique<Run>(*this, queue);
}

const driver::Graph *CommandBuffer::graphOf(const std::function<void(driver::Stream &)> &work) {
  const std::lock_guard lock(mutex_);
  if (++runs_ == 2) graph_ = queue_->device().driver().capture(work);
  return graph_.get();
}

} // namespace weft
