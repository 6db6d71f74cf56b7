#include "runtime/launch.h"

#include "runtime/printf_output.h"
#include "runtime/reachable.h"
#include "runtime/shared_arguments.h"
#include "runtime/timeline.h"
#include "runtime/verification/report.h"
#include "runtime/verification/verifier.h"
#include "weft/support/settings.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

namespace weft {
namespace {

class LaunchCommand final : public Command {
public:
  LaunchCommand(const Kernel &kernel, std::shared_ptr<const Kernel::Code> code,
                driver::Launch &launch)
      : code_(std::move(code)), block_(kernel.values()) {
    for (size_t index = 0; index < kernel.arguments().size(); ++index) bind(kernel, index, launch);
    placeLocalArguments(kernel, launch);
    launch.arguments = block_;
    launch.context = kernel.context().number();
    if (code_->variables) launch.variables = code_->variables->address();
    if (hasSharedPointers_ || code_->info->uses.storedPointers ||
        !kernel.indirectAddresses.empty()) {
      pointed_ = bindSharedArguments(kernel, *code_, launch);
      launch.overlaps.clear();
    }
    static const bool isChecked = settings::check.isOn(), isTraced = timeline::isOn();
    if (isChecked) listReachableMemory(kernel, *code_, launch, pointed_);
    if (isTraced) range_ = timeline::describeRange(launch);
  }

  void prepare(const Kernel &kernel, driver::Launch &launch) {
    launch.mayDeferCode = !code_->reference;
    prepared_ = code_->kernel->prepare(launch);
    if (!code_->reference) return;
    if (launch.reachable.empty())
      verifier_ = std::make_unique<verification::Verifier>(kernel, *code_, launch);
    else
      verification::reportSkipped(name(), "WEFT_CHECK is on, so no optimised code runs");
  }

  std::string_view name() const override { return code_->info->name; }
  std::string_view range() const override { return range_; }

  bool canIssueNow(const Device &device) const override {
    return prepared_->hasCode() && (!code_->info->uses.printf || device.printfBuffers().hasRoom());
  }

  void gather(Device &device) override {
    lacksCode_ = true;
    prepared_->awaitCode();
    lacksCode_ = false;
    acquireBuffers(device);
    if (code_->info->uses.printf) printf_ = PrintfOutput::open(device, stdout);
  }

  void issue(Device &device, driver::Stream &stream) override try {
    if (verifier_) {
      if (verifier_->verify(block_)) return;
      acquireBuffers(device); // The verifier has made the host's copies current too.
    }
    stream.launch(*prepared_, block_, printf_ ? printf_->address() : 0);
  } catch (const Error &) {
    // What a kernel printed before its fault helps to find the cause.
    if (!device.properties().asynchronous) print();
    throw;
  }

  bool lacksCode() const override { return lacksCode_; }
  void finish() override { print(); }

private:
  struct Binding {
    Ref<Buffer> buffer;
    const ArgumentInfo *slot;

    bool mayWrite() const {
      return !(buffer->flags() & CL_MEM_READ_ONLY) &&
             slot->access != CL_KERNEL_ARG_ACCESS_READ_ONLY &&
             slot->addressSpace != CL_KERNEL_ARG_ADDRESS_CONSTANT;
    }
  };

  struct LocalArgument {
    const ArgumentInfo *slot;
    size_t bytes;
  };

  void acquireBuffers(const Device &device) {
    for (const Binding &binding : bindings_)
      store(*binding.slot,
            binding.buffer->acquire(&device, 0, binding.buffer->size(),
                                    binding.mayWrite() ? Access::ReadWrite : Access::Read));
    for (const Ref<Buffer> &buffer : pointed_.buffers)
      buffer->acquire(&device, 0, buffer->size(),
                      buffer->flags() & CL_MEM_READ_ONLY ? Access::Read : Access::ReadWrite);
  }

  void print() const {
    if (printf_) printf_->close(name());
  }

  void store(const ArgumentInfo &slot, uint64_t value) {
    std::memcpy(block_.data() + slot.offset, &value, sizeof value);
  }

  void bind(const Kernel &kernel, size_t index, driver::Launch &launch) {
    const Kernel::Argument &argument = kernel.arguments()[index];
    const ArgumentInfo &slot = code_->info->arguments[index];
    if (!argument.isSet)
      throw Error(CL_INVALID_KERNEL_ARGS, "{} has not been set", kernel.describeArgument(index));

    if (slot.kind == ArgumentKind::Local) {
      locals_.push_back({&slot, argument.localBytes});
    } else if (slot.kind == ArgumentKind::Sampler) {
      std::memcpy(&launch.imageFacts.emplace_back(), block_.data() + slot.offset, slot.size);
    } else if (argument.pointer) {
      store(slot, addressOf(argument.pointer));
      hasSharedPointers_ = true;
    } else if (argument.buffer) {
      if (argument.lifetime.expired())
        throw Error(CL_INVALID_KERNEL_ARGS, "the memory object in {} has been released",
                    kernel.describeArgument(index));
      if (const ImageLayout *image = argument.buffer->image())
        launch.imageFacts.push_back(image->format.code());
      launch.largestBuffer = std::max(launch.largestBuffer, argument.buffer->size());
      for (const Binding &earlier : bindings_)
        if (earlier.buffer->overlaps(*argument.buffer)) {
          launch.buffersOverlap = true;
          launch.overlaps.emplace_back(earlier.slot->offset, slot.offset);
        }
      if (bindings_.empty()) bindings_.reserve(kernel.arguments().size() - index);
      bindings_.push_back({*argument.buffer, &slot});
    }
  }

  /// Kernels cast `local` pointers to wider types, so each is aligned for the widest that would
  /// fit, up to `widest`. Returns the end.
  size_t layOutLocals(size_t widest) {
    size_t end = 0;
    for (const auto &[slot, bytes] : locals_) {
      const size_t alignment =
          std::max(slot->pointeeAlignment, std::min(std::bit_floor(bytes), widest));
      const size_t offset = (end + alignment - 1) / alignment * alignment;
      store(*slot, offset);
      end = offset + bytes;
    }
    return end;
  }

  void placeLocalArguments(const Kernel &kernel, driver::Launch &launch) {
    const KernelInfo &info = *code_->info;
    const driver::Properties &limits = code_->device->properties();
    if (const size_t bytes = kernel.localBytes(info); bytes > limits.localBytes)
      throw Error(CL_OUT_OF_RESOURCES,
                  "kernel '{}' needs {} bytes of local memory, but the device has {}", info.name,
                  bytes, limits.localBytes);
    launch.localArgumentBytes = layOutLocals(maxAlignment);
    // Padding gives way where the memory has a real end.
    for (size_t widest = maxAlignment;
         limits.dedicatedLocalMemory && widest > 0 &&
         info.localBytes + launch.localArgumentBytes > limits.localBytes;
         widest /= 2) {
      std::ranges::sort(locals_, std::greater(),
                        [](const LocalArgument &local) { return local.slot->pointeeAlignment; });
      launch.localArgumentBytes = layOutLocals(widest);
    }
  }

  std::shared_ptr<const Kernel::Code> code_;
  std::vector<std::byte> block_;
  std::vector<Binding> bindings_;
  std::vector<LocalArgument> locals_;
  bool hasSharedPointers_ = false, lacksCode_ = false;
  PointedMemory pointed_;
  std::string range_;
  std::unique_ptr<driver::PreparedLaunch> prepared_;
  std::unique_ptr<PrintfOutput> printf_;
  std::unique_ptr<verification::Verifier> verifier_;
};

} // namespace

std::unique_ptr<Command> launchCommand(const Kernel &kernel,
                                       std::shared_ptr<const Kernel::Code> code,
                                       driver::Launch launch) {
  auto command = std::make_unique<LaunchCommand>(kernel, std::move(code), launch);
  if (std::ranges::count(launch.globalSize, 0)) return nullptr;
  command->prepare(kernel, launch);
  return command;
}

} // namespace weft
